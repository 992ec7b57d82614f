import { checkSubscription } from '../protocol/built-in-schema';
import { isSubscriptionType } from '../protocol/events';
import { isRefusal, orRefusal } from '../protocol/refusal';
import { indexedByTime } from '../store/inbox';
import { type InboxRow, isFinished, isOfSubscription, isRequest } from '../store/inbox-row';
import type { StreamStores } from '../store/stores';

/**
 * Gives a row from release 0.1.0 its entry and its key in the index by time. The key is written last, so a row that
 * has the key needs nothing. True if the row needed them.
 */
export async function enlist({ inbox, entries, flags }: StreamStores, row: InboxRow): Promise<boolean> {
  if (row.timeShard !== undefined || isRequest(row)) return false;
  if (isFinished(row) && isMisfiledAsNotice(row)) await flags.raise('misfiled', row, row.receivedAt);
  await entries.addUnderOrganization(row);
  await inbox.change(row.eventId, indexedByTime);
  return true;
}

/** Release 0.1.0 took a subscription event for a notice unless its type ended in `.v1`, and left the state as it was. */
export function isMisfiledAsNotice(row: InboxRow): boolean {
  const { event } = row;
  if (event === undefined || isOfSubscription(row) || !isSubscriptionType(row.eventType)) return false;
  return !isRefusal(orRefusal(() => checkSubscription(JSON.parse(event).data)));
}
