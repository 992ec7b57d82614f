// Signed requests that the receiver refused and could not keep.
import { count } from '../count';
import { findEvents, type Reader } from '../queries/find-events';
import { inBatches } from '../queries/merge';
import type { QuarantineRow } from '../store/quarantine';
import { BATCH } from '../store/table';
import { type Check, check, seeRunbook } from './check';

const MAX_READ = 1000;
const MAX_NAMED = 3;
const REPORTED_FOR = 7 * 24 * 3_600_000;

export async function checkDropped(reader: Reader, onRow?: () => void): Promise<Check> {
  const events = { state: ['dropped'], since: reader.now() - REPORTED_FOR };
  const rows: QuarantineRow[] = [];
  for await (const row of findEvents(reader, events, { newestFirst: true, limit: MAX_READ })) {
    rows.push(row as QuarantineRow);
    onRow?.();
  }
  const lost = await stillLost(reader, rows);
  const number = `${rows.length >= MAX_READ ? 'at least ' : ''}${count(lost.length, 'signed event')}`;
  const names = lost.slice(0, MAX_NAMED).map(({ eventId, reason }) => `${eventId} (${reason})`);
  return check({
    name: 'dropped',
    // Any of the rows that were not read may be of a lost event.
    warnIf: lost.length > 0 || rows.length >= MAX_READ,
    problem: `In the last 7 days the receiver refused and could not keep ${number}: ${names.join(', ')}${lost.length > MAX_NAMED ? ', and more' : ''}.`,
    fix: seeRunbook('Dropped deliveries'),
    events,
    ok: 'No signed event of the last 7 days was dropped and is still missing.',
  });
}

/** The first row of each event that the inbox has not got from another delivery. */
async function stillLost({ inbox }: Reader, rows: readonly QuarantineRow[]): Promise<QuarantineRow[]> {
  const lost = new Map<string, QuarantineRow>();
  for (const row of rows) if (!lost.has(row.eventId)) lost.set(row.eventId, row);
  for await (const ids of inBatches([...lost.keys()], BATCH)) {
    for (const { eventId } of await inbox.getMany(ids)) lost.delete(eventId);
  }
  return [...lost.values()];
}
