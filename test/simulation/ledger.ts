// Watches every write and every handler call, and fails the run when a promise is broken.
import { IMPORTED, isFinished, isOfSubscription, isRequest, RECONCILED } from '../../core/store/inbox-row';
import type { Actor } from './actor';
import { PROCESSOR_TIMEOUT } from './fifo-queue';
import { SECOND } from './scheduler';
import type { World } from './world';

/** A request's row is taken over by the next request, even while it runs, so each is known by its number. */
const runOf = (row, replays = row.replays) => (isRequest(row) ? `${row.eventId} ${replays}` : row.eventId);

export class Ledger {
  readonly rows = new Map();
  readonly heads = new Map();
  /** By event. */
  readonly writtenAt = new Map<string, number>();
  /** By stream: when its version last moved, and what `onChange` had been offered before the latest lease. */
  readonly movedAt = new Map<string, number>();
  readonly offeredBeforeLease = new Map<string, number>();
  /** The order of things, by a count that is finer than the clock. */
  readonly acknowledgedAt = new Map<string, number>();
  private readonly arrivedAt = new Map<string, number>();
  private ticks = 0;
  /** By stream. */
  private readonly inUserCode = new Map<string, Actor>();
  private readonly pastHeads = new Map<string, { head; until: number }[]>();
  private readonly leaseOwners = new Map<string, Actor>();
  private readonly givenToOnChange = new Map<string, number>();
  private readonly moves = new Map<string, { from: number; to: number; eventId?: string }[]>();
  /** By event. A replay takes an event out of `committed`. */
  private readonly committed = new Set<string>();
  private readonly returned = new Set<string>();
  private readonly lastTryThrew = new Set<string>();
  private readonly leaseHolders = new Map<string, Actor[]>();

  constructor(private readonly world: World) {}

  private check(holds: unknown, promise: string, about: string) {
    this.world.scheduler.check(holds, promise, about);
  }

  acknowledged(eventId: string) {
    this.check(this.rows.has(eventId), 'an acknowledged event is not stored', eventId);
    if (!this.acknowledgedAt.has(eventId)) this.acknowledgedAt.set(eventId, ++this.ticks);
  }

  highestVersion(stream: string) {
    return Math.max(...(this.moves.get(stream) ?? []).map(({ to }) => to));
  }

  /** Every head of a stream that an invocation may have read, if it is running now or its last write is landing. */
  recentHeads(stream: string) {
    const since = this.world.scheduler.now - PROCESSOR_TIMEOUT - SECOND;
    const past = (this.pastHeads.get(stream) ?? []).filter(({ until }) => until >= since);
    return [...past.map(({ head }) => head), this.heads.get(stream) ?? {}];
  }

  isAnyUserCodeRunning() {
    return [...this.inUserCode.values()].some(({ ending }) => !ending);
  }

  /** Returns what to call on leaving it. */
  enterUserCode(stream: string, actor: Actor) {
    const other = this.inUserCode.get(stream);
    this.check(!other || other.ending, 'handlers overlap', stream);
    this.world.pauses.userCodeStarted(stream);
    this.inUserCode.set(stream, actor);
    return () => this.inUserCode.delete(stream);
  }

  handlerStarted(handler: string, eventId: string, { resource_version: version }, misdeed?: string) {
    const { stream } = this.rows.get(eventId);
    this.check(!this.committed.has(eventId), 'a handler started after its commit', eventId);
    this.lastTryThrew[misdeed === 'throw' ? 'add' : 'delete'](eventId);
    if (handler !== 'onChange') return;
    const highest = Math.max(this.givenToOnChange.get(stream) ?? -1, this.heads.get(stream)?.version ?? -1);
    this.check(version >= highest, 'onChange went back', eventId);
    this.givenToOnChange.set(stream, version);
  }

  handlerReturned(handler: string, eventId: string) {
    this.returned.add(`${handler} ${eventId}`);
  }

