// The keys of the events that may match a filter, in order of arrival, from the index that fits the filter best.
import type { Clock } from '../clock';
import { areIndexesComplete } from '../migrations/backfill';
import type { DueRow } from '../store/inbox';
import { FINISHED_STATES, INBOX_STATES, isUnfinished, UNFINISHED_STATES } from '../store/inbox-row';
import { QUARANTINE_STATES } from '../store/quarantine';
import type { Stores } from '../store/stores';
import { BATCH, sortable } from '../store/table';
import { requestIdsOf } from '../stream/request';
import { RING_GRACE } from '../stream/transitions';
import { type EventFilter, type EventRow, isInPeriod, matches, mayMatch } from './event-filter';
import { rowsOfFinding } from './findings';
import { inBatches, merged } from './merge';

export type Reader = Stores & Pick<Clock, 'now'>;

export interface Order {
  readonly newestFirst?: boolean;
  readonly limit?: number;
  /** Only what follows this cursor, in the direction of reading. */
  readonly after?: string;
}

/** With a `digest` it is a row of the quarantine. */
export interface Key {
  readonly eventId: string;
  readonly digest?: string;
  readonly receivedAt: number;
}

export function keyOf(row: EventRow): Key {
  return { eventId: row.eventId, digest: 'stream' in row ? undefined : row.digest, receivedAt: row.receivedAt };
}

/** A key as text that sorts in order of arrival. `join` makes one compact string, where `+` would keep the parts. */
export function cursorOf({ receivedAt, eventId, digest = '' }: Key): string {
  return [sortable(receivedAt), eventId, digest].join('\n');
}

function keyAt(cursor: string): Key {
  const parts = cursor.split('\n');
  return { receivedAt: Number(parts[0]), eventId: parts.slice(1, -1).join('\n'), digest: parts.at(-1) || undefined };
}

export async function* findKeys(reader: Reader, wanted: EventFilter, order: Order): AsyncIterable<Key> {
  const filter = fromCursorOn(wanted, order);
  if ((filter.since ?? 0) > (filter.until ?? Infinity)) return;
  const compare = (a: string, b: string): number => (order.newestFirst ? -1 : 1) * (Number(a > b) - Number(a < b));
  const lists = await listsFor(reader, filter, order);
  let last = order.after;
  for await (const cursor of merged(lists, compare)) {
    // This also drops a key that comes twice.
    if (last !== undefined && compare(cursor, last) <= 0) continue;
    last = cursor;
    yield keyAt(cursor);
  }
}

function fromCursorOn(filter: EventFilter, { after, newestFirst }: Order): EventFilter {
  if (after === undefined) return filter;
  const at = keyAt(after).receivedAt;
  if (!Number.isSafeInteger(at)) throw new RangeError('This is not a cursor from an earlier page.');
  return newestFirst
    ? { ...filter, until: Math.min(filter.until ?? at, at) }
    : { ...filter, since: Math.max(filter.since ?? at, at) };
}

/** Lists of cursors, each in order. */
async function listsFor(reader: Reader, filter: EventFilter, order: Order): Promise<AsyncIterable<string>[]> {
  const sort = (keys: AsyncIterable<Key>): AsyncIterable<string> => sorted(keys, filter, order);
  if (filter.finding) return [sort(keysOf(rowsOfFinding(reader, filter.finding, reader.now())))];
  if (!(await areIndexesComplete(reader))) return [sort(scanned(reader, filter))];
  if (filter.subscription !== undefined)
    return [
      sort(reader.entries.ofResource(filter.subscription)),
      sort(openRequests(reader, [filter.subscription], filter)),
    ];
  if (filter.organization !== undefined) return [sort(ofCustomer(reader, filter.organization, filter))];

  const range = {
    between: [Math.max(filter.since ?? 0, 0), Math.max(filter.until ?? Number.MAX_SAFE_INTEGER, 0)],
    descending: order.newestFirst,
  } as const;
  // Events spread evenly over the shards, so an eighth of the answer from each is nearly always enough.
  // A search from the newest back may end at any moment, so it starts small too.
  const expected = order.limit ?? (order.newestFirst ? BATCH : undefined);
  const firstPage = expected && Math.ceil(expected / 8) + 3;
  const byTime: AsyncIterable<Key>[] = QUARANTINE_STATES.filter((state) => mayMatch(filter, [state])).map((state) =>
    reader.quarantine.arrivals(state, range, firstPage),
  );
  const needsAll = mayMatch(filter, FINISHED_STATES);
  if (needsAll) byTime.push(...reader.inbox.arrivals(range, firstPage));
  return [
    ...byTime.map((keys) => withTiesSorted(keys, order)),
    ...(needsAll ? [] : [sort(unfinished(reader, filter))]),
  ];
}

