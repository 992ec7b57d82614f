import type { ProcessorSettings } from '../settings';
import type { Doorbell } from '../store/queue';
import type { Stores } from '../store/stores';
import type { Metrics, Report } from '../telemetry';
import { gauges, waitedFor } from './gauges';
import { NO_PAUSES } from './pause';
import { RING_GRACE } from './transitions';
import { upkeep } from './upkeep';

/** More rings would only repeat those that are waiting in a queue this deep. */
export const DEEP_QUEUE = 1000;
/** For each lane, in one sweep. */
const MAX_RINGS = 5000;
const MAX_COUNTED_FAILURES = 1000;

export interface Sweeper extends Stores {
  readonly settings: ProcessorSettings;
  readonly doorbell: Doorbell;
  readonly report: Report;
  now(): number;
}

/** Rings for the rows that are due, oldest first, and then does a share of the upkeep. It moves no stream itself. */
export async function sweep(sweeper: Sweeper): Promise<void> {
  const { inbox, doorbell, settings, report, now } = sweeper;
  const startedAt = now();
  const depth = await doorbell.depth();
  const state = await sweeper.control.read();
  const { pauses = NO_PAUSES } = state;
  const room = depth < DEEP_QUEUE ? MAX_RINGS : 0;
  // At least one, to learn how far behind we are.
  const due = await inbox.due('work', startedAt, Math.max(room, 1));
  const failed = await inbox.failed(MAX_COUNTED_FAILURES);
  const expires = settings.retention !== undefined && (pauses.current || due.length < room);
  const rings = [
    ...due.slice(0, pauses.current ? 0 : room),
    ...(expires ? await inbox.due('expiry', startedAt, MAX_RINGS) : []),
  ];
  // However often sweeps run, each ring gets its time to arrive before the next for the same row.
  await doorbell.ringAll(rings, ({ dueAt }) => `${dueAt} ${Math.floor((startedAt - dueAt) / RING_GRACE)}`);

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
