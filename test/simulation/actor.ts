import type { Faults, Service } from './faults';
import type { Scheduler } from './scheduler';

/** How long after its caller has given up a call may still land. */
const MAX_LATENESS = 900;

export class InjectedFault extends Error {}

export type Ending = 'returned' | 'threw' | 'killed';

/** One invocation or command. Once it has ended, nothing that it waits for ever comes. */
export class Actor {
  ending?: Ending;
  hasMetFault = false;
  /** Added to each of its calls. */
  slowness = 0;
  readonly deadline: number;
  private readonly cancelTimeout?: () => void;
  private onEnd = (_: Ending) => {};

  constructor(
    private readonly scheduler: Scheduler,
    private readonly faults: Faults,
    readonly name: string,
    timeout = Infinity,
  ) {
    this.deadline = scheduler.now + timeout;
    if (timeout < Infinity) this.cancelTimeout = scheduler.at(this.deadline, () => this.end('killed'));
  }

  start(work: (actor: Actor) => Promise<unknown>, onEnd = this.onEnd) {
    this.onEnd = onEnd;
    this.scheduler.running++;
    work(this).then(
      () => this.end('returned'),
      (error) => {
        if (!(error instanceof InjectedFault)) this.scheduler.failure ??= error;
        this.end('threw');
      },
    );
  }

  die() {
    this.end('killed');
    return new Promise<never>(() => {});
  }

  sleep(milliseconds: number) {
    return new Promise<void>((resolve) => this.scheduler.after(milliseconds, () => this.ending || resolve()));
  }

  /** A call may fail or the process die, before the call lands, after it has, or while it is still on its way. */
  async call<T>(service: Service, effect: () => T | Promise<T>) {
    await this.sleep(this.faults.latency() + this.slowness);
    const fault = this.faults.ofCall(service);
    if (!fault) return effect();
    this.hasMetFault = true;
    if (fault.lands === 'first') await effect();
    if (fault.lands === 'late') this.scheduler.after(Math.min(this.faults.latency() * 20, MAX_LATENESS), effect);
    if (fault.crashes) return this.die();
    throw new InjectedFault();
  }

  private end(ending: Ending) {
    if (this.ending) return;
    this.ending = ending;
    this.cancelTimeout?.();
    this.scheduler.running--;
    this.onEnd(ending);
  }
}
