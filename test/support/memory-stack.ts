// The real drain, sweep and operations on tables in memory, with a clock that the test moves, a queue whose rings can
// be dropped, and store calls that can be failed or paused.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { checkStores } from '../../core/health/stores';
import { carryOutErase, planErase } from '../../core/operations/erase';
import { withoutObjection } from '../../core/operations/event-action';
import { carryOutImport, planImport } from '../../core/operations/import';
import { carryOutPause, carryOutResume } from '../../core/operations/pause';
import { carryOutReconcile, planReconcile } from '../../core/operations/reconcile';
import { carryOutResync, planResync } from '../../core/operations/resync';
import { Refusal } from '../../core/protocol/refusal';
import { PROCESSOR_DEFAULTS } from '../../core/settings';
import { isFinished, subscriptionStream } from '../../core/store/inbox-row';
import { MemoryTable } from '../../core/store/memory-table';
import { quarantineRow } from '../../core/store/quarantine';
import { openStores } from '../../core/store/stores';
import { drain } from '../../core/stream/drain';
import { received } from '../../core/stream/transitions';
import { sweep } from '../../core/sweeper/sweep';
import { ACTIVATED, CANCELLED, CHANGED, event, MEMBERSHIP } from './platform';

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
/** The processor's time-out. */
export const TIMEOUT = 30_000;
export const OPERATOR = 'an-operator';

const MAX_MESSAGES = 50_000;

/** The event `v<version>` of the subscription `sub`, unless `fields` say otherwise. */
export const v = (version, fields = {}) => event({ id: 'sub', version, event_id: `v${version}`, ...fields });

const json = (value) => ({ value, text: JSON.stringify(value) });

/** Stops whoever awaits `wait()` until the test calls `open()`. `reached` resolves when somebody has come. */
export function gate() {
  let arrive;
  let open;
  const reached = new Promise((resolve) => {
    arrive = resolve;
  });
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  const wait = () => {
    arrive();
    return opened;
  };
  return { reached, open, wait };
}

export class MemoryStack {
  time = Date.UTC(2027, 0, 1);
  /** The processor's settings, in milliseconds. Changing one is a deploy. */
  settings;
  /** The event ids that have been rung for and not yet handled. Empty it to lose them. */
  queue = [];
  /** The rings that have a delay, each `{ eventId, at }`. `wait` serves them, and `pass` leaves them to the sweeper. */
  delayed = [];
  /** The `MemoryTable`s, by name. */
  tables = {};
  /** What the functions have logged, each line with its metrics. */
  logs = [];
  /** Each call of the default handlers: `{ handler, version, value, context, returned }`. */
  calls = [];
  /** Runs inside each call of the default handlers, which then throw or wait if it does. */
  inHandler = (_call) => undefined;
  /** Runs before each store call, `{ actor, table, method, args }`, which then fails or waits if it does. */
  beforeStoreCall = (_call) => undefined;
  /** How many rows the stores have returned. */
  rowsRead = 0;
  handlers;
  receiver;
  processor;
  sweeper;
  operator;
  private draining = 0;

  /** `handlers` are added to the default ones: an `onChange`, and a reaction to each type in platform.ts. */
  constructor(settings = {}, handlers = {}) {
    this.settings = { ...PROCESSOR_DEFAULTS, ...settings };
    const record = (handler) => async (value, context) => {
      const call = { handler, version: value.resource_version, value, context, returned: false };
      this.calls.push(call);
      await this.inHandler(call);
      call.returned = true;
    };
    const on = Object.fromEntries([ACTIVATED, CHANGED, CANCELLED, MEMBERSHIP].map((type) => [type, record('on')]));
    this.handlers = { onChange: record('onChange'), on, ...handlers };
    for (const actor of ['receiver', 'processor', 'sweeper', 'operator']) this[actor] = this.partsFor(actor);
  }

  /** Stores and rings as the receiver does before its 204. With `rings: false` the ring is lost. */
  async store(sample, { rings = true } = {}) {
    const { row } = await this.receiver.inbox.admit(received(json(sample), 'delivery', this.time++));
    if (isFinished(row)) return;
    await this.receiver.entries.add(row);
    if (rings && row.state === 'pending') this.queue.push(row.eventId);
  }

  /** Stores each in turn, and empties the queue after each. */
  async deliver(...samples) {
    for (const sample of samples) {
      await this.store(sample);
      await this.work();
    }
  }

  /** Keeps an event as the receiver keeps one that is out of scope. */
  async quarantine(sample) {
    const headers = { eventId: sample.event_id, eventType: sample.event_type, deliveryId: 'delivery' };
    const refusal = new Refusal('out_of_scope', 'data.product_code', 'does not match the productCodes prop');
    const { quarantine, entries } = this.receiver;
    const row = quarantineRow(json(sample), headers, this.time++, refusal);
    await entries.addQuarantined(row);
    await quarantine.add(row);
  }

  /** One invocation of the processor. */
  async handle(eventId, timeout = TIMEOUT) {
    this.draining++;
    try {
      await drain(this.processor, { eventId }, this.time + timeout);
    } finally {
      this.draining--;
    }
  }

  /** Handles messages, one at a time, until the queue is empty. One whose invocation throws is lost. */
  async work() {
    for (let handled = 0; this.queue.length > 0; handled++) {
      if (handled === MAX_MESSAGES) throw new Error('The queue never empties.');
      await this.handle(this.queue.shift());
    }
  }

  sweep() {
    return sweep(this.sweeper);
  }

  /** Lets time pass, with a sweep and the work that it rings for after each `step`. */
  async pass(duration, step = MINUTE) {
    for (const end = this.time + duration; this.time < end; ) {
      this.time = Math.min(this.time + step, end);
      await this.sweep();
      await this.work();
    }
  }

