import type { Json } from '../protocol/body';
import type { Subscription } from '../protocol/events';
import { parseExact, stringifyExact } from '../protocol/exact-json';
import { subscriptionStream } from '../store/inbox-row';
import type { Doorbell } from '../store/queue';
import type { Subscriptions } from '../store/subscriptions';

export interface Importer {
  readonly subscriptions: Subscriptions;
  readonly doorbell: Pick<Doorbell, 'ring'>;
}

/** Sets a subscription's state without running a handler. False if it is at that version or a later one already. */
export async function importSubscription(
  { subscriptions, doorbell }: Importer,
  { text, value }: Json<Subscription>,
): Promise<boolean> {
  const stream = subscriptionStream(value.id);
  const fields = {
    version: value.resource_version,
    summary: stringifyExact(parseExact(text)),
    organizationId: value.organization_id,
  };
  const moved = await subscriptions.changeHead(stream, (head) =>
    (head?.version ?? -1) < fields.version ? fields : undefined,
  );
  // Also when nothing moved: an earlier run may have been stopped just here.
  const [lowest] = (await subscriptions.read(stream, 1)).waiting;
  if (lowest) await doorbell.ring({ eventId: lowest.eventId, resourceId: value.id });
  return moved;
}
