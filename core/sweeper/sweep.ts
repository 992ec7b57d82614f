import { startBackfill } from '../migrations/backfill';
import type { ProcessorSettings } from '../settings';
import type { Doorbell } from '../store/queue';
import type { Stores } from '../store/stores';
import { NO_PAUSES } from '../stream/pause';
import type { Metrics, Report } from '../telemetry';
import { gauges, waitedFor } from './gauges';
import { upkeep } from './upkeep';

/** More rings would only repeat those that are waiting in a queue this deep. */
export const DEEP_QUEUE = 1000;
/** For each lane, in one sweep. */
const MAX_RINGS = 5000;
const ALWAYS_RUNG = 5;
const MAX_COUNTED_FAILURES = 1000;

export interface Sweeper extends Stores {
  readonly settings: ProcessorSettings;
  readonly doorbell: Pick<Doorbell, 'depth'>;
  /** The sweeper rings here, so that what is overdue does not crowd out first tries. */
  readonly retries: Doorbell;
  readonly report: Report;
  now(): number;
}

/** Rings for the rows that are due, oldest first, and then does a share of the upkeep. It moves no stream itself. */
export async function sweep(sweeper: Sweeper): Promise<void> {
  const { inbox, doorbell, retries, settings, report, now } = sweeper;
  const startedAt = now();
  const [depth, waitingRetries, stored] = await Promise.all([
    doorbell.depth(),
    retries.depth(),
    sweeper.control.read(),
  ]);
  const state = { ...stored, backfill: stored.backfill ?? (await startBackfill(sweeper)) };
  const { pauses = NO_PAUSES } = state;
  const room = Math.max(depth, waitingRetries) < DEEP_QUEUE ? MAX_RINGS : 0;
  // At least one, to learn how far behind we are.
  const due = await inbox.due('work', startedAt, Math.max(room, 1));
  const failed = await inbox.failed(MAX_COUNTED_FAILURES);
  const expires = settings.retention !== undefined && (pauses.current || due.length < room);
  const wanted = [
    ...due.slice(0, pauses.current ? 0 : room),
    ...(expires ? await inbox.due('expiry', startedAt, MAX_RINGS) : []),
  ];
  // If as many are waiting, they are probably the last sweep's rings. The oldest are rung all the same, in case not.
  const rings = wanted.length > waitingRetries ? wanted : wanted.slice(0, ALWAYS_RUNG);
  await retries.ringAll(rings);

  const backlog = {
    FailedEvents: failed.length,
    OldestDueAge: waitedFor(pauses, due[0]?.dueAt ?? startedAt, startedAt),
  };
  let measured: Metrics = {};
  let completed = 0;
  try {
    measured = await gauges(sweeper, state, startedAt);
    await upkeep(sweeper, state, startedAt);
    completed = 1;
  } finally {
    // Upkeep that keeps failing sets off the sweeper's own alarm, and blinds no other.
    report('sweep', { rung: rings.length, depth }, { Sweeps: completed, ...backlog, ...measured });
  }
}
