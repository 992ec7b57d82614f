// One run: the real receiver, processor, sweeper and operations, on tables and a queue that fail at any call.
import { INBOX_LAYOUT } from '../../core/store/inbox';
import { CHECK } from '../../core/store/inbox-row';
import { QUARANTINE_LAYOUT } from '../../core/store/quarantine';
import { openStores } from '../../core/store/stores';
import { isHead, SUBSCRIPTIONS_LAYOUT } from '../../core/store/subscriptions';
import { drain } from '../../core/stream/drain';
import { sweep } from '../../core/sweeper/sweep';
import { Actor } from './actor';
import { Alarms } from './alarms';
import { Commands } from './commands';
import { Dice } from './dice';
import { Erasure } from './erasure';
import { Faults } from './faults';
import { FaultyTable } from './faulty-table';
import { Queues } from './fifo-queue';
import { Lapses } from './lapses';
import { Ledger } from './ledger';
import { Pauses } from './pauses';
import { checkNothingIsStranded, checkStreamsAreDue } from './progress';
import { Questions } from './questions';
import { checkReads } from './reads';
import { Requests } from './requests';
import { HOUR, MINUTE, Scheduler, SECOND, START } from './scheduler';
import { Sender } from './sender';
import { checkTruthIsReached } from './truth';
import { Turns } from './turns';
import { UserCode } from './user-code';

const SWEEPER_TIMEOUT = 50 * SECOND;
/** Longer than `gapWindow`, and far shorter than the hourly recheck, which must not be what moves a stream. */
const SETTLING_TIME = 8 * MINUTE;

export class World {
  readonly scheduler = new Scheduler();
  readonly ledger = new Ledger(this);
  readonly erasure = new Erasure(this.scheduler, () => Object.values(this.tables).flatMap((table) => table.rows()));
  readonly pauses = new Pauses(this);
  readonly requests = new Requests(this);
  readonly lapses = new Lapses(this);
  readonly alarms = new Alarms(this);
  readonly turns = new Turns(this);
  readonly questions = new Questions(this);
  readonly sender = new Sender(this);
  readonly published = new Set<string>();
  readonly dice: Dice;
  /** Nothing goes wrong and no operator acts, so no alarm may go off. */
  readonly isCalm: boolean;
  readonly faults: Faults;
  readonly userCode: UserCode;
  readonly queue: Queues;
  readonly commands: Commands;
  readonly settings;
  readonly tables = {
    inbox: this.table(INBOX_LAYOUT, (row, before) => {
      this.ledger.rowWritten(row, before);
      this.alarms.rowWritten(row, before);
      this.turns.rowWritten(row);
      this.commands.notice(row, before);
    }),
    subscriptions: this.table(SUBSCRIPTIONS_LAYOUT, (row, before, actor) => {
      if (isHead(row)) this.ledger.headWritten(row, before, actor);
      if (isHead(row)) this.turns.headWritten(row, before, actor);
      if (row.position === 'pauses') this.pauses.written(row.value);
    }),
    quarantine: this.table(QUARANTINE_LAYOUT, () => {}),
  };
  /** Deliveries and commands that are still to come. */
  private expected = 0;
  private stopSweeps = () => {};

  constructor(
    seed: number,
    /** Hears what happened, so that a test can tell that the runs were not idle. */
    readonly count: (what: string) => void,
    readonly trace?: (actor: Actor, what: string, detail: object) => void,
  ) {
    const dice = new Dice(seed);
    this.dice = dice;
    this.faults = new Faults(this.scheduler, dice);
    this.isCalm = dice.chance(0.08);
    if (this.isCalm) this.faults.end();
    this.commands = new Commands(this);
    this.userCode = new UserCode(this);
    this.queue = new Queues(this, (actor, ring) => this.process(actor, ring));
    this.settings = {
      gapWindow: dice.pick([10 * SECOND, 5 * MINUTE, 5 * MINUTE]),
      onGap: dice.pick(['hold', 'apply']),
      retryFor: dice.chance(0.12) ? 15 * MINUTE : dice.pick([10 * SECOND, 3 * MINUTE]),
      retention: dice.pick([undefined, undefined, 4 * MINUTE]),
      lapseWindow: dice.chance(0.3) ? dice.pick([2 * SECOND, 4 * MINUTE, 4 * MINUTE]) : undefined,
      reconcileEvery: dice.chance(this.userCode.reconciles === 'latest' ? 0.7 : 0.1) ? 4 * MINUTE : undefined,
    };
  }

  /** Rejects with the first broken promise. */
  async run() {
    const { scheduler, faults } = this;
    const onQuiet = () => {
      checkStreamsAreDue(this);
      this.lapses.checkAllAreWatched();
      this.alarms.checkGapsAreDue();
      if (this.isCalm) checkTruthIsReached(this);
    };
    this.sweepAt(START + this.dice.below(MINUTE));
    await scheduler.runUntil(this.isCalm ? this.planCalm() : this.plan(), onQuiet);
    faults.end();
    const giveUpAt = scheduler.now + 8 * HOUR;
    while (!this.isIdle() && scheduler.now < giveUpAt) await scheduler.runUntil(scheduler.now + MINUTE, onQuiet);
    await scheduler.runUntil(scheduler.now + SETTLING_TIME, onQuiet);
    while (!this.isAtRest() && scheduler.now < giveUpAt) await scheduler.runUntil(scheduler.now + MINUTE, onQuiet);
    // The lapse watch never rests, so what it has just asked for gets its time.
    this.stopSweeps();
    await scheduler.runUntil(scheduler.now + MINUTE, onQuiet);
    checkNothingIsStranded(this);
    checkTruthIsReached(this);
    this.lapses.checkAllWereNoticed();
    this.alarms.checkAllWereRaised();

    this.actor('reader').start(async (actor) => {
      const counted = this.lapses.beginCount();
      counted((await this.sweep(actor)).Lapsed);
      await actor.sleep(MINUTE);
      await checkReads(this, this.accessFor(actor));
      this.count('runs');
    });
    await scheduler.runUntil(scheduler.now + 2 * MINUTE);
  }

