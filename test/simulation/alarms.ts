// Hears every metric, and checks that each alarm goes off when it must and not otherwise. The rules here are written
// from the manual, and share no code with the product's.
import { ACTIVATED } from '../../core/protocol/events';
import { isFinished, isOfSubscription, isRequest, RECONCILED } from '../../core/store/inbox-row';
import { INDEX_LAG } from './faulty-table';
import { PROCESSOR_TIMEOUT } from './fifo-queue';
import { openStreams } from './progress';
import { MINUTE, SECOND } from './scheduler';
import type { World } from './world';

/** The value at which each metric sets off its alarm. */
const THRESHOLDS = {
  Contradictions: 1,
  OverdueGaps: 1,
  SkippedReactions: 1,
  FailingFor: 10 * 60,
  FailedEvents: 1,
  Lapsed: 1,
  PauseOverdue: 1,
  PublishErrors: 1,
  OldestDueAge: 15 * 60,
};
/** The alarm for a gap goes quiet after this long without its metric. */
const GAP_ALARM_PERIOD = 10 * MINUTE;
/** For the next sweep, and the run that it rings for. */
const SWEEP_AND_RUN = 2 * MINUTE;
/** The product counts a pause from when it was asked for, and the simulation from when it was stored. */
const PAUSE_MARGIN = MINUTE;

const isFromGoodVision = ({ eventType }) => !eventType.startsWith('gvhook.');

/** Why an event's summary and a stored one cannot both be right, if so. */
function contradiction(sent, stored) {
  if (!stored) return undefined;
  if (sent.organization_id !== stored.organization_id) return 'another organization';
  if (sent.resource_version === stored.resource_version)
    return (
      ['status', 'plan_code', 'current_period_end'].some((field) => sent[field] !== stored[field]) && 'other terms'
    );
  return sent.resource_version < stored.resource_version && sent.updated_at > stored.updated_at && 'a later updated_at';
}

export class Alarms {
  /** Both hold `<metric> <event id>`. */
  private readonly raised = new Set<string>();
  private readonly owed = new Set<string>();
  /** By stream. */
  private readonly gapRaisedAt = new Map<string, number>();
  private readonly startsWithoutActivation = new Set<string>();

  constructor(private readonly world: World) {}

  private check(holds: unknown, promise: string, about: string) {
    this.world.scheduler.check(holds, promise, about);
  }

  readonly report = (message: string, { eventId }, metrics = {}) => {
    const row = this.world.ledger.rows.get(eventId);
    for (const name in metrics) {
      if (!(metrics[name] >= THRESHOLDS[name])) continue;
      this.world.count(name);
      this.raised.add(`${name} ${eventId}`);
      this.check(!this.world.isCalm, 'an alarm went off in a calm run', name);
      if (name === 'Contradictions') this.check(this.mayContradict(row), 'a false alarm for a contradiction', eventId);
      if (name === 'SkippedReactions')
        this.check(isFromGoodVision(row) || message === 'activation missing', 'a false alarm for a reaction', eventId);
      if (message === 'activation missing') this.startsWithoutActivation.add(row.stream);
      if (name === 'OverdueGaps') this.gapRaised(row);
    }
  };

  /** The head cannot change while a handler runs. */
  handlerStarted(row) {
    const { heads, rows } = this.world.ledger;
    const head = heads.get(row.stream);
    this.hadTurn(row, [head]);
    const hasActivation = [...rows.values()].some((each) => each.stream === row.stream && each.eventType === ACTIVATED);
    if (!isOfSubscription(row) || head.version !== undefined || row.version <= 1 || hasActivation) return;
    this.check(this.startsWithoutActivation.has(row.stream), 'a lost activation set off no alarm', row.eventId);
    this.world.count('lost activations');
  }

  rowWritten(row, before) {
    // An operator's erase, or withdrawal of an answer, also leaves a row superseded.
    if (row.state !== 'superseded' || !before || isFinished(before) || row.history.at(-1).by || row.withdrawn) return;
    if (isFromGoodVision(row)) this.owed.add(`SkippedReactions ${row.eventId}`);
    // The head may have changed since the processor read it.
    const heads = this.world.ledger.recentHeads(row.stream).filter(({ version }) => version >= row.version);
    this.hadTurn(before, heads);
  }

