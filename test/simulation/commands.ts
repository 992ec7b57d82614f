// When an operator runs which operation. One that is killed, or meets an error, is run again.
import { UserError } from '../../core/errors';
import type { Actor } from './actor';
import { OPERATIONS } from './operations';
import { MINUTE, SECOND } from './scheduler';
import type { World } from './world';

const NAMES = Object.keys(OPERATIONS).filter((name) => name !== 'resume');

export class Commands {
  /** How many more times the operator answers an event that is stuck. */
  private responses: number;

  constructor(private readonly world: World) {
    this.responses = world.dice.pick([0, 2, 6]);
  }

  /** Commands come together, so that they meet each other, and about when events arrive or a gap is up. */
  plan(spread: number) {
    const { dice, settings } = this.world;
    const from = dice.pick([0, 0, spread, settings.gapWindow]);
    const within = dice.pick([spread, spread, MINUTE]);
    for (let left = dice.pick([0, 1, 3, 7]); left > 0; left--)
      this.runAfter(from + dice.below(within), dice.pick(NAMES));
    // Any other resume follows a pause that has returned.
    if (dice.chance(0.1)) this.runAfter(from + dice.below(within), 'resume');
  }

  /** Hears each write to the inbox. */
  notice(row, before) {
    const { dice, faults } = this.world;
    const hasFailed = row.retry?.tries > (before?.retry?.tries ?? 0);
    const isStuck =
      hasFailed || (row.state === 'held' && (before?.state !== 'held' || row.overdueAt !== before.overdueAt));
    if (!isStuck || !faults.chance(0.35) || this.responses-- <= 0) return;
    const remedies = hasFailed ? ['skip', 'skip', 'skip', 'skip', 'replay', 'pause'] : ['release', 'release', 'pause'];
    const name = dice.pick(dice.chance(0.4) ? NAMES : remedies);
    this.runAfter(dice.below(dice.pick([100, 6 * SECOND, MINUTE])), name);
  }

  /** Now and then a pause meets an invocation, which may be slow on its way to a handler. */
  noticeInvocation(actor: Actor) {
    const { dice, faults } = this.world;
    if (!faults.chance(0.015)) return;
    actor.slowness = dice.pick([0, 2 * SECOND, 2 * SECOND]);
    this.runAfter(2 * actor.slowness + 50, 'pause');
  }

  runAfter(delay: number, name: string) {
    const { world } = this;
    world.expect(delay, () => {
      this.attempt(name, OPERATIONS[name](world, world.dice.pick([...world.sender.latest.keys()])), 1);
    });
  }

  private attempt(name: string, command, number: number) {
    const { world } = this;
    world.actor(name).start(
      (actor) =>
        command({ ...world.accessFor(actor), progress: (_label, _total, work) => work(() => {}) }).catch((error) => {
          if (!(error instanceof UserError)) throw error;
        }),
      (ending) => {
        if (ending === 'returned') return world.count(name);
        const wait = world.dice.below(Math.min(3 ** number * SECOND, world.faults.isAnyDown() ? 30 * MINUTE : MINUTE));
        world.expect(wait, () => this.attempt(name, command, number + 1));
      },
    );
  }
}
