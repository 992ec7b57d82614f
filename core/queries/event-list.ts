// The two ways to list events: a page at a time from the newest back, and as a stream that ends with the newest.

import { isoTime } from '../iso-time';
import { BATCH } from '../store/table';
import type { EventFilter, EventRow } from './event-filter';
import { cursorOf, findKeys, type Key, keyOf } from './event-keys';
import { type EventSummary, summaryOf } from './event-summary';
import { findEvents, isListed, type Reader, rowsOf } from './find-events';
import { inBatches } from './merge';

/** More than this are not turned round in memory, but read a second time. */
const MAX_REVERSED = 5000;

export interface EventPage {
  /** Newest first. */
  readonly events: readonly EventSummary[];
  /** The cursor of the next page, if there are older events. */
  readonly next?: string;
  /** Set if the page is short because it stopped reading here. Older events may or may not match. */
  readonly searchedSince?: string;
}

/** It ends early, with `searchedSince`, after the batch that takes it to `maxRead` rows. */
export async function pageOfEvents(
  reader: Reader,
  filter: EventFilter,
  size: number,
  after?: string,
  maxRead: number = Infinity,
): Promise<EventPage> {
  const found: EventRow[] = [];
  const allKeys = findKeys(reader, filter, { newestFirst: true, limit: size + 1, after });
  let read = 0;
  let lastRead: Key | undefined;
  for await (const keys of inBatches(allKeys, BATCH, size + 1)) {
    if (lastRead && read >= maxRead)
      return { events: found.map(summaryOf), next: cursorOf(lastRead), searchedSince: isoTime(lastRead.receivedAt) };
    found.push(...(await rowsOf(reader, keys)).filter((row) => isListed(filter, row)));
    if (found.length > size)
      return { events: found.slice(0, size).map(summaryOf), next: cursorOf(keyOf(found[size - 1] as EventRow)) };
    read += keys.length;
    lastRead = keys.at(-1);
  }
  return { events: found.map(summaryOf) };
}

/** The newest `limit`, or all, oldest first. */
export async function* listEvents(reader: Reader, filter: EventFilter, limit?: number): AsyncIterable<EventSummary> {
  if (filter.deliveryId !== undefined) yield* (await ofDelivery(reader, filter)).slice(-(limit ?? 0)).map(summaryOf);
  else if (limit !== undefined || filter.correlationId !== undefined) yield* fromNewest(reader, filter, limit);
  else for await (const row of findEvents(reader, filter)) yield summaryOf(row);
}

/** A delivery carries one event, so the search ends at the first match. That id may be in both tables. */
async function ofDelivery(reader: Reader, filter: EventFilter): Promise<EventRow[]> {
  for await (const { eventId } of findEvents(reader, filter, { newestFirst: true })) {
    const rows = await Promise.all([reader.inbox.getMany([eventId]), reader.quarantine.find(eventId)]);
    return rows
      .flat()
      .filter((row) => isListed(filter, row))
      .sort((a, b) => a.receivedAt - b.receivedAt);
  }
  return [];
}

async function* fromNewest(reader: Reader, filter: EventFilter, limit?: number): AsyncIterable<EventSummary> {
  const newest: EventSummary[] = [];
  let oldestKept = '';
  let beyond: EventRow | undefined;
  for await (const row of findEvents(reader, filter, { newestFirst: true, limit })) {
    if (newest.length === MAX_REVERSED) beyond = row;
    else {
      newest.push(summaryOf(row));
      oldestKept = cursorOf(keyOf(row));
    }
  }
  if (beyond) {
    yield summaryOf(beyond);
    for await (const row of findEvents(reader, filter, { after: cursorOf(keyOf(beyond)) })) {
      if (cursorOf(keyOf(row)) >= oldestKept) break;
      yield summaryOf(row);
    }
  }
  yield* newest.reverse();
}
