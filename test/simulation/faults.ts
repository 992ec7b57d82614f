import type { Dice } from './dice';
import { HOUR, MINUTE, type Scheduler, SECOND } from './scheduler';

export const SERVICES = ['processor', 'store', 'queue', 'sweeper', 'bus'] as const;
export type Service = (typeof SERVICES)[number];

/** How unkind one run is, until `end` is called. */
export class Faults {
  areOn = true;
  private readonly rate: number;
  /** Where processes never crash, only store errors are left to explain a failed event. */
  private readonly crashes: boolean;
  private readonly stallRate: number;
  private readonly downUntil = new Map<Service, number>();

  constructor(
    private readonly scheduler: Scheduler,
    private readonly dice: Dice,
  ) {
    this.rate = dice.pick([0, 0.005, 0.03, 0.1, 0.2]);
    this.crashes = dice.chance(0.7);
    this.stallRate = dice.pick([0, 0.03, 0.15]);
  }

  /** Returns when it will be over. */
  planOutage(from: number) {
    const service = this.dice.pick([...SERVICES, 'store']);
    const until = from + this.dice.pick([20 * SECOND, 20 * MINUTE, 3 * HOUR]);
    this.scheduler.at(from, () => this.downUntil.set(service, Math.max(until, this.downUntil.get(service) ?? 0)));
    return until;
  }

  end() {
    this.areOn = false;
  }

  isDown(service: Service) {
    return this.scheduler.now < this.downUntil.get(service);
  }

  isAnyDown() {
    return SERVICES.some((service) => this.isDown(service));
  }

  chance(probability: number) {
    return this.areOn && this.dice.chance(probability);
  }

  /** A stalled call lets other processes do a whole job between two steps of this one. */
  latency() {
    return 1 + this.dice.below(this.chance(this.stallRate) ? 3 * SECOND : 20);
  }

  /** What goes wrong with one call, if anything. */
  ofCall(service: Service) {
    if (this.isDown(service)) return { lands: 'never', crashes: false };
    if (!this.chance(this.rate)) return undefined;
    return {
      lands: this.dice.pick(['never', 'never', 'first', 'first', 'late']),
      crashes: this.crashes && this.dice.chance(0.5),
    };
  }
}
