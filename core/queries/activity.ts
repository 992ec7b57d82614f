// How many events came in each stretch of time, and what became of them.
import { INBOX_STATES, isFinished } from '../store/inbox-row';
import { QUARANTINE_STATES } from '../store/quarantine';
import { BATCH } from '../store/table';
import { findKeys, type Key, type Reader } from './event-keys';
import { firstOf, inBatches } from './merge';

/** Of the inbox, and as many of each state of the quarantine. */
const MAX_COUNTED = 3000;

export interface Activity {
  /**
   * Oldest first, each as long as the others. `counts` is by state, except that `finished` stands for processed,
   * superseded and skipped together: no index tells those apart.
   */
  readonly buckets: readonly { readonly start: number; readonly counts: Readonly<Record<string, number>> }[];
  readonly bucketLength: number;
  /** Set if there were too many events to read: the counts cover only the time from this on. */
  readonly completeFrom?: number;
}

/** The last bucket is the one that holds the present. Only the rows of unfinished events are read. */
export async function activityOf(
  reader: Reader,
  bucketLength: number,
  bucketCount: number,
  limit: number = MAX_COUNTED,
): Promise<Activity> {
  const since = (Math.floor(reader.now() / bucketLength) + 1 - bucketCount) * bucketLength;
  const until = since + bucketCount * bucketLength - 1;
  const newest = (state: readonly string[]): Promise<Key[]> =>
    firstOf(findKeys(reader, { state, since, until }, { newestFirst: true, limit }), limit + 1);
  const [stored, kept] = await Promise.all([
    newest(INBOX_STATES),
    Promise.all(QUARANTINE_STATES.map((state) => newest([state]))),
  ]);
  const from = Math.max(since, ...[stored, ...kept].map((keys) => (keys[limit]?.receivedAt ?? -1) + 1));

  const buckets = Array.from({ length: bucketCount }, (_, at) => ({
    start: since + at * bucketLength,
    counts: {} as Record<string, number>,
  }));
  const add = ({ receivedAt }: Key, state: string): void => {
    const counts = buckets[Math.floor((receivedAt - since) / bucketLength)]?.counts;
    if (counts && receivedAt >= from) counts[state] = (counts[state] ?? 0) + 1;
  };
  const states = await unfinishedStates(reader, stored, limit);
  for (const key of stored) add(key, states.get(key.eventId) ?? 'finished');
  for (const [at, state] of QUARANTINE_STATES.entries()) for (const key of kept[at] ?? []) add(key, state);
  return { buckets, bucketLength, completeFrom: from > since ? from : undefined };
}

async function unfinishedStates({ inbox }: Reader, keys: readonly Key[], limit: number): Promise<Map<string, string>> {
  const due = (await Promise.all([firstOf(inbox.withWorkBy(), limit), inbox.failed(limit)])).flat();
  const dueIds = new Set(due.map(({ eventId }) => eventId));
  // If a list may have been cut short, any event may be unfinished.
  const ids = keys.map(({ eventId }) => eventId).filter((id) => due.length >= limit || dueIds.has(id));
  const states = new Map<string, string>();
  for await (const batch of inBatches(ids, BATCH)) {
    for (const row of await inbox.getMany(batch)) if (!isFinished(row)) states.set(row.eventId, row.state);
  }
  return states;
}
