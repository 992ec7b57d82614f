// A request has the processor run user code for a subscription with no event behind it: a resync, or a check with
// `reconcile`. It is a row of the inbox, so it is rung for, swept and retried like an event. Each subscription has one
// row for resyncs, one for an operator's checks and one for the sweeper's, which the next such request takes over. It
// has no entry and is not in the index by time.
import { sha256 } from '../protocol/credentials';
import type { Inbox } from '../store/inbox';
import { type InboxRow, type RequestType, subscriptionStream } from '../store/inbox-row';
import type { Stored } from '../store/table';
import { type Moment, requested } from './transitions';

export interface Subject {
  readonly subscriptionId: string;
  readonly organizationId?: string;
}

export async function request(
  { inbox }: { readonly inbox: Inbox },
  eventType: RequestType,
  { subscriptionId: resourceId, organizationId }: Subject,
  moment: Moment,
): Promise<Stored<InboxRow>> {
  const kind = moment.by === undefined ? 'lapse' : eventType.split('.')[1];
  const eventId = `${kind}_${sha256(resourceId).toString('hex', 0, 12)}`;
  const ids = { eventId, eventType, resourceId, organizationId, stream: subscriptionStream(resourceId) };
  for (let earlier: Stored<InboxRow> | undefined; ; ) {
    earlier = await inbox.get(eventId);
    const saved = await inbox.save(earlier, requested(ids, earlier, moment));
    if (saved) return saved;
  }
}

/** Only the sweeper makes a request in no operator's name. */
export function isForLapse({ actedBy }: InboxRow): boolean {
  return actedBy === undefined;
}
