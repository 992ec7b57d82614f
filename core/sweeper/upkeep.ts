// The sweeper's work beside ringing, in bounded steps that a crash only repeats.
import { backfillOf, backfillStep } from '../migrations/backfill';
import type { ControlState } from '../store/control';
import { ROLL_CALL } from '../store/ring';
import { RETENTION_GRACE, retentionChange, retentionStep } from './retention';
import type { Sweeper } from './sweep';
import { checkWatches, startWatchingStep } from './watch';

/** Of the sweeper's 50 seconds. */
const TIME_FOR_PASSES = 20_000;
const MAX_PAGES = 100;
/** `gvhook dev` sweeps every second. */
const RECORD_SWEEP_AFTER = 20_000;
/** How long a deploy that adds or removes `reconcile` may go unnoticed. */
const ROLL_CALL_EVERY = 10 * 60_000;

export async function upkeep(sweeper: Sweeper, state: ControlState, startedAt: number): Promise<void> {
  const { control, settings, now } = sweeper;
  const { lapseWindow, activeStatuses } = settings;
  const policy = { lapseWindow, reconcileEvery: await periodOfChecks(sweeper, state), activeStatuses };
  const watcher = { ...sweeper, settings: policy };
  const isNewPolicy =
    !state.policy ||
    Object.entries(policy).some(
      ([name, value]) => String(value) !== String(state.policy?.[name as keyof typeof policy]),
    );
  let backfill = backfillOf(state);
  let retention = retentionChange(state.retention, settings.retention, startedAt);
  // Under another policy, a state may have no flag, or one that comes due too late.
  const fromTheStart = { since: state.lapseWatch?.since ?? startedAt, coversAll: false };
  let lapseWatch =
    (lapseWindow ?? policy.reconcileEvery) ? (!isNewPolicy && state.lapseWatch) || fromTheStart : undefined;
  if (lapseWatch !== state.lapseWatch) await control.set('lapseWatch', lapseWatch);
  if (isNewPolicy) await control.set('policy', policy);
  if (retention !== state.retention) await control.set('retention', retention);
  if (startedAt - (state.lastSweepAt ?? 0) >= RECORD_SWEEP_AFTER) await control.set('lastSweepAt', startedAt);

  if (lapseWatch && !state.pauses?.current) await checkWatches(watcher, lapseWatch.since);

  let pages = 0;
  const mayGoOn = (): boolean => pages++ === 0 || (pages <= MAX_PAGES && now() < startedAt + TIME_FOR_PASSES);
  while (backfill.stage !== 'done' && mayGoOn()) {
    const before = backfill.stage;
    backfill = await backfillStep(sweeper, backfill);
    if (before === 'indexes' && backfill.stage === before) break;
    await control.set('backfill', backfill);
  }
  while (lapseWatch && !lapseWatch.coversAll && mayGoOn()) {
    lapseWatch = await startWatchingStep(watcher, lapseWatch);
    await control.set('lapseWatch', lapseWatch);
  }
  while (!retention.applied && startedAt >= retention.seenAt + RETENTION_GRACE && mayGoOn()) {
    retention = await retentionStep(sweeper, retention, now());
    await control.set('retention', retention);
  }
}

/** `reconcileEvery`, if the processor has said that there is anybody to ask. */
async function periodOfChecks(
  { settings, retries, now }: Sweeper,
  { reconciler }: ControlState,
): Promise<number | undefined> {
  const period = settings.reconcileEvery;
  if (period === undefined) return undefined;
  const isStale = now() - (reconciler?.at ?? 0) >= Math.min(period, ROLL_CALL_EVERY);
  if (isStale) await retries.ring({ eventId: ROLL_CALL, resourceId: '' });
  return reconciler?.exists ? period : undefined;
}
