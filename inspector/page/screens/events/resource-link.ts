import { isSubscriptionType } from '../../../../core/protocol/events';
import type { EventSummary } from '../../../../core/queries/event-summary';
import { links } from '../../links';

/** Whether the event's resource is a subscription, as it is for the receiver's own `gvhook.` events too. */
export function hasSubscription({ eventType, state }: EventSummary): boolean {
  if (state === 'quarantined' || state === 'dropped' || state === 'test') return false;
  return isSubscriptionType(eventType) || eventType.startsWith('gvhook.');
}

/** Only a subscription has a screen. Any other resource leads to its events. */
export function resourceLink(event: EventSummary, resourceId: string): string {
  return hasSubscription(event) ? links.subscription(resourceId) : links.events({ subscription: resourceId });
}
