// Checks that an event has its turn only when the manual's table of versions says so, and what its handlers are told.
import { ACTIVATED } from '../../core/protocol/events';
import { isFinished, isOfSubscription, isRequest, RECONCILED, subscriptionStream } from '../../core/store/inbox-row';
import type { Actor } from './actor';
import { PROCESSOR_TIMEOUT } from './fifo-queue';
import type { World } from './world';

export class Turns {
  /** By stream: a release, an answer from `reconcile`, an activation or the time has ended the wait for every version up to this one. */
  private readonly reach = new Map<string, number>();
  /** The same, but not forgotten when an operator replaces the state, since a restore may bring it back. */
  private readonly highestReach = new Map<string, number>();

  constructor(private readonly world: World) {}

  private check(holds: unknown, promise: string, about: string) {
    this.world.scheduler.check(holds, promise, about);
  }

  rowWritten(row) {
    const { stream } = row;
    const hasState = this.world.ledger.heads.get(stream)?.version !== undefined;
    if (row.eventType === ACTIVATED && !hasState) this.extendReach(stream, row.version - 1);
  }

  headWritten(head, before, actor: Actor) {
    const { stream, lease } = head;
    if (head.replaced !== before?.replaced) this.reach.delete(stream);
    if (actor.name === 'restore') this.reach.set(stream, this.highestReach.get(stream));
    if (head.coveredTo > (before?.coveredTo ?? 0)) this.gapPassed(head, actor);
    if (!lease || lease.owner === before?.lease?.owner || lease.reconciling) return;
    const row = this.world.ledger.rows.get(lease.eventId);
    // An erase may have overtaken the processor.
    if (isFinished(row)) return;
    const isEarly = row.state === 'failed' || row.retry?.nextAt > this.world.scheduler.now;
    this.check(!isEarly, 'an event was tried again before its wait was over', row.eventId);
    if (isOfSubscription(row) && !row.eventType.startsWith('gvhook.')) this.checkGap(row, before ?? {});
  }

  askedAboutGap(id: string) {
    const { rows, heads } = this.world.ledger;
    const row = rows.get(heads.get(subscriptionStream(id)).lease.eventId);
    if (row.heldSince !== undefined) this.checkWaited(row);
  }

  answered(id: string, version: number, { reason, currentVersion, heldVersion }) {
    // Any answer starts a subscription that has no state.
    const starts = reason === 'gap' && currentVersion === undefined;
    this.extendReach(subscriptionStream(id), starts ? Math.max(version, heldVersion - 1) : version);
  }

  handlerStarted(actor: Actor, handler: string, row, data, context) {
    const { ledger } = this.world;
    const { eventId, stream, version } = row;
    // An operator may have changed the row since the processor read it.
    const actedAt = row.history.findLast(({ by }) => by)?.at;
    if (isRequest(row) || actedAt > actor.deadline - 2 * PROCESSOR_TIMEOUT) return;
    const head = ledger.heads.get(stream);
    const offered = ledger.offeredBeforeLease.get(stream);
    const stale = version < head.version || version < offered;
    const moves = isOfSubscription(row) && !(version <= head.version);
    const missed = moves && !stale && head.version !== undefined ? version - head.version - 1 : 0;
    const expected = {
      stale,
      replay: row.replays > 0,
      attempt: (row.retry?.tries ?? 0) + 1,
      missedVersions: Array.from({ length: missed }, (_, at) => head.version + 1 + at),
    };
    for (const name in expected)
      this.check(String(context[name]) === String(expected[name]), `context.${name} is wrong`, eventId);
    if (handler !== 'onChange') return;
    this.check(moves || expected.replay, 'onChange ran for an event that sets no state', eventId);
    const summary = moves || !head.summary ? JSON.parse(row.event).data : JSON.parse(head.summary);
    this.check(data.marker === summary.marker, 'onChange was given another state', eventId);
  }

  private checkGap({ eventId, eventType, stream, version }, { version: current }) {
    const isNext = version <= (current ?? 0) + 1 || (current === undefined && eventType === ACTIVATED);
    this.check(isNext || version <= this.reach.get(stream) + 1, 'an event ran past a gap', eventId);
  }

  /** An operator may pass any gap. The processor needs a reason. */
  private gapPassed({ stream, version: current, coveredTo, offered }, actor: Actor) {
    const { ledger, settings, userCode } = this.world;
    const rows = [...ledger.rows.values()].filter((row) => row.stream === stream);
    const next = rows.filter(({ version }) => version === coveredTo + 1);
    // Nothing can fill a version whose event has lost its content.
    const isErased = rows.some(
      (row) => row.version === coveredTo && !row.event && !row.eventType.startsWith('gvhook.'),
    );
    const waitsForNothing = ({ eventType }) => eventType === RECONCILED || (eventType === ACTIVATED && !current);
    const hasReason =
      coveredTo <= this.reach.get(stream) || coveredTo < offered || isErased || next.some(waitsForNothing);
    if (actor.name.startsWith('processor') && !hasReason) {
      const endsWithTime = userCode.reconciles === 'absent' && (settings.onGap === 'apply' || current === undefined);
      this.check(endsWithTime, 'a gap was passed for no reason', stream);
      const held = next.filter(({ heldSince }) => heldSince).sort((a, b) => a.heldSince - b.heldSince);
      // An erase may have overtaken the processor.
      if (next.every(({ event }) => event)) this.checkWaited(held[0] ?? { eventId: stream });
    }
    this.extendReach(stream, coveredTo);
  }

  private checkWaited({ eventId, heldSince }) {
    const { scheduler, settings, pauses } = this.world;
    this.check(heldSince + settings.gapWindow <= scheduler.now, 'a gap was not given gapWindow', eventId);
    // A whole pause may come and go within the invocation that decides.
    const waited = pauses.unpausedSince(heldSince, scheduler.now) + PROCESSOR_TIMEOUT;
    this.check(waited >= settings.gapWindow, 'a pause closed a gap', eventId);
  }

  private extendReach(stream: string, version: number) {
    for (const reach of [this.reach, this.highestReach]) reach.set(stream, Math.max(reach.get(stream) ?? 0, version));
  }
}
