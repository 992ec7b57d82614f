import { type Doorbell, groupOf } from '../../core/store/queue';
import type { Actor } from './actor';
import { MINUTE, SECOND } from './scheduler';
import type { World } from './world';

export const PROCESSOR_TIMEOUT = 30 * SECOND;
const VISIBILITY = PROCESSOR_TIMEOUT + 10 * SECOND;
const MAX_RECEIVES = 5;
const LAMBDA_CUTS_A_CHAIN_AT = 16;

/** Both queues, with their event source mappings. They may be far behind, lose a message, or deliver one twice. */
export class Queues {
  /** Each message of the retry queue is a group of its own. */
  private readonly groups = new Map<string | object, { key; isFifo: boolean; messages; busy: boolean }>();
  private readonly backlog: number;
  private readonly lossRate: number;
  private readonly doubleRate: number;

  constructor(
    private readonly world: World,
    private readonly consume: (actor: Actor, ring) => Promise<void>,
  ) {
    this.backlog = world.dice.pick([50, 50, 10 * SECOND, 8 * MINUTE]);
    this.lossRate = world.dice.pick([0, 0.05, 0.4]);
    this.doubleRate = world.dice.pick([0, 0.1, 0.5]);
  }

  doorbellFor(actor: Actor, isFifo: boolean): Doorbell {
    return {
      ring: (row, options) => actor.call('queue', () => this.send(isFifo, row, options)),
      ringAll: async (rows) => {
        for (const row of rows) await actor.call('queue', () => this.send(isFifo, row));
      },
      depth: () => actor.call('queue', () => this.depth((group) => group.isFifo === isFifo && group.isWaiting)),
    };
  }

  /** What a killed `gvhook dev` does to its queues. */
  purge() {
    for (const group of this.groups.values()) group.messages = [];
  }

  depth(isCounted = (_group) => true) {
    return [...this.groups.values()].filter(isCounted).reduce((sum, { messages }) => sum + messages.length, 0);
  }

  private send(isFifo: boolean, row, { delay = 0, hops = 0 } = {}) {
    const { scheduler, faults } = this.world;
    const { eventId, stream, resourceId } = row;
    scheduler.check(hops < LAMBDA_CUTS_A_CHAIN_AT, 'Lambda would cut the chain', eventId);
    scheduler.check(!isFifo || delay === 0, 'the FIFO queue has no delays', eventId);
    if (faults.chance(this.lossRate)) return;
    const key = isFifo ? groupOf(row, 2) : {};
    const group = this.groups.get(key) ?? { key, isFifo, messages: [], busy: false };
    this.groups.set(key, group);
    group.messages.push({ eventId, hint: stream && { stream, resourceId }, hops, receives: 0 });
    scheduler.after(Math.ceil(delay / SECOND) * SECOND, () => this.poll(group));
  }

  private poll(group) {
    const { scheduler, faults, dice } = this.world;
    if (group.busy) return;
    if (group.messages.length === 0) return void (group.isFifo || this.groups.delete(group.key));
    group.busy = true;
    group.isWaiting = true;
    scheduler.after(faults.chance(0.3) ? dice.below(this.backlog) : 0, () => this.deliver(group));
  }

  private deliver(group) {
    const { scheduler, faults, dice } = this.world;
    const [message] = group.messages;
    group.isWaiting = false;
    const settle = (deleted: boolean) => {
      if (deleted && group.messages[0] === message) group.messages.shift();
      group.busy = false;
      this.poll(group);
    };
    const isDeadLetter = message && ++message.receives > MAX_RECEIVES;
    if (isDeadLetter && group.isFifo) this.world.count('dead letters');
    if (!message || isDeadLetter) return settle(true);

    const visibleAt = scheduler.now + VISIBILITY;
    const onEnd = (ending) => (ending === 'returned' ? settle(true) : scheduler.at(visibleAt, () => settle(false)));
    if (faults.isDown('processor')) return onEnd('threw');
    const invoke = (ended?) => {
      const actor = this.world.actor(`processor ${message.eventId}`, PROCESSOR_TIMEOUT);
      this.world.commands.noticeInvocation(actor);
      const checkEnding = this.world.pauses.beginInvocation(actor);
      actor.start(
        () => this.consume(actor, message),
        (ending) => {
          checkEnding();
          ended?.(ending);
        },
      );
    };
    invoke(onEnd);
    // The copy holds up nothing, so it may also overlap the group's later messages.
    if (faults.chance(this.doubleRate)) scheduler.after(dice.below(dice.pick([1, 200, 20 * SECOND])), () => invoke());
  }
}
