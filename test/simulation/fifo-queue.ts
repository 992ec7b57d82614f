import type { Doorbell } from '../../core/store/queue';
import type { Actor } from './actor';
import { MINUTE, SECOND } from './scheduler';
import type { World } from './world';

export const PROCESSOR_TIMEOUT = 30 * SECOND;
const VISIBILITY = 6 * PROCESSOR_TIMEOUT;
const MAX_RECEIVES = 5;
const DEDUPLICATION = 5 * MINUTE;

/** An SQS FIFO queue with its event source mapping. It may be far behind, lose a message, or deliver one twice. */
export class FifoQueue {
  private readonly groups = new Map<string, { messages; busy: boolean }>();
  private readonly sentAt = new Map<string, number>();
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

  doorbellFor(actor: Actor): Doorbell {
    return {
      ring: (row, hint) => actor.call('queue', () => this.send(row, undefined, hint)),
      ringAll: async (rows, occasion) => {
        for (const row of rows) await actor.call('queue', () => this.send(row, occasion?.(row)));
      },
      depth: () => actor.call('queue', () => this.depth()),
    };
  }

  /** What a killed `gvhook dev` does to its queue. */
  purge() {
    for (const group of this.groups.values()) group.messages = [];
  }

  depth() {
    return [...this.groups.values()].reduce((sum, { messages }) => sum + messages.length, 0);
  }

  private send({ eventId, resourceId }, occasion?: string, hint?) {
    const { scheduler, faults } = this.world;
    if (occasion) {
      const id = `${occasion} ${eventId}`;
      if (scheduler.now < this.sentAt.get(id) + DEDUPLICATION) return;
      this.sentAt.set(id, scheduler.now);
    }
    if (faults.chance(this.lossRate)) return;
    const group = this.groups.get(resourceId) ?? { messages: [], busy: false };
    this.groups.set(resourceId, group);
    group.messages.push({ eventId, hint, receives: 0 });
    this.poll(group);
  }

  private poll(group) {
    const { scheduler, faults, dice } = this.world;
    if (group.busy || group.messages.length === 0) return;
    group.busy = true;
    scheduler.after(faults.chance(0.3) ? dice.below(this.backlog) : 0, () => this.deliver(group));
  }

  private deliver(group) {
    const { scheduler, faults, dice } = this.world;
    const [message] = group.messages;
    const settle = (deleted: boolean) => {
      if (deleted && group.messages[0] === message) group.messages.shift();
      group.busy = false;
      this.poll(group);
    };
    const isDeadLetter = message && ++message.receives > MAX_RECEIVES;
    if (isDeadLetter) this.world.count('dead letters');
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