  /** Lets time pass with no sweep. */
  async wait(duration) {
    const end = this.time + duration;
    for (;;) {
      this.delayed.sort((a, b) => a.at - b.at);
      if (!(this.delayed[0]?.at <= end)) break;
      const { eventId, at } = this.delayed.shift();
      this.time = Math.max(this.time, at);
      await this.handle(eventId);
      await this.work();
    }
    this.time = Math.max(this.time, end);
  }

  /** Fails the next `times` store calls that `matches` picks. */
  fail(matches, times = 1) {
    let left = times;
    this.beforeStoreCall = (call) => {
      if (matches(call) && left-- > 0) throw new Error('the store is down');
    };
  }

  /** Stops the next store call that `matches` picks, before it takes effect, at the gate that is returned. */
  pause(matches) {
    const paused = gate();
    let left = 1;
    this.beforeStoreCall = (call) => matches(call) && left-- > 0 && paused.wait();
    return paused;
  }

  /** Plans replay, release, skip or readmit for ids or a filter, carries it out, and empties the queue. */
  async act(action, selection) {
    const ids = Array.isArray(selection) ? { ids: selection } : { ids: [], ...selection };
    const plan = await action.plan(this.operator, ids);
    const done = await action.carryOut(this.operator, withoutObjection(plan.choices), OPERATOR);
    await this.work();
    const refused = [...plan.choices, ...done].filter(({ objection }) => objection);
    return { notes: plan.notes, refused: Object.fromEntries(refused.map((each) => [each.eventId, each.objection])) };
  }

  /** Imports the events' summaries, empties the queue, and returns the plan. */
  async import(samples, { replace = false } = {}) {
    const request = { summaries: samples.map(({ data }) => json(data)), replace };
    const plan = await planImport(this.operator, request);
    await carryOutImport(this.operator, request, OPERATOR);
    await this.work();
    return plan;
  }

  async erase(organizationId = 'org_customer_demo') {
    await carryOutErase(this.operator, await planErase(this.operator, organizationId), OPERATOR);
  }

  pauseHandlers(alarmAfter = HOUR) {
    return carryOutPause(this.operator, alarmAfter, OPERATOR);
  }

  /** Ends a pause, and empties the queue. */
  async resumeHandlers() {
    await carryOutResume(this.operator);
    await this.work();
  }

  resync(selection = { all: true }) {
    return this.request(planResync, carryOutResync, selection);
  }

  reconcile(selection = { all: true }) {
    return this.request(planReconcile, carryOutReconcile, selection);
  }

  /** One of `doctor`'s checks of the tables. */
  async doctor(name) {
    const checks = await checkStores({ ...this.operator, deadLetters: { depth: async () => 0 }, target: '--local' });
    return checks.find((check) => check.name === name);
  }

  row(eventId) {
    return this.tables.inbox.rows().find((row) => row.eventId === eventId);
  }

  head(subscriptionId = 'sub') {
    const stream = subscriptionStream(subscriptionId);
    return this.tables.subscriptions.rows().find((row) => row.stream === stream && row.position === '#');
  }

  states() {
    return Object.fromEntries(this.tables.inbox.rows().map(({ eventId, state }) => [eventId, state]));
  }

  /** The versions for which the default `onChange` has returned, in order. */
  changed() {
    return this.calls.filter((call) => call.handler === 'onChange' && call.returned).map(({ version }) => version);
  }

  /** The ids of the events for which a default reaction has returned, in order. */
  reacted() {
    return this.calls.filter((call) => call.handler === 'on' && call.returned).map(({ context }) => context.eventId);
  }

  /** The sum of all that was reported. */
  metric(name) {
    return this.logs.reduce((sum, line) => sum + (line[name] ?? 0), 0);
  }

  /** The processor works whenever the operator waits for it. */
  private async request(plan, carryOut, selection) {
    const sleep = (milliseconds) => this.operator.sleep(milliseconds).then(() => this.work());
    const { chosen, refused } = await plan(this.operator, { ids: [], ...selection });
    return { ...(await carryOut({ ...this.operator, sleep }, chosen, OPERATOR)), refused };
  }

  private partsFor(actor) {
    const ring = async ({ eventId }, { delay = 0 } = {}) => {
      if (delay > 0) this.delayed.push({ eventId, at: this.time + delay });
      else this.queue.push(eventId);
    };
    const ringAll = async (rows) => void this.queue.push(...rows.map(({ eventId }) => eventId));
    return {
      ...openStores((name, layout) => this.watched(actor, name, layout)),
      settings: this.settings,
      handlers: this.handlers,
      doorbell: { ring, ringAll, depth: async () => this.queue.length },
      retries: { ring, ringAll, depth: async () => 0 },
      report: (message, fields, metrics) => this.logs.push({ message, ...fields, ...metrics }),
      progress: (_label, _total, work) => work(() => {}),
      now: () => this.time,
      sleep: async (milliseconds) => {
        await nextTurn();
        // An operator who waits for a handler that the test has paused must not run out its lease.
        if (actor !== 'operator' || this.draining === 0) this.time += milliseconds;
      },
    };
  }

  private watched(actor, table, layout) {
    this.tables[table] ??= new MemoryTable(layout);
    const watch =
      (method) =>
      async (...args) => {
        await this.beforeStoreCall({ actor, table, method, args });
        const result = await this.tables[table][method](...args);
        if (result && method !== 'replace') this.rowsRead += (result.rows ?? result).length ?? 1;
        return result;
      };
    const methods = ['get', 'getMany', 'replace', 'delete', 'query', 'scan'];
    return Object.fromEntries(methods.map((method) => [method, watch(method)]));
  }
}
