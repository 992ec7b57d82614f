// While a receiver is paused no user code starts, and the time does not count towards `retryFor` or `gapWindow`.
import type { Pauses } from '../store/control';

/**
 * User code starts only if its lease was written within this time of a read that showed no pause. So once a pause is
 * this old, every handler that is running, or is about to, shows in a lease.
 */
export const PAUSE_TAKES = 2000;

export const NO_PAUSES: Pauses = { past: [] };

/** How much of the time from `start` to `now` was spent paused. */
export function pausedSince(pauses: Pauses | undefined, start: number, now: number): number {
  const { current, past } = pauses ?? NO_PAUSES;
  const all = current ? [...past, { from: current.from, to: now }] : past;
  return all.reduce((sum, { from, to }) => sum + Math.max(to - Math.max(from, start), 0), 0);
}

/** The time from `start` to `now` in which the processor could work. */
export function unpausedSince(pauses: Pauses | undefined, start: number, now: number): number {
  return Math.max(now - start - pausedSince(pauses, start, now), 0);
}
