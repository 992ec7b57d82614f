// Loads an export into a receiver. A stream that is half loaded could run a finished event or pass over an unfinished
// one, so the handlers are paused from the first write to the last, also if the restore is stopped in between.
import { UserError } from '../../errors';
import type { Erasure } from '../../store/erasures';
import { isUnfinished } from '../../store/inbox-row';
import { NO_PAUSES } from '../../stream/pause';
import { forEachRow } from '../../sweeper/pass';
import { type Covers, eraseCovered } from '../erase';
import { groupBy, type Operator } from '../operator';
import { DEFAULT_PAUSE, endedPause, ringDue, waitForHandlers } from '../pause';
import { boundedBatches, contentLength } from './batches';
import { type Counts, type FileRecord, fromLines, type Header, noCounts, type Origin, type Source } from './file';
import { type Outcome, type Restoring, restoreEvent, restoreQuarantined } from './restore-rows';
import { restoreState } from './restore-state';

const MAX_NAMED_CONFLICTS = 1000;

interface RestorePlan {
  readonly source: Source;
  readonly header: Header;
  readonly counts: Counts;
  readonly unfinished: number;
  readonly erasures: readonly Erasure[];
  /** The receiver is paused by an operator, and will be afterwards. */
  readonly staysPaused: boolean;
}

interface RestoreResult extends Record<Outcome, number> {
  /** The first of the ids under which the receiver has other content. */
  readonly conflictIds: string[];
  readonly paused: boolean;
}

/** Reads the whole file, and refuses one that is damaged or is another application's or environment's. */
export function planRestore(operator: Operator, source: Source, target: Origin): Promise<RestorePlan> {
  return operator.progress('Checking the file', undefined, async (tick) => {
    const counts = noCounts();
    const erasures: Erasure[] = [];
    let header: Header | undefined;
    let unfinished = 0;
    for await (const { kind, row } of fromLines(source)) {
      if (kind === 'header') header = ofReceiver(row, target, source);
      else counts[kind]++;
      if (kind === 'erasure') erasures.push(row);
      if (kind === 'event' && isUnfinished(row)) unfinished++;
      tick();
    }
    const pause = (await operator.control.read()).pauses?.current;
    const staysPaused = pause !== undefined && pause.restore !== 'ends the pause';
    return { source, header: header as Header, counts, unfinished, erasures, staysPaused };
  });
}

function ofReceiver(header: Header, { applicationId, environment }: Origin, { name }: Source): Header {
  if (header.applicationId === applicationId && header.environment === environment) return header;
  throw new UserError(
    `${name} is from ${header.applicationId} in ${header.environment}, and this receiver is for ${applicationId} in ${environment}. Name a receiver that matches.`,
  );
}

export async function carryOutRestore(operator: Operator, plan: RestorePlan, by: string): Promise<RestoreResult> {
  await holdHandlers(operator, by);
  await forEachRow(plan.erasures, (erasure) => operator.erasures.record(erasure));
  const restoring: Restoring = {
    ...operator,
    by,
    isErased: (await readErasures(operator)).covers,
  };
  const result = { restored: 0, unchanged: 0, erased: 0, conflicts: 0, conflictIds: [] as string[] };

  const load = <Kind extends 'state' | 'event' | 'quarantined'>(
    kind: Kind,
    label: string,
    restore: (restoring: Restoring, row: RowOf<Kind>) => Promise<Outcome>,
  ): Promise<void> =>
    operator.progress(label, plan.counts[kind], async (tick) => {
      for await (const batch of boundedBatches(rowsOf(plan, kind), contentLength)) {
        // One stream's events go one at a time, since each may wake another.
        const groups = groupBy(batch, (row) => ('stream' in row ? row.stream : row));
        await forEachRow(groups, async (rows) => {
          for (const row of rows) {
            const outcome = await restore(restoring, row);
            result[outcome]++;
            const isNamed = outcome === 'conflicts' && result.conflicts <= MAX_NAMED_CONFLICTS;
            if (isNamed && 'eventId' in row) result.conflictIds.push(row.eventId);
            tick();
          }
        });
      }
    });
  await load('state', 'Restoring states', restoreState);
  await load('event', 'Restoring events', restoreEvent);
  // After the events: an erased row of the quarantine takes its id in the inbox, if that is free.
  await load('quarantined', 'Restoring the quarantine', restoreQuarantined);

  // Read again, for an erase that ran meanwhile.
  const erasures = await readErasures(operator);
  if (erasures.any) await eraseCovered(operator, erasures.covers, by);
  return { ...result, paused: await releaseHandlers(operator) };
}

type RowOf<Kind> = Extract<FileRecord, { kind: Kind }>['row'];

async function* rowsOf<Kind extends FileRecord['kind']>(plan: RestorePlan, kind: Kind): AsyncIterable<RowOf<Kind>> {
  if (plan.counts[kind] === 0) return;
  for await (const record of fromLines(plan.source)) if (record.kind === kind) yield record.row as RowOf<Kind>;
}

async function readErasures({ erasures }: Operator): Promise<{ any: boolean; covers: Covers }> {
  const times = new Map<string | undefined, number>();
  for await (const { organizationId, at } of erasures.list()) times.set(organizationId, at);
  return { any: times.size > 0, covers: (organizationId, since) => since <= (times.get(organizationId) ?? -1) };
}

async function holdHandlers(operator: Operator, by: string): Promise<void> {
  const from = operator.now();
  await operator.control.changePauses(({ current, past } = NO_PAUSES) => ({
    past,
    current: current
      ? { ...current, restore: current.restore ?? 'keeps the pause' }
      : { from, by, alarmAt: from + DEFAULT_PAUSE, restore: 'ends the pause' },
  }));
  await waitForHandlers(operator);
}

/** True if the receiver stays paused. */
async function releaseHandlers(operator: Operator): Promise<boolean> {
  let staysPaused = false;
  await operator.control.changePauses(({ current, past } = NO_PAUSES) => {
    staysPaused = current !== undefined && current.restore !== 'ends the pause';
    if (!current) return undefined;
    return staysPaused
      ? { past, current: { ...current, restore: undefined } }
      : endedPause({ current, past }, operator.now());
  });
  if (!staysPaused) await ringDue(operator);
  return staysPaused;
}
