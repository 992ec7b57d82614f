// Reads a receiver's tables into the lines of an export. It only scans and reads by key, so it needs no index, and
// works as well on an earlier release's tables, or on those that point-in-time recovery made.
import pMap from 'p-map';
import { UserError } from '../../errors';
import type { Subscription } from '../../protocol/events';
import { inBatches } from '../../queries/merge';
import { type InboxRow, isFinished, isRequest } from '../../store/inbox-row';
import type { Stores } from '../../store/stores';
import { type HeadFields, isHead } from '../../store/subscriptions';
import { type Stored, sortable } from '../../store/table';
import { unfinishedCommit } from '../../stream/plan';
import { afterCommit } from '../../stream/transitions';
import type { Operator } from '../operator';
import { type Counts, type FileRecord, type Header, noCounts, type Origin, toLines } from './file';

export type Exporter = Stores & Pick<Operator, 'now' | 'progress'>;

/** What belongs to one table's indexes, or to one receiver's processor. */
const LEFT_OUT = ['format', 'revision', 'position', 'dueShard', 'timeShard', 'lease', 'lastCommit'];
const LINES_AT_ONCE = 200;
const ROWS_AT_ONCE = 100;
const VERSION_LENGTH = sortable(0).length;

export async function planExport({ control, now }: Exporter, { applicationId, environment }: Origin): Promise<Header> {
  const paused = (await control.read()).pauses?.current !== undefined;
  return { applicationId, environment, exportedAt: new Date(now()).toISOString(), paused };
}

/** For tables with no stack: what a stored summary says, which must agree with whatever is `given`. */
export async function originOfTables({ subscriptions }: Stores, given: Partial<Origin>): Promise<Partial<Origin>> {
  for await (const row of subscriptions.scan()) {
    if (!isHead(row) || row.summary === undefined) continue;
    const { open_platform_application_id: applicationId, environment }: Subscription = JSON.parse(row.summary);
    if (
      (given.applicationId ?? applicationId) === applicationId &&
      (given.environment ?? environment) === environment
    ) {
      return { applicationId, environment };
    }
    throw new UserError(`These tables are of ${applicationId} in ${environment}. Check their names.`);
  }
  return given;
}

export function carryOutExport(
  exporter: Exporter,
  header: Header,
  write: (lines: readonly string[]) => Promise<void>,
): Promise<Counts> {
  return exporter.progress('Exporting', undefined, async (tick) => {
    const counts = noCounts();
    for await (const lines of inBatches(toLines(header, records(exporter), counts), LINES_AT_ONCE)) {
      await write(lines);
      for (const _ of lines) tick();
    }
    return counts;
  });
}

/**
 * The order is for a receiver that is running. An event leaves the quarantine only once it is in the inbox, so it is
 * met in one of them. A state that is read before its events cannot be ahead of one that looks unfinished, and
 * `restore` brings up one that is behind.
 */
async function* records(exporter: Exporter): AsyncIterable<FileRecord> {
  const { quarantine, subscriptions, erasures } = exporter;
  for await (const row of quarantine.scan()) yield { kind: 'quarantined', row: portable(row) };
  for await (const row of subscriptions.scan()) if (isHead(row)) yield { kind: 'state', row: portable(row) };
  for await (const row of events(exporter)) yield { kind: 'event', row: portable(row) };
  for await (const row of erasures.list()) yield { kind: 'erasure', row };
}

/** Unfinished events are read again last, highest version first, so that none looks unfinished below one that ran after it. */
async function* events(exporter: Exporter): AsyncIterable<InboxRow> {
  const unfinished: string[] = [];
  for await (const row of exporter.inbox.scan()) {
    if (isRequest(row)) continue;
    if (isFinished(row)) yield row;
    // One compact string for each, about 80 bytes. `+` would keep the parts as well.
    else unfinished.push([sortable(row.version), row.eventId].join(''));
  }
  for (const eventIds of batchesOfOneVersion(unfinished.sort().reverse())) {
    yield* await readWithCommits(exporter, eventIds);
  }
}

/** The rows of one batch are read in any order, so it may not hold two versions. */
function* batchesOfOneVersion(keys: readonly string[]): Iterable<string[]> {
  let eventIds: string[] = [];
  for (const [at, key] of keys.entries()) {
    eventIds.push(key.slice(VERSION_LENGTH));
    if (eventIds.length < ROWS_AT_ONCE && keys[at + 1]?.startsWith(key.slice(0, VERSION_LENGTH))) continue;
    yield eventIds;
    eventIds = [];
  }
}

/** Reads the heads before the rows. A committed event is then either its head's last commit, or finished in its row. */
async function readWithCommits({ inbox, subscriptions, now }: Exporter, eventIds: string[]): Promise<InboxRow[]> {
  const streams = new Set((await inbox.getMany(eventIds)).map(({ stream }) => stream));
  const heads = new Map<string, HeadFields>();
  await pMap(streams, async (stream) => heads.set(stream, await subscriptions.head(stream)), {
    concurrency: 16,
  });
  return (await inbox.getMany(eventIds)).map((row) => withCommit(row, heads.get(row.stream) ?? {}, now()));
}

/** An event is finished once its head names it, although its row does not say so yet. */
function withCommit(row: Stored<InboxRow>, head: HeadFields, at: number): InboxRow {
  const committed = unfinishedCommit({ head, rows: [row] });
  return committed ? afterCommit(committed, head, {}, at) : row;
}

function portable<Row extends object>(row: Row): Row {
  const kept = Object.entries(row).filter(([name]) => !LEFT_OUT.includes(name));
  return Object.fromEntries(
    kept.map(([name, value]) => [name, name === 'retry' && value ? portable(value) : value]),
  ) as Row;
}
