import { indexedByTime } from '../store/inbox';
import type { InboxRow } from '../store/inbox-row';
import type { StreamStores } from '../store/stores';

/**
 * Gives a row from release 0.1.0 its entry and its key in the index by time. The key is written last, so a row that
 * has it has both, and the result is then false.
 */
export async function enlist({ inbox, entries }: StreamStores, row: InboxRow): Promise<boolean> {
  if (row.timeShard !== undefined) return false;
  await entries.addUnderOrganization(row);
  await inbox.change(row.eventId, indexedByTime);
  return true;
}
