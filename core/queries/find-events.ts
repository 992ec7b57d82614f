// Finds events in the inbox and the quarantine. It first finds their keys, in the index that fits the filter best,
// and then reads the rows a batch at a time, so its cost follows the answer and not the table.
import type { DueRow } from '../store/inbox';
import { FINISHED_STATES, INBOX_STATES, isFinished, isRequest } from '../store/inbox-row';
import { QUARANTINE_STATES, type QuarantineKey } from '../store/quarantine';
import type { Stores } from '../store/stores';
import { backfillOf } from '../stream/backfill';
import type { Clock } from '../stream/clock';
import { RING_GRACE } from '../stream/transitions';
import { type EventFilter, type EventRow, isInPeriod, matches, mayMatch } from './event-filter';
import { inBatches, merged } from './merge';

/** What DynamoDB reads in one call. */
const BATCH = 100;

export type Reader = Stores & Pick<Clock, 'now'>;

export interface Order {
  readonly newestFirst?: boolean;
  readonly limit?: number;
}

/** With a `digest` it is a row of the quarantine. */
interface Key {
  readonly eventId: string;
  readonly digest?: string;
  readonly receivedAt: number;
}

/** False until the rows of release 0.1.0 are in the indexes. Until then a question is answered by a scan. */
export async function areIndexesComplete({ control, now }: Reader): Promise<boolean> {
  return backfillOf(await control.read(), now()).stage === 'done';
}

/** In order of arrival. */
export async function* findEvents(reader: Reader, filter: EventFilter, order: Order = {}): AsyncIterable<EventRow> {
  let room = order.limit ?? Infinity;
  if (room === 0 || (filter.since ?? 0) > (filter.until ?? Infinity)) return;
  for await (const row of rowsOf(reader, await keysFor(reader, filter, order), order.limit)) {
    // An erased row of the quarantine only keeps a redelivery out. It waits for nobody.
    if (!matches(filter, row) || (row.state === 'quarantined' && row.event === undefined)) continue;
    yield row;
    if (--room === 0) return;
  }
}

async function keysFor(reader: Reader, filter: EventFilter, order: Order): Promise<AsyncIterable<Key> | Key[]> {
  const compare = (a: Key, b: Key): number =>
    (order.newestFirst ? -1 : 1) *
    (a.receivedAt - b.receivedAt || Number(a.eventId > b.eventId) - Number(a.eventId < b.eventId));
  const sorted = async (keys: AsyncIterable<Key>): Promise<Key[]> => {
    const once = new Map<string, Key>();
    for await (const { eventId, digest, receivedAt } of keys) {
      const isWanted =
        mayMatch(filter, digest ? QUARANTINE_STATES : INBOX_STATES) && isInPeriod(filter, { receivedAt });
      if (isWanted) once.set(nameOf({ eventId, digest }), { eventId, digest, receivedAt });
    }
    return [...once.values()].sort(compare);
  };

  if (!(await areIndexesComplete(reader))) return sorted(scanned(reader, filter));
  if (filter.subscription !== undefined) return sorted(reader.entries.ofResource(filter.subscription));
  if (filter.organization !== undefined) return sorted(ofCustomer(reader, filter.organization));

  const range = {
    between: [filter.since ?? 0, filter.until ?? Number.MAX_SAFE_INTEGER],
    descending: order.newestFirst,
  } as const;
  const firstPage = order.limit && order.limit + 1;
  const lists: AsyncIterable<Key>[] = QUARANTINE_STATES.filter((state) => mayMatch(filter, [state])).map((state) =>
    reader.quarantine.arrivals(state, range, firstPage),
  );
  if (mayMatch(filter, FINISHED_STATES)) lists.push(...reader.inbox.arrivals(range, firstPage));
  else lists.push(each(await sorted(unfinished(reader, filter))));
  return merged(lists, compare);
}

async function* each<T>(items: Iterable<T>): AsyncIterable<T> {
  yield* items;
}

function nameOf({ eventId, digest = '' }: Omit<Key, 'receivedAt'>): string {
  return `${digest} ${eventId}`;
}

async function* scanned({ inbox, quarantine }: Reader, filter: EventFilter): AsyncIterable<Key> {
  if (mayMatch(filter, INBOX_STATES)) {
    for await (const row of inbox.scan()) {
      // A request that has been served is in no index either.
      if (matches(filter, row) && !(isRequest(row) && isFinished(row))) yield { ...row, digest: undefined };
    }
  }
  if (mayMatch(filter, QUARANTINE_STATES)) {
    for await (const row of quarantine.scan()) if (matches(filter, row)) yield row;
  }
}

async function* ofCustomer(reader: Reader, organization: string): AsyncIterable<Key> {
  const { inbox, entries, now } = reader;
  // A new subscription has no head until the processor has looked at it. Until then its events are due.
  yield* keysOfDue(reader, inbox.withWorkBy(now() + RING_GRACE), { organization });
  const { subscriptionIds, others } = await entries.ofOrganization(organization);
  yield* others;
  for (const id of subscriptionIds) yield* entries.ofResource(id);
}

async function* unfinished(reader: Reader, filter: EventFilter): AsyncIterable<Key> {
  if (mayMatch(filter, ['pending', 'held'])) yield* keysOfDue(reader, reader.inbox.withWorkBy(), filter);
  if (mayMatch(filter, ['failed'])) yield* keysOfDue(reader, reader.inbox.allFailed(), filter);
}

/** The index of due rows holds too little to filter or sort them, so the rows are read for that. */
async function* keysOfDue({ inbox }: Reader, due: AsyncIterable<DueRow>, filter: EventFilter): AsyncIterable<Key> {
  for await (const batch of inBatches(due, BATCH)) {
    const rows = await inbox.getMany([...new Set(batch.map(({ eventId }) => eventId))]);
    yield* rows.filter((row) => matches(filter, row)).map(({ eventId, receivedAt }) => ({ eventId, receivedAt }));
  }
}

/** In the keys' order. A key whose row has gone, as a readmitted one's has, is passed over. */
async function* rowsOf(
  { inbox, quarantine }: Reader,
  keys: AsyncIterable<Key> | Key[],
  firstBatch?: number,
): AsyncIterable<EventRow> {
  for await (const batch of inBatches(keys, BATCH, firstBatch)) {
    const [stored, kept] = await Promise.all([
      inbox.getMany(batch.filter(({ digest }) => !digest).map(({ eventId }) => eventId)),
      quarantine.getMany(batch.filter((key): key is Key & QuarantineKey => Boolean(key.digest))),
    ]);
    const rows = new Map<string, EventRow>([
      ...stored.map((row) => [nameOf({ eventId: row.eventId }), row] as const),
      ...kept.map((row) => [nameOf(row), row] as const),
    ]);
    yield* batch.flatMap((key) => rows.get(nameOf(key)) ?? []);
  }
}
