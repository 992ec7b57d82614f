// A virtual clock. Everything that happens is a timer, and what one sets off comes to rest before the next.
export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const START = 1_800_000_000_000;

const MAX_STEPS = 200_000;

export class Scheduler {
  now = START;
  /** How many processes are under way. */
  running = 0;
  /** The first broken promise, or the first error that no injected fault explains. It ends the run. */
  failure?: Error;
  private steps = 0;
  /** The next is last. */
  private readonly timers: { at: number; run: () => void }[] = [];

  /** Returns what cancels it. */
  at(time: number, run: () => void) {
    const { timers } = this;
    const timer = { at: time, run };
    timers.splice(timers.findLastIndex(({ at }) => at > time) + 1, 0, timer);
    return () => {
      const index = timers.lastIndexOf(timer);
      if (index >= 0) timers.splice(index, 1);
    };
  }

  after(delay: number, run: () => void) {
    return this.at(this.now + delay, run);
  }

  check(holds: unknown, promise: string, about = '') {
    if (!holds) this.failure ??= new Error(`${promise} (${about})`);
  }

  /** `onQuiet` is called whenever the last process has ended. */
  async runUntil(end: number, onQuiet = () => {}) {
    let wasBusy = false;
    for (;;) {
      // Called from a promise, this waits for every other promise that can settle, without a turn of the event loop.
      await new Promise(process.nextTick);
      if (wasBusy && this.running === 0) onQuiet();
      wasBusy = this.running > 0;
      this.check(this.steps++ < MAX_STEPS, 'it never comes to rest');
      if (this.failure) throw this.failure;
      if (!(this.timers.at(-1)?.at <= end)) break;
      const { at, run } = this.timers.pop();
      this.now = Math.max(this.now, at);
      run();
    }
    this.now = end;
  }
}