  actor(name: string, timeout?: number) {
    return new Actor(this.scheduler, this.faults, name, timeout);
  }

  /** The run does not end before this has happened. */
  expect(delay: number, run: () => void) {
    this.expected++;
    this.scheduler.after(delay, () => {
      this.expected--;
      run();
    });
  }

  accessFor(actor: Actor) {
    return {
      ...openStores((name) => this.tables[name].openFor(actor)),
      doorbell: this.queue.doorbellFor(actor, true),
      retries: this.queue.doorbellFor(actor, false),
      settings: this.settings,
      now: () => this.scheduler.now,
      sleep: (milliseconds) => actor.sleep(milliseconds),
      report: this.alarms.report,
    };
  }

  private table(layout, onWrite) {
    return new FaultyTable(this, layout, (row, before, actor) => {
      this.erasure.written(row);
      this.questions.written(actor);
      onWrite(row, before, actor);
    });
  }

  /** Returns when the faults end. */
  private plan() {
    const { dice, sender, scheduler } = this;
    const spread = dice.pick([300, 5 * SECOND, MINUTE, 8 * MINUTE]);
    const sometime = () => dice.below(spread);
    for (const event of sender.planEvents()) {
      for (let copies = dice.pick([1, 1, 1, 2]); copies > 0; copies--)
        this.expect(sometime(), () => sender.send(event));
      if (dice.chance(0.05)) this.expect(dice.below(15 * MINUTE), () => sender.send(event));
    }
    this.commands.plan(spread);
    for (const later of [0, dice.pick([0, 6 * SECOND, 5 * MINUTE])]) this.questions.askAfter(sometime() + later);
    if (dice.chance(0.2)) {
      const fixedAfter = sometime();
      sender.leaveCustomerOutUntil(START + fixedAfter);
      this.commands.runAfter(fixedAfter + sometime(), 'readmit');
      if (dice.chance(0.4)) this.commands.runAfter(fixedAfter + sometime(), 'erase');
    }
    if (dice.chance(0.3)) scheduler.after(sometime(), () => this.queue.purge());
    const outages = Array.from({ length: dice.pick([0, 0, 0, 1, 2]) }, () =>
      this.faults.planOutage(START + sometime()),
    );
    return Math.max(START + spread + 10 * MINUTE, ...outages.map((end) => end + 3 * MINUTE));
  }

  /** Returns when the last version has arrived. */
  private planCalm() {
    const { dice, sender, settings } = this;
    const spread = dice.pick([300, 5 * SECOND, settings.gapWindow - SECOND]);
    for (const { delay, event } of sender.planCalmDeliveries(spread)) this.expect(delay, () => sender.send(event));
    return START + spread;
  }

  private isIdle() {
    return this.expected + this.scheduler.running + this.queue.depth() === 0;
  }

  private isAtRest() {
    const { scheduler, ledger } = this;
    const isBusy = ({ state, unpublished, history, eventType, actedBy }) =>
      state === 'pending' ||
      unpublished ||
      (history.at(-1).at > scheduler.now - SETTLING_TIME && (eventType !== CHECK || actedBy));
    const movedLately = [...ledger.movedAt.values()].some((at) => at > scheduler.now - SETTLING_TIME);
    return this.isIdle() && !movedLately && ![...ledger.rows.values()].some(isBusy);
  }

  private async process(actor: Actor, ring) {
    const handlers = this.userCode.handlersFor(actor);
    const publish = (row) => actor.call('bus', () => this.published.add(row.eventId));
    await drain({ ...this.accessFor(actor), handlers, publish }, ring, actor.deadline);
  }

  /** Returns its metrics. */
  private async sweep(actor: Actor) {
    const hear = this.alarms.beginSweep();
    const gauges = {};
    const report = (message, fields, metrics) => {
      hear(message, fields, metrics);
      Object.assign(gauges, metrics);
    };
    await sweep({ ...this.accessFor(actor), report });
    return gauges;
  }

  /** To keep a run cheap, most sweeps are left out when nothing is due, and during an outage or a pause. */
  private sweepAt(time: number) {
    const { dice, faults, ledger, queue, lapses, pauses } = this;
    this.stopSweeps = this.scheduler.at(time, () => {
      this.sweepAt(time + MINUTE);
      const isDue = ({ state, dueAt }) => state !== 'failed' && dueAt <= time;
      const rows = [...ledger.rows.values()];
      const isForGauges = (this.isCalm || rows.some(({ retry }) => retry)) && dice.chance(0.15);
      if (faults.isDown('sweeper') || !(rows.some(isDue) || lapses.isAnyWatchDue() || isForGauges)) return;
      if (pauses.holds && dice.chance(0.8)) return;
      if ((faults.isAnyDown() || queue.depth() > 0) && faults.chance(0.9)) return;
      this.actor('sweeper', SWEEPER_TIMEOUT).start((actor) => this.sweep(actor));
    });
  }
}