function inOrder(cursors: string[], { newestFirst }: Order): string[] {
  return newestFirst ? cursors.sort().reverse() : cursors.sort();
}

/** It holds only a cursor for each event, about 90 bytes. */
async function* sorted(keys: AsyncIterable<Key>, filter: EventFilter, order: Order): AsyncIterable<string> {
  const cursors: string[] = [];
  for await (const key of keys) {
    if (mayMatch(filter, key.digest ? QUARANTINE_STATES : INBOX_STATES) && isInPeriod(filter, key))
      cursors.push(cursorOf(key));
  }
  yield* inOrder(cursors, order);
}

/** An index gives the events of one millisecond in any order, and a cursor needs the same one each time. */
async function* withTiesSorted(keys: AsyncIterable<Key>, order: Order): AsyncIterable<string> {
  let ties: string[] = [];
  let at: number | undefined;
  for await (const key of keys) {
    if (key.receivedAt !== at) {
      yield* inOrder(ties, order);
      ties = [];
      at = key.receivedAt;
    }
    ties.push(cursorOf(key));
  }
  yield* inOrder(ties, order);
}

async function* keysOf(rows: AsyncIterable<EventRow>): AsyncIterable<Key> {
  for await (const row of rows) yield keyOf(row);
}

async function* scanned({ inbox, quarantine }: Reader, filter: EventFilter): AsyncIterable<Key> {
  if (mayMatch(filter, INBOX_STATES)) {
    for await (const row of inbox.scan()) if (matches(filter, row)) yield keyOf(row);
  }
  if (mayMatch(filter, QUARANTINE_STATES)) {
    for await (const row of quarantine.scan()) if (matches(filter, row)) yield keyOf(row);
  }
}

async function* ofCustomer(reader: Reader, organization: string, filter: EventFilter): AsyncIterable<Key> {
  const needsSubscriptions = !filter.noticesOnly && mayMatch(filter, INBOX_STATES);
  // These come first, so that a subscription that gets its head meanwhile is in one list or the other.
  if (needsSubscriptions) for await (const row of dueForCustomer(reader, organization)) yield keyOf(row);
  const { subscriptionIds, others } = await reader.entries.ofOrganization(organization);
  yield* others;
  if (!needsSubscriptions) return;
  for (const id of subscriptionIds) yield* reader.entries.ofResource(id);
  yield* openRequests(reader, subscriptionIds, filter);
}

/** Such as a resync that has failed. */
async function* openRequests({ inbox }: Reader, ids: readonly string[], filter: EventFilter): AsyncIterable<Key> {
  if (!mayMatch(filter, UNFINISHED_STATES)) return;
  yield* (await inbox.getMany(ids.flatMap(requestIdsOf))).filter(isUnfinished).map(keyOf);
}

/** A new subscription has no head until the processor has looked at it. Until then its events are due. */
function dueForCustomer(reader: Reader, organization: string): AsyncIterable<EventRow> {
  return dueRows(reader, reader.inbox.withWorkBy(reader.now() + RING_GRACE), { organization });
}

async function* unfinished(reader: Reader, filter: EventFilter): AsyncIterable<Key> {
  const lists = [
    ...(mayMatch(filter, ['pending', 'held']) ? [reader.inbox.withWorkBy()] : []),
    ...(mayMatch(filter, ['failed']) ? [reader.inbox.allFailed()] : []),
  ];
  for (const due of lists) for await (const row of dueRows(reader, due, filter)) yield keyOf(row);
}

/** The index of due rows holds too little to filter or sort them, so the rows are read for that. */
async function* dueRows({ inbox }: Reader, due: AsyncIterable<DueRow>, filter: EventFilter): AsyncIterable<EventRow> {
  for await (const batch of inBatches(due, BATCH)) {
    const rows = await inbox.getMany(batch.map(({ eventId }) => eventId));
    yield* rows.filter((row) => matches(filter, row));
  }
}