  /** Between processes: no gap is put off past the time when its alarm must go off, or would go quiet. */
  checkGapsAreDue() {
    const { scheduler, ledger } = this.world;
    for (const { stream, eventId, overdueAt } of this.gaps()) {
      const rows = [...ledger.rows.values()].filter((row) => row.stream === stream && row.state !== 'failed');
      const quietAt = (this.gapRaisedAt.get(stream) ?? 0) + GAP_ALARM_PERIOD - SWEEP_AND_RUN;
      const latest = Math.max(Math.max(overdueAt, scheduler.now) + PAUSE_MARGIN, quietAt);
      const isDue = rows.some(({ dueAt }) => dueAt <= latest);
      this.check(isDue, 'an overdue gap was put off without an alarm', eventId);
    }
  }

  /** Long after the last fault. */
  checkAllWereRaised() {
    const { scheduler, ledger } = this.world;
    for (const alarm of this.owed) this.check(this.raised.has(alarm), 'an alarm never went off', alarm);
    for (const { stream, eventId } of this.gaps()) {
      const isOn = this.gapRaisedAt.get(stream) > scheduler.now - GAP_ALARM_PERIOD;
      this.check(isOn, 'a gap is open and its alarm is quiet', eventId);
    }
    if (!this.world.isCalm) return;
    for (const { eventId, state } of ledger.rows.values())
      this.check(state === 'processed', 'a calm run left an event unprocessed', eventId);
    this.world.count('calm runs');
  }

  /** Returns the `report` for a sweep that starts now. Its gauges must show what is true from its start to its end. */
  beginSweep() {
    const { scheduler, ledger, pauses } = this.world;
    const startedAt = scheduler.now;
    const troubled = [...ledger.rows.values()].filter((row) => row.retry && !isFinished(row));
    const isIndexed = ({ eventId }) => ledger.writtenAt.get(eventId) < startedAt - INDEX_LAG;
    return (message: string, fields, metrics) => {
      this.report(message, fields, metrics);
      if (!metrics?.Sweeps) return;
      const unchanged = troubled.filter((row) => ledger.rows.get(row.eventId) === row);
      const failed = unchanged.filter((row) => row.state === 'failed' && isIndexed(row));
      this.check(metrics.FailedEvents >= failed.length, 'a failed event is not in FailedEvents', failed[0]?.eventId);
      if (pauses.touches(startedAt)) return;
      for (const { eventId, retry } of unchanged.filter(({ state }) => state !== 'failed')) {
        const lasted = pauses.unpausedSince(retry.since, startedAt) - PAUSE_MARGIN;
        this.check(metrics.FailingFor * SECOND >= lasted, 'a lasting failure is not in FailingFor', eventId);
      }
    };
  }

  /** An event is compared with the state at its first turn, and not again at a retry or a replay. */
  private hadTurn(row, heads) {
    const isCompared = isFromGoodVision(row) || row.eventType === RECONCILED;
    if (!isCompared || !isOfSubscription(row) || !row.event || row.retry || row.replays) return;
    const reasons = this.contradictions(row, heads);
    if (reasons.length === 0 || !reasons.every(Boolean)) return;
    this.owed.add(`Contradictions ${row.eventId}`);
    this.world.count(reasons[0]);
  }

  private mayContradict(row) {
    const { ledger } = this.world;
    // Without its content there is nothing to compare. An erase may have overtaken the processor.
    if (!row.event) return true;
    // A subscription belongs to an organization before it has a state, and after that is erased.
    const heads = ledger.recentHeads(row.stream);
    const isOfAnother = heads.some(({ organizationId = row.organizationId }) => organizationId !== row.organizationId);
    return !isRequest(row) && (isOfAnother || this.contradictions(row, heads).some(Boolean));
  }

  private contradictions({ event }, heads) {
    const sent = JSON.parse(event).data;
    return heads.map(({ summary }) => contradiction(sent, summary && JSON.parse(summary)));
  }

  private gapRaised({ stream, eventId, heldSince }) {
    const { scheduler, pauses, settings } = this.world;
    this.gapRaisedAt.set(stream, scheduler.now);
    if (heldSince === undefined) return;
    const waited = pauses.unpausedSince(heldSince, scheduler.now) + PROCESSOR_TIMEOUT;
    this.check(waited >= settings.gapWindow, 'the alarm for a gap went off early', eventId);
  }

  /** The held events that wait for a missing version, each with when `gapWindow` ends if no pause comes. */
  private gaps() {
    const { scheduler, pauses, settings } = this.world;
    return openStreams(this.world)
      .filter(({ first, version }) => first?.state === 'held' && !first.retry && first.version !== version + 1)
      .map(({ first: { stream, eventId, heldSince } }) => {
        const left = settings.gapWindow - pauses.unpausedSince(heldSince, scheduler.now);
        return { stream, eventId, overdueAt: scheduler.now + left };
      });
  }
}
