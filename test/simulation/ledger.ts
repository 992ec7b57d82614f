// Watches every write and every handler call, and fails the run when a promise is broken.
import { isFinished, isOfSubscription, RECONCILED } from '../../core/store/inbox-row';
import type { Actor } from './actor';
import type { World } from './world';

export class Ledger {
  readonly rows = new Map();
  readonly heads = new Map();
  /** The order of things, by a count that is finer than the clock. */
  readonly acknowledgedAt = new Map<string, number>();
  private readonly arrivedAt = new Map<string, number>();
  private ticks = 0;
  /** By stream. */
  private readonly inUserCode = new Map<string, Actor>();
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

  /** Returns what to call on leaving it. */
  enterUserCode(stream: string, actor: Actor) {
    const other = this.inUserCode.get(stream);
    this.check(!other || other.ending, 'handlers overlap', stream);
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
    if (!before) this.arrivedAt.set(eventId, ++this.ticks);
    const { what, by } = row.history.at(-1);
    const isReplay = by && what === 'replayed' && row.replays !== before?.replays;
    if (isReplay) this.committed.delete(eventId);
    this.check(isFinished(row) || row.dueAt !== undefined, 'an unfinished row is never due', eventId);
    if (state === before?.state) return;

    this.world.count(state);
    if (before && isFinished(before) && !isFinished(row)) this.check(isReplay, 'a finished event came back', eventId);
    if (state === 'processed' || state === 'skipped') {
      this.check(this.committed.has(eventId), 'finished without a commit', eventId);
    }
    if (state === 'failed') {
      const wasKilled = this.leaseHolders.get(eventId)?.some(({ ending }) => ending === 'killed');
      this.check(this.lastTryThrew.has(eventId) || wasKilled, 'store errors failed an event', eventId);
    }
    if (state === 'superseded' && !by && row.eventType !== RECONCILED) this.superseded(row);
  }

  private superseded({ eventId, stream, version }) {
    const move = this.moves.get(stream)?.findLast(({ from, to }) => from <= version && version < to);
    this.check(move, 'superseded by no later version', eventId);
    const cameLater = this.arrivedAt.get(move?.eventId) > this.acknowledgedAt.get(eventId);
    this.check(!cameLater, 'superseded by an event that arrived after it was acknowledged', eventId);
  }

  headWritten(head, before, actor: Actor) {
    const { stream, lease, lastCommit } = head;
    const [from, to] = [before?.version ?? -1, head.version ?? -1];
    this.heads.set(stream, head);
    const running = this.inUserCode.get(stream);
    this.check(!running || running.ending, 'a head was written while a handler ran', stream);
    if (lease && lease.owner !== before?.lease?.owner && !lease.reconciling) {
      this.leaseHolders.set(lease.eventId, [...(this.leaseHolders.get(lease.eventId) ?? []), actor]);
    }
    if (head.replaced !== before?.replaced) this.givenToOnChange.delete(stream);
    else this.check(to >= from, 'a version went back', stream);

    const eventId = lastCommit === before?.lastCommit ? undefined : lastCommit.eventId;
    if (to > from) this.moves.set(stream, [...(this.moves.get(stream) ?? []), { from, to, eventId }]);
    if (!eventId) return;
    this.check(!this.committed.has(eventId), 'an event was committed twice', eventId);
    this.committed.add(eventId);
    if (!lastCommit.skippedBy) this.checkCommit(this.rows.get(eventId), from, to);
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
