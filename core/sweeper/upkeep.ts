// The sweeper's work beside ringing, in bounded steps that a crash only repeats.
import { backfillOf, backfillStep } from '../migrations/backfill';
import type { ControlState } from '../store/control';
import { checkWatches, startWatchingStep } from './lapse-watch';
import { RETENTION_GRACE, retentionChange, retentionStep } from './retention';
import type { Sweeper } from './sweep';

/** Of the sweeper's 50 seconds. */
const TIME_FOR_PASSES = 20_000;
const MAX_PAGES = 100;
/** `gvhook dev` sweeps every second. */
const RECORD_SWEEP_AFTER = 20_000;

export async function upkeep(sweeper: Sweeper, state: ControlState, startedAt: number): Promise<void> {
  const { control, settings, now } = sweeper;
  const { lapseWindow, activeStatuses } = settings;
  const hasNewStatuses = String(activeStatuses) !== String(state.policy?.activeStatuses);
  let backfill = backfillOf(state);
  let retention = retentionChange(state.retention, settings.retention, startedAt);
  // States that were stored while the watch was off, or whose status did not count as active, have no flag yet.
  const fromTheStart = { since: state.lapseWatch?.since ?? startedAt, coversAll: false };
  let lapseWatch = lapseWindow ? (!hasNewStatuses && state.lapseWatch) || fromTheStart : undefined;
  if (lapseWatch !== state.lapseWatch) await control.set('lapseWatch', lapseWatch);
  if (!state.policy || hasNewStatuses || lapseWindow !== state.policy.lapseWindow)
    await control.set('policy', { lapseWindow, activeStatuses });
  if (retention !== state.retention) await control.set('retention', retention);
  if (startedAt - (state.lastSweepAt ?? 0) >= RECORD_SWEEP_AFTER) await control.set('lastSweepAt', startedAt);

  if (lapseWatch && lapseWindow && !state.pauses?.current) await checkWatches(sweeper, { ...lapseWatch, lapseWindow });

  let pages = 0;
  const mayGoOn = (): boolean => pages++ === 0 || (pages <= MAX_PAGES && now() < startedAt + TIME_FOR_PASSES);
  while (backfill.stage !== 'done' && mayGoOn()) {
    const before = backfill.stage;
    backfill = await backfillStep(sweeper, backfill);
    if (before === 'indexes' && backfill.stage === before) break;
    await control.set('backfill', backfill);
  }
  while (lapseWatch && !lapseWatch.coversAll && mayGoOn()) {
    lapseWatch = await startWatchingStep(sweeper, lapseWatch);
    await control.set('lapseWatch', lapseWatch);
  }
  while (!retention.applied && startedAt >= retention.seenAt + RETENTION_GRACE && mayGoOn()) {
    retention = await retentionStep(sweeper, retention, now());
    await control.set('retention', retention);
  }
}
