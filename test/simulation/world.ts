// The real receiver, processor, sweeper and operator code, on tables and a queue that fail at any call.
import { eraseEvent, eraseStream } from '../../core/operations/erase';
import { importSubscription } from '../../core/operations/import';
import { ROW_ACTIONS } from '../../core/operations/rerun';
import { credentialKey } from '../../core/protocol/credentials';
import { ACCESS_CHANGED, ACTIVATED } from '../../core/protocol/events';
import { DEMO_CREDENTIALS, subscriptionEvent } from '../../core/protocol/example';
import { sign } from '../../core/protocol/signature';
import { ChangeWindow } from '../../core/store/change-window';
import { INBOX_LAYOUT, Inbox } from '../../core/store/inbox';
import { subscriptionStream } from '../../core/store/inbox-row';
import { MemoryTable } from '../../core/store/memory-table';
import { NONCES_LAYOUT, Nonces } from '../../core/store/nonces';
import { isHead, SUBSCRIPTIONS_LAYOUT, Subscriptions } from '../../core/store/subscriptions';
import { drain } from '../../core/stream/drain';
import { sweep } from '../../core/stream/sweep';
import { Keyring } from '../../lambda/receiver/keyring';
import { receive } from '../../lambda/receiver/receive';
import { FifoQueue } from './fifo-queue';
import { INDEX_LAG, Ledger } from './ledger';
import { type Actor, Dice, Scheduler } from './scheduler';

const MINUTE = 60_000;
const CHANGED = 'oem.subscription.changed.v1';
const SIGNING_KEY = credentialKey('signing-secret', DEMO_CREDENTIALS['signing-secret']);
const SCOPE = {
  applicationId: 'app_demo_saas',
  environment: 'sandbox',
  productCodes: ['relaydesk'],
  organizationIds: 'any',
  encrypted: false,
  rotationWindow: 60 * MINUTE,
};

class World {
  readonly dice: Dice;
  readonly scheduler: Scheduler;
  readonly ledger = new Ledger(this);
  readonly queue: FifoQueue;
  readonly settings;
  readonly reconciles: boolean;
  readonly answers: 'never' | 'latest' | 'any';
  readonly overlaps: boolean;
  private readonly tables = {
    nonces: new MemoryTable(NONCES_LAYOUT),
    inbox: new MemoryTable(INBOX_LAYOUT),
    subscriptions: new MemoryTable(SUBSCRIPTIONS_LAYOUT),
  };
  /** Each version of each inbox row, with when the index shows it. */
  private readonly index = new Map();
  /** How each event's handler misbehaves, and how many more times. */
  private readonly trouble = new Map();
  private readonly latest = new Map<string, number>();
  private readonly now = () => this.scheduler.now;

  constructor(seed: number) {
    const dice = new Dice(seed);
    this.dice = dice;
    this.scheduler = new Scheduler(dice);
    this.scheduler.faultRate = dice.pick([0.005, 0.03, 0.1]);
    this.reconciles = dice.chance(0.4);
    this.answers = dice.pick(['never', 'latest', 'any']);
    this.overlaps = dice.chance(0.25);
    this.settings = {
      gapWindow: 5 * MINUTE,
      onGap: dice.pick(['hold', 'apply']),
      retryFor: dice.pick([3, 12]) * MINUTE,
      retention: dice.pick([undefined, 4 * MINUTE]),
    };
    const options = { backlog: dice.pick([50, 10_000, 12 * MINUTE]), overlaps: this.overlaps };
    this.queue = new FifoQueue(this.scheduler, options, (actor, ring) => this.process(actor, ring));
  }

