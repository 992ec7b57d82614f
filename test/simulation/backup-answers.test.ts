// An export is taken while events, pauses, imports and erasures go on between any two of its reads. It is restored into
// an empty receiver and into a used one, and each customer's answer is compared with the source's.
import { UserError } from '../../core/errors';
import { customerAccess } from '../../core/queries/access';
import { exportLines, restoreLines } from '../support/backup';
import { HOUR, MemoryStack, MINUTE, v } from '../support/memory-stack';
import { Dice } from './dice';

const SEEDS = Number(process.env.BACKUP_SEEDS ?? 40);
const CUSTOMERS = ['a', 'b', 'c'];

async function answerOf(stack, customer) {
  const { active, plans, subscriptions } = await customerAccess(
    { ...stack.operator, policy: async () => stack.settings },
    customer,
  );
  return JSON.stringify({ active, plans, versions: subscriptions.map((each) => each.subscription.resource_version) });
}

/** A receiver whose customers have one subscription each. Every state has a plan of its own. */
class Source {
  readonly stack = new MemoryStack();
  /** By customer: each answer that they have had since the export began. */
  readonly answers = new Map();
  private readonly versions = new Map(CUSTOMERS.map((customer) => [customer, 1]));
  private made = 0;

  constructor(private readonly dice: Dice) {}

  async step() {
    const { stack, dice } = this;
    const customer = dice.pick(CUSTOMERS);
    const next = () => this.state(customer, this.versions.set(customer, this.versions.get(customer) + 1).get(customer));
    const replace = () => stack.import([this.state(customer, this.versions.get(customer))], { replace: true });
    stack.time += dice.pick([1, MINUTE, HOUR]);
    await dice.pick([
      () => stack.store(next()),
      () => stack.deliver(next()),
      () => stack.deliver(next()),
      () => stack.work(),
      () => stack.pauseHandlers(),
      () => stack.resumeHandlers(),
      () => stack.import([next()]),
      () => (dice.chance(0.5) ? stack.import([this.state(customer, 100 + this.made)]) : replace()),
      () => dice.chance(0.5) && stack.erase(customer),
    ])();
    this.answers.get(customer)?.add(await answerOf(stack, customer));
  }

  /** Undefined if the export has failed and said so. */
  async exportWhileBusy() {
    const { stack, dice } = this;
    for (const customer of CUSTOMERS) this.answers.set(customer, new Set([await answerOf(stack, customer)]));
    const between = async () => {
      stack.beforeStoreCall = () => {};
      for (let steps = dice.pick([0, 0, 1, 3]); steps > 0; steps--) await this.step();
      stack.beforeStoreCall = between;
    };
    stack.beforeStoreCall = between;
    try {
      return await exportLines(stack.operator);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
    } finally {
      stack.beforeStoreCall = () => {};
    }
  }

  private state(customer, version) {
    const name = `${customer}${this.made++}`;
    const data = { organization_id: customer, plan_code: name, status: this.dice.pick(['active', 'active', 'ended']) };
    return v(version, { id: `sub_${customer}`, event_id: name, tenant_id: customer, data });
  }
}

test(
  `a restore gives each customer an answer that the source gave during the export, over ${SEEDS} seeds`,
  async () => {
    let restored = 0;
    for (let seed = 1; seed <= SEEDS; seed++) {
      const dice = new Dice(seed);
      const source = new Source(dice);
      const [empty, used] = [new MemoryStack(), new MemoryStack()];
      const restore = async (target, lines) => {
        target.time = source.stack.time;
        await restoreLines(target.operator, lines);
        await target.work();
        source.stack.time = target.time;
      };
      const live = async () => {
        for (let steps = dice.below(10); steps > 0; steps--) await source.step();
      };
      await live();
      const earlier = await exportLines(source.stack.operator);
      await restore(used, earlier);
      await live();
      const lines = await source.exportWhileBusy();
      if (!lines) continue;
      restored++;

      for (const [name, target] of Object.entries({ empty, used })) {
        await restore(target, lines);
        for (const customer of CUSTOMERS) {
          const known = [...source.answers.get(customer)].map((answer) => ({ seed, name, answer }));
          expect(known).toContainEqual({ seed, name, answer: await answerOf(target, customer) });
        }
      }
      // An export of the source at rest brings both to its answers, and no older file takes them back.
      const last = await exportLines(source.stack.operator);
      for (const [name, target] of Object.entries({ empty, used, source: source.stack })) {
        const answers = (stack) => Promise.all(CUSTOMERS.map((customer) => answerOf(stack, customer)));
        const expected = await answers(source.stack);
        for (const file of [last, lines, earlier]) {
          await restore(target, file);
          expect({ seed, name, answers: await answers(target) }).toEqual({ seed, name, answers: expected });
        }
      }
    }
    expect(restored).toBeGreaterThan(SEEDS / 2);
  },
  SEEDS * 1000,
);
