// Copies what has reached the source since the last look. The cursor only saves work: the local inbox knows what has
// been copied, so a look that is stopped and repeated runs nothing twice.
import { type EventFilter, type EventRow, matches } from '../../queries/event-filter';
import { findKeys, keyOf } from '../../queries/event-keys';
import { findEvents, nameOf, type Reader, rowsOf } from '../../queries/find-events';
import { inBatches } from '../../queries/merge';
import { isEvent, isOfSubscription, isUnfinished } from '../../store/inbox-row';
import { BATCH } from '../../store/table';
import { gapsBefore } from '../../stream/gaps';
import { look } from '../../stream/look';
import { inTheWayOf } from '../../stream/plan';
import type { Operator } from '../operator';
import { copyEvents, type Pulled } from './copy';

/**
 * Each look starts this long before the newest event that it knows. An event may show in the index after a later one,
 * and a readmitted one has the time of an operator's clock.
 */
const OVERLAP = 15 * 60_000;

export interface Cursor {
  /** Where the next look starts, by the source's clock. */
  readonly since: number;
  /** The events from then on that need no further look, each with its time of arrival. */
  readonly seen: readonly (readonly [name: string, receivedAt: number])[];
  /** Copied events that the source still holds for a missing version. */
  readonly waiting: readonly string[];
}

interface Following {
  readonly source: Reader;
  readonly local: Operator;
  readonly filter: Omit<EventFilter, 'state' | 'since'>;
  readonly test?: boolean;
  readonly by: string;
  onPulled(result: Pulled): void;
}

export function cursorSince(since: number, earlier?: Cursor): Cursor {
  return { since: Math.min(since, earlier?.since ?? since), seen: [], waiting: earlier?.waiting ?? [] };
}

/** Passes over what the source has now. It goes by the newest event, since this machine's clock may be ahead. */
export async function cursorAtEnd(source: Reader): Promise<Cursor> {
  let since = 0;
  for await (const { receivedAt } of findEvents(source, {}, { newestFirst: true, limit: 1 }))
    since = startBefore(receivedAt, source);
  const seen: [string, number][] = [];
  for await (const row of findEvents(source, { since })) seen.push([nameOfRow(row), row.receivedAt]);
  return { since, seen, waiting: [] };
}

export async function pullNew(following: Following, cursor: Cursor): Promise<Cursor> {
  const { source, local, filter, test, by } = following;
  const seen = new Map(cursor.seen);
  const waiting = new Set(cursor.waiting);
  const isWanted = (row: EventRow): boolean => matches(filter, row) && (row.state !== 'test' || Boolean(test));
  const isNew = (name: string, receivedAt: number): boolean => receivedAt >= cursor.since && !seen.has(name);

  async function copy(rows: readonly EventRow[]): Promise<void> {
    for (const row of rows) {
      if (await waitsForGap(source, row)) waiting.add(row.eventId);
      else waiting.delete(row.eventId);
    }
    const results = await copyEvents(local, rows, { following: true, test, waiting, by });
    for (const result of results) if (result.outcome !== 'known') following.onPulled(result);
  }

  for await (const keys of inBatches(findKeys(source, { since: cursor.since }, {}), BATCH)) {
    const found = await rowsOf(
      source,
      keys.filter((key) => !seen.has(nameOf(key))),
    );
    for (const row of found) seen.set(nameOfRow(row), row.receivedAt);
    const others = await othersOf(source, found.filter(isWanted), isNew);
    for (const row of others) seen.set(nameOfRow(row), row.receivedAt);
    await copy([...found, ...others].filter(isWanted));
  }
  for await (const ids of inBatches(cursor.waiting, BATCH)) await copy(await source.inbox.getMany(ids));

  const newest = [...seen.values()].reduce((a, b) => Math.max(a, b), 0);
  const since = Math.max(cursor.since, startBefore(newest, source));
  return { since, seen: [...seen].filter(([, receivedAt]) => receivedAt >= since), waiting: [...waiting] };
}

/** One row with a time in the future must not move the cursor past the present. */
function startBefore(newest: number, { now }: Reader): number {
  return Math.max(0, Math.min(newest, now()) - OVERLAP);
}

function nameOfRow(row: EventRow): string {
  return nameOf(keyOf(row));
}

/** The same resources' other new events, by a consistent read, so that none is overtaken because the index lags. */
async function othersOf(
  { entries, inbox }: Reader,
  rows: readonly EventRow[],
  isNew: (name: string, receivedAt: number) => boolean,
): Promise<EventRow[]> {
  const ids = new Set<string>();
  for (const resourceId of new Set(rows.flatMap((row) => ('stream' in row ? row.resourceId : [])))) {
    for await (const entry of entries.ofResource(resourceId)) {
      if (!entry.digest && isNew(nameOf(entry), entry.receivedAt)) ids.add(entry.eventId);
    }
  }
  return (await inbox.getMany(ids)).filter(isEvent);
}

/** Whether a version below it has yet to reach the source. To be behind an event that fails there is no gap. */
async function waitsForGap(source: Reader, row: EventRow): Promise<boolean> {
  if (!('stream' in row) || !isUnfinished(row) || !isOfSubscription(row)) return false;
  const snapshot = await look(source, row);
  // Without a state, the lowest event stands for the start, unless it is this one.
  return [...gapsBefore(snapshot.head, inTheWayOf(snapshot))].some(([held, from]) =>
    from === undefined ? held.version === row.version : held.version <= row.version,
  );
}
