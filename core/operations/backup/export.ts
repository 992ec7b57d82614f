// Reads a receiver's tables into the lines of an export. It only scans and reads by key, so it needs no index, and
// works as well on an earlier release's tables, or on those that point-in-time recovery made.
import { createHash } from 'node:crypto';
import pMap from 'p-map';
import { UserError } from '../../errors';
import type { Subscription } from '../../protocol/events';
import { type InboxRow, isFinished, isOfSubscription, isRequest, lastSetStateAt } from '../../store/inbox-row';
import type { Stores } from '../../store/stores';
import { type Head, type HeadFields, isHead } from '../../store/subscriptions';
import { type Stored, sortable } from '../../store/table';
import { unfinishedCommit } from '../../stream/plan';
import { afterCommit } from '../../stream/transitions';
import type { Operator } from '../operator';
import { boundedBatches, contentLength } from './batches';
import { type Counts, type FileRecord, type Header, noCounts, type Origin, toLines } from './file';

export type Exporter = Stores & Pick<Operator, 'now' | 'progress'>;

/** What belongs to one table's indexes, or to one receiver's processor. */
const LEFT_OUT = ['format', 'revision', 'position', 'dueShard', 'timeShard', 'lease', 'lastCommit'];
/** How many unfinished events are put in order at a time. Each takes about 100 bytes meanwhile. */
const MAX_SORTED = 100_000;
const NUMBER_LENGTH = sortable(0).length;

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
    const allLines = toLines(header, records(exporter), counts);
    for await (const lines of boundedBatches(allLines, ({ length }) => length)) {
      await write(lines);
      for (const _ of lines) tick();
    }
    return counts;
  });
}

/**
 * The order is for a receiver that is running. An event leaves the quarantine only once it is in the inbox, so it is
 * met in one of them. A state that is read before its events cannot be ahead of one that looks unfinished, and
 * `restore` brings up one that is behind. It cannot follow a state that went back, so a replace fails the export.
 */
async function* records(exporter: Exporter): AsyncIterable<FileRecord> {
  const { quarantine, subscriptions, erasures, now } = exporter;
  const startedAt = now();
  const [before, after] = [createHash('sha256'), createHash('sha256')];
  for await (const row of quarantine.scan()) yield { kind: 'quarantined', row: portable(row) };
  for await (const head of heads(exporter)) {
    before.update(replacementOf(head));
    yield { kind: 'state', row: portable(head) };
  }
  for await (const row of events(exporter)) {
    yield { kind: 'event', row: portable(row) };
    if (mayBeAheadOfState(row, startedAt)) {
      yield { kind: 'state', row: portable({ ...(await subscriptions.head(row.stream)), stream: row.stream }) };
    }
  }
  for await (const head of heads(exporter)) after.update(replacementOf(head));
  if (!before.digest().equals(after.digest())) {
    throw new UserError('A state was replaced with "import --replace" during the export. Export again.');
  }
  for await (const row of erasures.list()) yield { kind: 'erasure', row };
}

/**
 * It finished after the states were read, and `restore` cannot take a state from it: `retention` has dropped its content,
 * or another row set the state, which the scan may have missed. So its state is written again.
 */
function mayBeAheadOfState(row: InboxRow, startedAt: number): boolean {
  if (!isFinished(row) || !isOfSubscription(row) || (row.finishedAt ?? 0) < startedAt) return false;
  return row.event === undefined || lastSetStateAt(row) === undefined;
}

async function* heads({ subscriptions }: Exporter): AsyncIterable<Head> {
  for await (const row of subscriptions.scan()) if (isHead(row)) yield row;
}

function replacementOf({ stream, replaced }: Head): string {
  return replaced ? JSON.stringify([stream, replaced.at, replaced.version]) : '';
}

async function* events(exporter: Exporter): AsyncIterable<InboxRow> {
  const unfinished: string[] = [];
  for await (const row of exporter.inbox.scan()) {
    if (isRequest(row)) continue;
    if (isFinished(row)) yield row;
    // One compact string for each. `+` would keep the parts as well.
    else unfinished.push([sortable(row.version), sortable(contentLength(row)), row.eventId].join(''));
    if (unfinished.length === MAX_SORTED) yield* readAgain(exporter, unfinished.splice(0));
  }
  yield* readAgain(exporter, unfinished);
}

/** Highest version first, so that no event looks unfinished below one that ran after it. */
async function* readAgain(exporter: Exporter, keys: string[]): AsyncIterable<InboxRow> {
  const versionOf = (key: string): string => key.slice(0, NUMBER_LENGTH);
  const lengthOf = (key: string): number => Number(key.slice(NUMBER_LENGTH, 2 * NUMBER_LENGTH));
  // The rows of one batch are read in any order, so it may not hold two versions.
  for await (const batch of boundedBatches(keys.sort().reverse(), lengthOf, versionOf)) {
    yield* await readWithCommits(
      exporter,
      batch.map((key) => key.slice(2 * NUMBER_LENGTH)),
    );
  }
}

/** Reads the heads before the rows. A committed event is then either its head's last commit, or finished in its row. */
async function readWithCommits({ inbox, subscriptions, now }: Exporter, eventIds: string[]): Promise<InboxRow[]> {
  const streams = new Set((await inbox.getMany(eventIds)).map(({ stream }) => stream));
  const commits = new Map<string, HeadFields>();
  const read = async (stream: string): Promise<void> => {
    const { lastCommit, storedAt } = await subscriptions.head(stream);
    commits.set(stream, { lastCommit, storedAt });
  };
  await pMap(streams, read, { concurrency: 16 });
  return (await inbox.getMany(eventIds)).map((row) => withCommit(row, commits.get(row.stream) ?? {}, now()));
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
