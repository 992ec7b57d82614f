import type { Json } from '../../lambda/protocol/body';
import type { Subscription } from '../../lambda/protocol/events';
import { parseExact, stringifyExact } from '../../lambda/protocol/exact-json';
import { subscriptionStream } from '../../lambda/store/inbox-row';
import type { Doorbell } from '../../lambda/store/queue';
import type { Subscriptions } from '../../lambda/store/subscriptions';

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
