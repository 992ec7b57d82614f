// While a receiver is paused no user code starts, and the time does not count towards `retryFor` or `gapWindow`.
import type { Control, ControlState, Pauses } from '../store/control';
import type { Clock } from './clock';

/**
 * User code starts only if its lease was written within this time of a read that showed no pause. So once a pause is
 * this old, every handler that is running, or is about to, shows in a lease.
 */
export const PAUSE_TAKES = 2000;

export const NO_PAUSES: Pauses = { past: [] };

/** How much of the time from `start` to `now` was spent paused. */
export function pausedSince({ current, past }: Pauses, start: number, now: number): number {
  const all = current ? [...past, { from: current.from, to: now }] : past;
  return all.reduce((sum, { from, to }) => sum + Math.max(to - Math.max(from, start), 0), 0);
}

/** The time from `start` to `now` in which the processor could work. */
export function unpausedSince(pauses: Pauses, start: number, now: number): number {
  return Math.max(now - start - pausedSince(pauses, start, now), 0);
}

/** What one instance of the processor knows of the control rows, which it reads to learn of a pause. */
export class PauseWatch {
  state: ControlState = {};
  private readAt = -Infinity;

  constructor(private readonly sources: Pick<Clock, 'now'> & { readonly control: Control }) {}

  get pauses(): Pauses {
    return this.state.pauses ?? NO_PAUSES;
  }

  /**
   * "No" may come from a read that began up to `maxAge` ago. "Yes" is always fresh, or the drain would delete the
   * messages that `resume` has just sent.
   */
  async isPaused(maxAge: number): Promise<boolean> {
    const now = this.sources.now();
    // A clock that was set back says nothing of a read's age.
    const isFresh = now >= this.readAt && now - this.readAt < maxAge;
    if (!isFresh || this.pauses.current) {
      this.state = await this.sources.control.read();
      this.readAt = now;
    }
    return this.pauses.current !== undefined;
  }
}
