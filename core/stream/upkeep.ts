// The sweeper's work beside ringing, in bounded steps that a crash only repeats.
import { backfillOf, backfillStep } from './backfill';
import { RETENTION_GRACE, retentionChange, retentionStep } from './retention';
import type { Sweeper } from './sweep';

/** Of the sweeper's 50 seconds. */
const TIME_FOR_PASSES = 20_000;
const MAX_PAGES = 100;
/** `gvhook dev` sweeps every second. */
const RECORD_SWEEP_AFTER = 20_000;

export async function upkeep(sweeper: Sweeper, startedAt: number): Promise<void> {
  const { control, settings, now } = sweeper;
  const state = await control.read();
  let backfill = backfillOf(state, startedAt);
  let retention = retentionChange(state.retention, settings.retention, startedAt);
  // Before the sweep is recorded, which hides the silence that started the backfill again.
  if (backfill !== state.backfill) await control.set('backfill', backfill);
  if (retention !== state.retention) await control.set('retention', retention);
  if (startedAt - (state.lastSweepAt ?? 0) >= RECORD_SWEEP_AFTER) await control.set('lastSweepAt', startedAt);

  let pages = 0;
  const mayGoOn = (): boolean => pages++ === 0 || (pages <= MAX_PAGES && now() < startedAt + TIME_FOR_PASSES);
  while (backfill.stage !== 'done' && mayGoOn()) {
    const before = backfill.stage;
    backfill = await backfillStep(sweeper, backfill);
    if (before === 'indexes' && backfill.stage === before) break;
    await control.set('backfill', backfill);
  }
  while (!retention.applied && startedAt >= retention.seenAt + RETENTION_GRACE && mayGoOn()) {
    retention = await retentionStep(sweeper, retention, now());
    await control.set('retention', retention);
  }
}
