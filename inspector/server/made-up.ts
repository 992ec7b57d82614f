// Events about a subscription that does not exist, made to fit the receiver.
import type { SubscriptionEvent } from '../../core/protocol/events';
import { DAY, exampleFor, SYNTHETIC_CHANGE, subscriptionEvent, uniqueId } from '../../core/protocol/example';
import type { StoryPlace } from '../api';
import type { Receiver } from './sources';
import type { Scene } from './stories';

const PERIOD = 30 * DAY;

interface MadeUpSubscription {
  readonly subscriptionId: string;
  readonly organizationId: string;
  eventAt(scene: Omit<Scene, 'caption'>): SubscriptionEvent;
}

type Origin = Pick<StoryPlace, 'tag' | 'startedAt'>;

export function newOrigin({ now }: Receiver): Origin {
  return { tag: uniqueId('').slice(0, 8), startedAt: now() };
}

/** The same origin gives the same events. It belongs to a new customer, unless `organizationIds` allows only some. */
export async function madeUpSubscription(
  { deployment: { settings }, recheck }: Receiver,
  name: string,
  { tag, startedAt }: Origin,
): Promise<MadeUpSubscription> {
  const example = exampleFor(settings);
  const stem = `${name.replaceAll('-', '_')}_${tag}`;
  const subscriptionId = `sub_${stem}`;
  const organizationId = settings.organizationIds === 'any' ? `org_${stem}` : example.data.organization_id;
  const time = (later: number): string => new Date(startedAt + later).toISOString().replace(/\.\d+/, '');

  const event = (changeType: string, { version, data, renewals = 0 }: Omit<Scene, 'caption'>): SubscriptionEvent => {
    const changedAt = time((version - 1) * 1000);
    return subscriptionEvent({
      event_id: `evt_${stem}_v${version}`,
      event_type: version === 1 ? example.event_type : changeType,
      occurred_at: changedAt,
      correlation_id: `req_${stem}_v${version}`,
      data: {
        ...example.data,
        id: subscriptionId,
        organization_id: organizationId,
        resource_version: version,
        current_period_start: time(renewals * PERIOD),
        current_period_end: time((renewals + 1) * PERIOD),
        status_effective_at: data?.status ? changedAt : time(0),
        created_at: time(0),
        updated_at: changedAt,
        ...data,
      },
    });
  };
  // Issued schemas know only the types that GoodVision has issued.
  const refusal = await recheck(JSON.stringify(event(SYNTHETIC_CHANGE, { version: 2 })));
  const changeType = refusal ? example.event_type : SYNTHETIC_CHANGE;
  return { subscriptionId, organizationId, eventAt: (scene) => event(changeType, scene) };
}
