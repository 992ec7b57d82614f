// Asks the client's questions at random moments. The right answer comes from a copy of the tables, on which the real
// processor runs to its end with handlers that succeed.
import { ACTIVATED } from '../../core/protocol/events';
import { customerAccess, subscriptionAccess } from '../../core/queries/access';
import { isEvent, isUnfinished, RECONCILED, subscriptionStream } from '../../core/store/inbox-row';
import { MemoryTable } from '../../core/store/memory-table';
import { openStreamStores } from '../../core/store/stores';
import { drain } from '../../core/stream/drain';
import { INDEX_LAG } from './faulty-table';
import { HOUR } from './scheduler';
import { customerOf } from './sender';
import type { World } from './world';

/** The promise is for streams with no gap. Whether an activation passes one depends on which event has run first. */
const AT_A_GAP = {};

export class Questions {
  /** By subscription: when an event that starts it was first acknowledged. */
  private readonly startedAt = new Map<string, number>();
  private operatorWrites = 0;

  constructor(private readonly world: World) {}

  acknowledged({ resource_id: id, event_id, event_type, resource_version }) {
    const { event, organizationId, state } = this.world.ledger.rows.get(event_id);
    const isStart = event_type === ACTIVATED || (resource_version === 1 && event_type.includes('subscription'));
    if (isStart && event && state === 'pending' && organizationId === customerOf(id) && !this.startedAt.has(id))
      this.startedAt.set(id, this.world.scheduler.now);
  }

  written(actor) {
    if (!/^(receiver|processor|sweeper)/.test(actor.name)) this.operatorWrites++;
  }

  askAfter(delay: number) {
    const { world } = this;
    const id = world.dice.pick([...world.sender.latest.keys()]);
    world.expect(delay, () => world.actor('client').start((actor) => this.ask(actor, id)));
  }

  private async ask(actor, id: string) {
    const { world, operatorWrites } = this;
    const reader = { ...world.accessFor(actor), policy: async () => world.settings };
    const asksByCustomer = this.startedAt.get(id) + INDEX_LAG < world.scheduler.now;
    const first = await this.endOf(id);
    const answer = asksByCustomer
      ? (await customerAccess(reader, customerOf(id))).subscriptions.find((each) => each.subscription.id === id)
      : await subscriptionAccess(reader, id);
    if (operatorWrites !== this.operatorWrites) return;
    const last = await this.endOf(id);

    if (first === AT_A_GAP || last === AT_A_GAP) return;
    const got = answer?.subscription;
    const detail = [first, got, last].map((state) => state?.marker).join(' / ');
    if (first?.marker === last?.marker) {
      const wanted = asksByCustomer && first?.organization_id !== customerOf(id) ? undefined : first;
      world.scheduler.check(got?.marker === wanted?.marker, "the client's answer is not the state to come", detail);
    } else if (got || !asksByCustomer) {
      // An event came while it was asked. A low one may also have opened a gap.
      const [from, version, to] = [first, got, last].map((state) => state?.resource_version ?? -1);
      world.scheduler.check(
        Math.min(from, to) <= version && version <= Math.max(from, to),
        "the client's answer is no state to come",
        detail,
      );
    }
    world.count(answer?.handled === false ? 'answers ahead of the handlers' : 'answers');
  }

  /** The subscription's summary once all that has an entry has run, if no gap is passed for its age. */
  private async endOf(id: string) {
    const { tables, scheduler } = this.world;
    const stream = subscriptionStream(id);
    const shared = tables.subscriptions.rows().filter((row) => [stream, `entries#${id}`].includes(row.stream));
    const entered = new Set(shared.filter(({ digest }) => !digest).map(({ eventId }) => eventId));
    const events = tables.inbox.rows().filter((row) => row.stream === stream && entered.has(row.eventId));
    const rows = { subscriptions: shared, inbox: events.map((row) => (row.retry ? retried(row) : row)) };
    const stores = openStreamStores((name, layout) => {
      const table = new MemoryTable(layout);
      for (const row of rows[name]) table.replace(undefined, row);
      return table;
    });
    const processor = {
      ...stores,
      settings: { gapWindow: Infinity, onGap: 'hold', retryFor: HOUR },
      handlers: {},
      doorbell: { ring: async () => {} },
      retries: { ring: async () => {} },
      report: () => {},
      now: () => scheduler.now + HOUR,
    };
    // A second ring, since the first may only count a death.
    const work = events.filter((row) => isUnfinished(row) && (isEvent(row) || row.eventType === RECONCILED));
    for (const { eventId } of [...work, ...work]) await drain(processor, { eventId }, Infinity);
    const left = await stores.inbox.getMany(entered);
    if (left.some((row) => isUnfinished(row) && row.eventType === ACTIVATED)) return AT_A_GAP;
    const { summary } = await stores.subscriptions.head(stream);
    return summary && JSON.parse(summary);
  }
}

const retried = (row) => ({ ...row, state: 'pending', retry: undefined });
