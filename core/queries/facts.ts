// Reads all that `standing` needs to know of a subscription. Its stream's entries show only the events from the stored
// version on. An older one that is unfinished, and a request, are found in the index of due rows.
import { subscriptionKey } from '../store/entries';
import type { DueRow } from '../store/inbox';
import { type InboxRow, inStreamOrder, isUnfinished, type UnfinishedRow } from '../store/inbox-row';
import type { QuarantineRow } from '../store/quarantine';
import type { SeenHead } from '../store/subscriptions';
import { BATCH } from '../store/table';
import { look } from '../stream/look';
import type { Facts } from '../stream/standing';
import type { Reader } from './event-keys';
import { inBatches } from './merge';

export interface SubscriptionFacts extends Facts {
  readonly subscriptionId: string;
  readonly head: SeenHead;
}

/** It reads the keys of all unfinished events, and the rows of those that `mayBeWanted`. */
export async function unfinishedEvents(
  { inbox }: Reader,
  mayBeWanted: (due: DueRow) => boolean,
  isWanted: (row: InboxRow) => boolean = () => true,
): Promise<UnfinishedRow[]> {
  const eventIds = new Set<string>();
  for await (const due of inbox.withWork()) if (mayBeWanted(due)) eventIds.add(due.eventId);
  const rows: UnfinishedRow[] = [];
  for await (const batch of inBatches(eventIds, BATCH)) {
    rows.push(...(await inbox.getMany(batch)).filter(isUnfinished).filter(isWanted));
  }
  return rows;
}

export async function refusedEvents({ entries, quarantine }: Reader, resourceId: string): Promise<QuarantineRow[]> {
  const rows = await quarantine.getMany(await entries.quarantined(resourceId));
  return rows
    .filter(({ state, event }) => state === 'quarantined' && event)
    .sort((a, b) => a.receivedAt - b.receivedAt);
}

/** `unfinished` may be given by a caller that has read it for several subscriptions at once. */
export async function factsOf(
  reader: Reader,
  subscriptionId: string,
  unfinished?: readonly UnfinishedRow[],
): Promise<SubscriptionFacts> {
  // Before the look, which has the later word on any row that both find.
  const due = unfinished ?? (await unfinishedEvents(reader, ({ resourceId }) => resourceId === subscriptionId));
  const key = subscriptionKey(subscriptionId);
  const [{ head, rows }, refused] = await Promise.all([look(reader, key), refusedEvents(reader, subscriptionId)]);
  const byId = new Map(
    [...due.filter(({ stream }) => stream === key.stream), ...rows].map((row) => [row.eventId, row]),
  );
  return { subscriptionId, head, rows: [...byId.values()].sort(inStreamOrder), refused };
}