  rowWritten(row, before) {
    const { eventId, state } = row;
    this.rows.set(eventId, row);
    this.writtenAt.set(eventId, this.world.scheduler.now);
    this.world.requests.rowWritten(row);
    if (!before) this.arrivedAt.set(eventId, ++this.ticks);
    const { what, by } = row.history.at(-1);
    const isReplay = (what === 'requested' || (by && what === 'replayed')) && row.replays !== before?.replays;
    if (isReplay) this.committed.delete(eventId);
    this.check(isFinished(row) || row.dueAt !== undefined, 'an unfinished row is never due', eventId);
    if (state === before?.state) return;

    this.world.count(state);
    if (before && isFinished(before) && !isFinished(row)) this.check(isReplay, 'a finished event came back', eventId);
    if ((state === 'processed' || state === 'skipped') && !(isRequest(row) && row.result)) {
      this.check(this.committed.has(runOf(row)), 'finished without a commit', eventId);
    }
    if (state === 'failed') {
      const wasKilled = this.leaseHolders.get(eventId)?.some(({ ending }) => ending === 'killed');
      this.check(this.lastTryThrew.has(eventId) || wasKilled, 'store errors failed an event', eventId);
      this.world.pauses.failed(row);
    }
    if (state === 'superseded' && !by && !row.eventType.startsWith('gvhook.')) this.superseded(row);
  }

  private superseded({ eventId, stream, version }) {
    const move = this.moves.get(stream)?.findLast(({ from, to }) => from <= version && version < to);
    this.check(move, 'superseded by no later version', eventId);
    // An import passes over what waits, as its plan says.
    if (this.rows.get(move?.eventId)?.eventType === IMPORTED) return;
    const cameLater = this.arrivedAt.get(move?.eventId) > this.acknowledgedAt.get(eventId);
    this.check(!cameLater, 'superseded by an event that arrived after it was acknowledged', eventId);
  }

  headWritten(head, before, actor: Actor) {
    const { stream, lease, lastCommit } = head;
    const [from, to] = [before?.version ?? -1, head.version ?? -1];
    this.heads.set(stream, head);
    if (!before) this.pastHeads.set(stream, []);
    else this.pastHeads.get(stream).push({ head: before, until: this.world.scheduler.now });
    const running = this.inUserCode.get(stream);
    this.check(!running || running.ending, 'a head was written while a handler ran', stream);
    this.world.requests.headWritten(head, before, this.leaseOwners.get(stream) === actor);
    if (to !== from) this.movedAt.set(stream, this.world.scheduler.now);
    const isNewLease = lease && lease.owner !== before?.lease?.owner;
    if (isNewLease) {
      this.leaseOwners.set(stream, actor);
      this.offeredBeforeLease.set(stream, before?.offered);
    }
    if (isNewLease && !lease.reconciling) {
      this.leaseHolders.set(lease.eventId, [...(this.leaseHolders.get(lease.eventId) ?? []), actor]);
    }
    if (head.replaced !== before?.replaced) this.givenToOnChange.delete(stream);
    else this.check(to >= from, 'a version went back', stream);

    const eventId = lastCommit === before?.lastCommit ? undefined : lastCommit.eventId;
    if (to > from) this.moves.set(stream, [...(this.moves.get(stream) ?? []), { from, to, eventId }]);
    if (!eventId) return;
    const row = this.rows.get(eventId);
    this.check(!this.committed.has(runOf(row, lastCommit.replays)), 'an event was committed twice', eventId);
    this.committed.add(runOf(row, lastCommit.replays));
    if (isRequest(row))
      this.check(to === from && head.summary === before.summary, 'a request moved the state', eventId);
    else if (!lastCommit.skippedBy && row.eventType !== IMPORTED) this.checkCommit(row, from, to);
  }

  private checkCommit(row, from: number, to: number) {
    const { eventId, stream } = row;
    const reacted = row.eventType === RECONCILED || this.returned.has(`reaction ${eventId}`);
    this.check(reacted, 'committed without its reaction', eventId);
    if (to === from || !isOfSubscription(row)) return;
    const sawLater = this.givenToOnChange.get(stream) > to || this.heads.get(stream).offered > to;
    this.check(this.returned.has(`onChange ${eventId}`) || sawLater, 'the state moved without onChange', eventId);
  }
}
