import type { EventSummary } from '../../../../core/queries/event-summary';
import { links } from '../../links';

/** Whether the event's resource is a subscription. The quarantine's events belong to none. */
export function hasSubscription({ eventType, state, status }: EventSummary): boolean {
  if (state === 'quarantined' || state === 'test') return false;
  return status !== undefined || /^(oem\.subscription|gvhook)\./.test(eventType);
}

/** Only a subscription has a screen. Any other resource leads to its events. */
export function resourceLink(event: EventSummary, resourceId: string): string {
  return hasSubscription(event) ? links.subscription(resourceId) : links.events({ subscription: resourceId });
}
