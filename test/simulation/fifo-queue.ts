import type { Actor, Scheduler } from './scheduler';

const VISIBILITY = 180_000;
const MAX_RECEIVES = 5;

/** An SQS FIFO queue with its event source mapping, which may be far behind and may deliver twice. */
export class FifoQueue {
  /** Once a ring has been dropped, rings no longer arrive in the order that they were due. */
  dropped = false;
  private groups = new Map<string, { messages; busy: boolean }>();

  constructor(
    private readonly scheduler: Scheduler,
    private readonly options: { backlog: number; overlaps: boolean },
    private readonly consume: (actor: Actor, ring) => Promise<void>,
  ) {}

  send({ eventId, resourceId }) {
    const group = this.groups.get(resourceId) ?? { messages: [], busy: false };
    this.groups.set(resourceId, group);
    group.messages.push({ eventId, sentAt: this.scheduler.now, receives: 0 });
    this.poll(group);
  }

  /** What a killed `gvhook dev` does to its queue. */
  purge() {
    for (const group of this.groups.values()) group.messages = [];
  }

  depth() {
    return [...this.groups.values()].reduce((sum, { messages }) => sum + messages.length, 0);
  }

  private poll(group) {
    const { scheduler, options } = this;
    if (group.busy || group.messages.length === 0) return;
    group.busy = true;
    const behind = scheduler.faultRate > 0 && scheduler.dice.chance(0.4) ? scheduler.dice.below(options.backlog) : 0;
    scheduler.at(scheduler.now + behind, () => this.deliver(group));
  }

  private deliver(group) {
    const { scheduler } = this;
    const [message] = group.messages;
    const release = (deleted: boolean) => {
      if (deleted && group.messages[0] === message) group.messages.shift();
      group.busy = false;
      this.poll(group);
    };
    if (!message || ++message.receives > MAX_RECEIVES) {
      this.dropped ||= Boolean(message);
      return release(true);
    }
    const ring = { eventId: message.eventId, sentAt: message.sentAt, redelivered: message.receives > 1 };
    const twice = scheduler.faultRate > 0 && scheduler.dice.chance(0.1);
    const copies = twice && this.options.overlaps ? 2 : 1;
    const results: boolean[] = [];
    for (let copy = 0; copy < copies; copy++) {
      scheduler.spawn(
        (actor) => this.consume(actor, ring),
        (ok) => {
          if (results.push(ok) < copies) return;
          if (results.includes(true)) release(!twice || copies > 1);
          else scheduler.at(scheduler.now + VISIBILITY, () => release(false));
        },
      );
    }
  }
}
