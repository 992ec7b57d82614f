// A seeded source of chance, a virtual clock, and actors that take turns at every store call.
export class Dice {
  constructor(private state: number) {}

  next() {
    this.state = (this.state + 0x9e3779b9) | 0;
    let mixed = Math.imul(this.state ^ (this.state >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((mixed ^ (mixed >>> 15)) >>> 0) / 2 ** 32;
  }

  chance(probability: number) {
    return this.next() < probability;
  }

  below(limit: number) {
    return Math.floor(this.next() * limit);
  }

  pick<T>(items: readonly T[]) {
    return items[this.below(items.length)];
  }
}

export class StoreDown extends Error {}

const never = () => new Promise<never>(() => {});

export class Scheduler {
  now = 1_800_000_000_000;
  /** The chance that a store call goes wrong. */
  faultRate = 0;
  private turns: (() => void)[] = [];
  private timers: { at: number; run: () => void }[] = [];
  private bug: unknown;

  constructor(readonly dice: Dice) {}

  at(time: number, run: () => void) {
    this.timers.push({ at: time, run });
  }

  /** Runs one invocation or command. `ended` hears whether it got to its end. */
  spawn(work: (actor: Actor) => Promise<unknown>, ended: (ok: boolean) => void = () => {}) {
    const actor = new Actor(this, ended);
    work(actor).then(
      () => actor.end(true),
      (error) => {
        if (!(error instanceof StoreDown)) this.bug ??= error;
        actor.end(false);
      },
    );
  }

  turn() {
    return new Promise<void>((resolve) => this.turns.push(resolve));
  }

  /** `onQuiet` is called whenever no actor is under way. */
  async runUntil(end: number, onQuiet: () => void) {
    for (let steps = 0; ; steps++) {
      await new Promise(setImmediate);
      if (this.bug) throw this.bug;
      if (steps > 200_000) throw new Error('it never comes to rest');
      const next = this.timers.reduce((a, b) => (b.at < a.at ? b : a), this.timers[0]);
      if (this.turns.length > 0 && !(next?.at <= this.now)) {
        this.now += this.dice.below(20);
        this.turns.splice(this.dice.below(this.turns.length), 1)[0]();
        continue;
      }
      if (this.turns.length === 0) onQuiet();
      if (this.turns.length === 0 && !(next?.at <= end)) return;
      this.now = Math.max(this.now, next.at);
      this.timers.splice(this.timers.indexOf(next), 1);
      next.run();
    }
  }
}

export class Actor {
  private dead = false;

  constructor(
    private readonly scheduler: Scheduler,
    private readonly ended: (ok: boolean) => void,
  ) {}

  end(ok: boolean) {
    if (!this.dead) this.ended(ok);
    this.dead = true;
  }

  die() {
    this.end(false);
    return never();
  }

  /** A call may fail or the process die, before the call lands or after: the second kind is a lost reply. */
  async call<T>(effect: () => T | Promise<T>) {
    const { dice } = this.scheduler;
    await this.scheduler.turn();
    if (this.dead) return never();
    if (!dice.chance(this.scheduler.faultRate)) return effect();
    if (dice.chance(0.5)) await effect();
    if (dice.chance(0.5)) return this.die();
    throw new StoreDown();
  }
}
