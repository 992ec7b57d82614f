// Reads all that `standing` needs to know of a subscription.
import { withOldGapMarks } from '../migrations/old-rows';
import { type StreamKey, subscriptionKey } from '../store/entries';
import type { DueRow } from '../store/inbox';
import { type InboxRow, inStreamOrder, isFinished, isUnfinished } from '../store/inbox-row';
import type { QuarantineRow } from '../store/quarantine';
import type { SeenHead } from '../store/subscriptions';
import { BATCH } from '../store/table';
import type { Row } from '../stream/look';
import { isAhead } from '../stream/plan';
import type { Facts } from '../stream/standing';
import type { Reader } from './event-keys';
import { inBatches } from './merge';

/** Enough for the stored version, a twin, and the one before, which shows that nothing is missed. */
const LAST_ENTRIES = 4;

export interface SubscriptionFacts extends Facts {
  readonly subscriptionId: string;
  readonly head: SeenHead;
}

/** It reads the keys of all unfinished events, and the rows of those that `mayBeWanted`. */
export async function unfinishedEvents(
  { inbox }: Reader,
  mayBeWanted: (due: DueRow) => boolean,
  isWanted: (row: InboxRow) => boolean = () => true,
): Promise<Row[]> {
  const eventIds = new Set<string>();
  for await (const due of inbox.withWork()) if (mayBeWanted(due)) eventIds.add(due.eventId);
  const rows: Row[] = [];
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

/** The head, the events from its version on, and the refused ones. With no backlog it takes at most two rounds of reads. */
export async function currentFacts(reader: Reader, subscriptionId: string): Promise<SubscriptionFacts> {
  const [{ head, rows }, refused] = await Promise.all([
    headAndRows(reader, subscriptionKey(subscriptionId)),
    refusedEvents(reader, subscriptionId),
  ]);
  return { subscriptionId, head: withOldGapMarks(head, rows), rows, refused };
}

async function headAndRows({ subscriptions, entries, inbox }: Reader, key: StreamKey): Promise<Facts> {
  const [head, last] = await Promise.all([
    subscriptions.head(key.stream),
    entries.lastOfStream(key, Number.MAX_SAFE_INTEGER + 1, LAST_ENTRIES),
  ]);
  const { version: from = 0 } = head;
  const current = last.filter(({ version = 0 }) => version >= from).map(({ eventId }) => eventId);
  const ids = current.length < LAST_ENTRIES ? current : await entries.ofStream(key, from, Infinity);
  // The last commit's event can no longer change anything.
  const open = ids.filter((id) => id !== head.lastCommit?.eventId);
  const rows = (await inbox.getMany(open)).filter(({ stream }) => stream === key.stream).sort(inStreamOrder);
  // An event may have run since the head was read. With the old head, its version would seem to be missing.
  const mayHaveMoved = rows.some((row) => isFinished(row) && isAhead(head, row));
  return { head: mayHaveMoved ? await subscriptions.head(key.stream) : head, rows };
}

/**
 * With the unfinished rows below the stored version too, and the requests, which only the index of due rows shows.
 * `unfinished` may be given by a caller that has read it for several subscriptions at once.
 */
export async function factsOf(
  reader: Reader,
  subscriptionId: string,
  unfinished?: readonly Row[],
): Promise<SubscriptionFacts> {
  // This comes first, so that the consistent read has the later word on any row that both find.
  const due = unfinished ?? (await unfinishedEvents(reader, ({ resourceId }) => resourceId === subscriptionId));
  const facts = await currentFacts(reader, subscriptionId);
  const own = due.filter(({ stream }) => stream === subscriptionKey(subscriptionId).stream);
  const byId = new Map([...own, ...facts.rows].map((row) => [row.eventId, row]));
  return { ...facts, rows: [...byId.values()].sort(inStreamOrder) };
}