  async run() {
    const { scheduler, dice, ledger } = this;
    const start = scheduler.now;
    const spread = dice.pick([300, 20_000, 4 * MINUTE, 10 * MINUTE]);
    const sometime = () => start + dice.below(spread);
    for (const event of this.plannedEvents()) {
      const kind = dice.pick(['throw', 'kill']);
      if (dice.chance(0.12)) this.trouble.set(event.event_id, { kind, left: dice.pick([1, 2, Infinity]) });
      for (let copies = dice.pick([1, 1, 2]); copies > 0; copies--) scheduler.at(sometime(), () => this.send(event));
    }
    for (let acts = dice.pick([0, 0, 2, 4]); acts > 0; acts--) {
      scheduler.at(sometime() + dice.pick([0, 0, 7 * MINUTE]), () => scheduler.spawn((actor) => this.operate(actor)));
    }
    if (dice.chance(0.3)) scheduler.at(sometime(), () => this.queue.purge());
    this.sweepAt(start + dice.below(MINUTE));

    const onQuiet = () => ledger.checkNothingStalls();
    await scheduler.runUntil(start + spread + 20 * MINUTE, onQuiet);
    scheduler.faultRate = 0;
    // Each event that never succeeds takes its own retryFor to fail, and overlaps rely on the hourly safety net.
    const unsettled = () =>
      this.queue.depth() > 0 || [...ledger.rows.values()].some(({ state }) => state === 'pending');
    let rounds = 0;
    do await scheduler.runUntil(scheduler.now + (this.overlaps || ledger.operated.size ? 70 : 20) * MINUTE, onQuiet);
    while ((unsettled() || this.movedLately()) && ++rounds < 30);
    ledger.checkNothingIsStranded(this.tables.subscriptions.rows().filter((row) => !isHead(row)));
    return ledger;
  }

  private movedLately() {
    return [...this.ledger.rows.values()].some(({ history }) => history.at(-1).at > this.scheduler.now - 10 * MINUTE);
  }

  private plannedEvents() {
    const { dice } = this;
    return ['a', 'b'].slice(dice.below(2)).flatMap((id) => {
      const [first, startType] = dice.pick([
        [1, CHANGED],
        [2, ACTIVATED],
        [4, CHANGED],
      ]);
      const versions = Array.from({ length: 2 + dice.below(5) }, (_, at) => first + at);
      this.latest.set(id, versions.at(-1));
      const event = (event_id, version, event_type) =>
        subscriptionEvent({ id, version, event_id, event_type, data: { marker: event_id, subject_id: 'member' } });
      return versions.flatMap((version) => [
        ...(dice.chance(0.12) ? [] : [event(`${id}${version}`, version, version === first ? startType : CHANGED)]),
        ...(dice.chance(0.15) ? [event(`${id}${version}twin`, version, dice.pick([CHANGED, CHANGED, ACTIVATED]))] : []),
        ...(dice.chance(0.1) ? [event(`${id}${version}member`, version, ACCESS_CHANGED)] : []),
      ]);
    });
  }

  private stores(actor: Actor) {
    const faulty = (table, onWrite = (_) => {}) => ({
      get: (key) => actor.call(() => table.get(key)),
      delete: (key) => actor.call(() => table.delete(key)),
      replace: (previous, row) =>
        actor.call(async () => {
          const stored = await table.replace(previous, row);
          if (stored) onWrite(stored);
          return stored;
        }),
      query: async (partition, options) =>
        options?.index
          ? this.readIndex(partition, options.index.upTo)
          : actor.call(() => table.query(partition, options)),
    });
    const rowWritten = (row) => {
      this.ledger.rowWritten(row);
      const shownAt = this.now() + this.dice.below(INDEX_LAG);
      this.index.set(row.eventId, [{ row, shownAt }, ...(this.index.get(row.eventId) ?? [])]);
    };
    const ring = (row) => actor.call(() => this.queue.send(row));
    return {
      nonces: new Nonces(faulty(this.tables.nonces)),
      changeWindow: new ChangeWindow(faulty(this.tables.nonces)),
      inbox: new Inbox(faulty(this.tables.inbox, rowWritten)),
      subscriptions: new Subscriptions(
        faulty(this.tables.subscriptions, (row) => isHead(row) && this.ledger.headWritten(row)),
      ),
      doorbell: {
        ring,
        ringAll: async (rows) => {
          for (const row of rows) await ring(row);
        },
        depth: () => actor.call(() => this.queue.depth()),
      },
      now: this.now,
      report: () => {},
    };
  }

  private readIndex(shard: string | undefined, upTo: number) {
    const rows = [];
    for (const versions of this.index.values()) {
      const row = versions.find(({ shownAt }) => shownAt <= this.now())?.row;
      if (row?.dueAt <= upTo && (shard ? row.dueShard === shard : row.state !== 'failed')) rows.push(row);
    }
    return rows;
  }

