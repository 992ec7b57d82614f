// Finds events in the inbox and the quarantine. It first finds their keys, and then reads the rows a batch at a time,
// so its cost follows the answer and not the table.
import { isEvent, isFinished } from '../store/inbox-row';
import type { QuarantineKey } from '../store/quarantine';
import { BATCH } from '../store/table';
import { type EventFilter, type EventRow, matches } from './event-filter';
import { findKeys, type Key, keyOf, type Order, type Reader } from './event-keys';
import { inBatches } from './merge';

export type { Order, Reader } from './event-keys';

/** In order of arrival. */
export async function* findEvents(reader: Reader, filter: EventFilter, order: Order = {}): AsyncIterable<EventRow> {
  let room = order.limit ?? Infinity;
  if (room === 0) return;
  for await (const keys of inBatches(findKeys(reader, filter, order), BATCH, order.limit)) {
    for (const row of await rowsOf(reader, keys)) {
      if (!isListed(filter, row)) continue;
      yield row;
      if (--room === 0) return;
    }
  }
}

/** A request or an import is listed only while it is unfinished. An erased row of the quarantine waits for nobody. */
export function isListed(filter: EventFilter, row: EventRow): boolean {
  // A finding may count a finished request, such as a skipped resync.
  if (filter.finding) return matches(filter, row);
  if ('stream' in row ? !isEvent(row) && isFinished(row) : row.state === 'quarantined' && !row.event) return false;
  return matches(filter, row);
}

/** Tells a row from every other, of the inbox or the quarantine. */
export function nameOf({ eventId, digest = '' }: Pick<Key, 'eventId' | 'digest'>): string {
  return `${digest} ${eventId}`;
}

/** In the keys' order. A key whose row has gone, as a readmitted one's has, is passed over. */
export async function rowsOf({ inbox, quarantine }: Reader, keys: readonly Key[]): Promise<EventRow[]> {
  const found = await Promise.all([
    inbox.getMany(keys.filter(({ digest }) => !digest).map(({ eventId }) => eventId)),
    quarantine.getMany(keys.filter((key): key is Key & QuarantineKey => Boolean(key.digest))),
  ]);
  const rows = new Map<string, EventRow>(found.flat().map((row) => [nameOf(keyOf(row)), row]));
  return keys.flatMap((key) => rows.get(nameOf(key)) ?? []);
}