  private sweepAt(time: number) {
    this.scheduler.at(time, () => {
      this.sweepAt(time + MINUTE);
      if (this.readIndex(undefined, time).length === 0) return;
      this.scheduler.spawn((actor) => sweep({ ...this.stores(actor), expires: this.settings.retention !== undefined }));
    });
  }

  /** Retries as GoodVision does, up to eight attempts. */
  private send(event, attempt = 1) {
    const body = Buffer.from(JSON.stringify({ ...event, verification_token: DEMO_CREDENTIALS['verification-token'] }));
    const signed = { timestamp: String(Math.floor(this.now() / 1000)), nonce: `${this.ledger.tick()}` };
    const headers = {
      'x-gv-delivery-id': 'delivery',
      'x-gv-event-id': event.event_id,
      'x-gv-event-type': event.event_type,
      'x-gv-request-timestamp': signed.timestamp,
      'x-gv-request-nonce': signed.nonce,
      'x-gv-signature': sign(SIGNING_KEY, signed, body),
    };
    this.scheduler.spawn(
      (actor) => {
        const stores = this.stores(actor);
        const readSecret = async (name) => ({ value: DEMO_CREDENTIALS[name], createdAt: 0 });
        const keyring = new Keyring({ ...stores, settings: SCOPE, readSecret });
        return receive(
          { ...stores, settings: SCOPE, schemas: new Map(), keyring },
          { headers, body, arrivedAt: 0 },
          {},
        );
      },
      (ok) => {
        if (ok) this.ledger.acknowledged.add(event.event_id);
        else if (attempt < 8) this.scheduler.at(this.now() + 1000 * attempt, () => this.send(event, attempt + 1));
      },
    );
  }

  private process(actor: Actor, ring) {
    const { ledger, dice, scheduler } = this;
    const invokedAt = ledger.tick();
    const handler = (kind) => async (_, context) => {
      ledger.handlerCalled(kind, context, invokedAt);
      await scheduler.turn();
      const trouble = kind === 'on' && this.trouble.get(context.eventId);
      if (trouble && trouble.left-- > 0) {
        if (trouble.kind === 'kill') await actor.die();
        throw new Error('the handler failed');
      }
      ledger.handlerReturned(kind, context);
    };
    const reconcile = async ({ subscriptionId: id }) => {
      const unreliable = this.answers === 'any' && scheduler.faultRate > 0;
      if (unreliable && dice.chance(0.2)) await (dice.chance(0.5) ? actor.die() : Promise.reject(new Error('down')));
      const version = unreliable ? dice.below(12) : this.latest.get(id) + 1;
      return this.answers === 'never' ? undefined : subscriptionEvent({ id, version }).data;
    };
    const on = { [ACTIVATED]: handler('on'), [CHANGED]: handler('on'), [ACCESS_CHANGED]: handler('on') };
    const handlers = { onChange: handler('onChange'), on, reconcile: this.reconciles ? reconcile : undefined };
    const hasTime = () => !dice.chance(scheduler.faultRate);
    return drain({ ...this.stores(actor), settings: this.settings, handlers }, ring, hasTime);
  }

  private async operate(actor: Actor) {
    const { dice, ledger } = this;
    const stores = { ...this.stores(actor), by: 'operator' };
    const row = dice.pick([...ledger.rows.values()]);
    if (!row) return;
    const stream = subscriptionStream(row.resourceId);
    ledger.operated.add(stream).add(row.stream);
    const command = dice.pick(['replay', 'release', 'import', 'import', 'erase']);
    if (command === 'import') {
      const value = subscriptionEvent({ id: row.resourceId, version: dice.below(12) }).data;
      await importSubscription(stores, { value, text: JSON.stringify(value) });
    } else if (command === 'erase') {
      const eventIds = [...ledger.rows.values()].filter((each) => each.stream === stream).map(({ eventId }) => eventId);
      for (const eventId of eventIds) await eraseEvent(stores, eventId);
      await eraseStream(stores, stream);
      ledger.erased.set(stream, new Set(eventIds));
    } else {
      const { objection, apply } = ROW_ACTIONS[command];
      const edit = (found) => (objection(found) ? undefined : apply(found, 'operator', this.now()));
      if (await stores.inbox.change(row.eventId, edit)) await stores.doorbell.ring(row);
    }
  }
}

export function simulate(seed: number) {
  return new World(seed).run();
}
