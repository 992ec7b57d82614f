// Checks that a resync gives `onChange` the state, and that a newer answer from `reconcile` is applied.
import { CHECK, isUnfinished, RESYNC, subscriptionStream } from '../../core/store/inbox-row';
import type { World } from './world';

export class Requests {
  /** By stream: the last state for which `onChange` has returned in a resync, and the lease that it ran under. */
  private readonly given = new Map<string, { state; owner: string }>();
  /** By stream: how many resyncs have been committed. */
  private readonly resyncs = new Map<string, number>();
  /** By stream: a valid answer to a request, above the stored version, until its lease ends. */
  private readonly newer = new Map<string, { version: number; owner: string }>();
  /** The leases during which an operator has erased or withdrawn a row of their stream. */
  private readonly takenBackUnder = new Set<string>();

  constructor(private readonly world: World) {}

  handlerReturned(handler: string, state, { eventId, eventType, replay }) {
    const { scheduler, ledger } = this.world;
    if (eventType !== RESYNC) return;
    scheduler.check(handler === 'onChange' && replay, 'a resync ran a reaction, or is not marked as a replay', eventId);
    const { stream } = ledger.rows.get(eventId);
    this.given.set(stream, { state, owner: ledger.heads.get(stream).lease?.owner });
  }

  answered(id: string, version: number) {
    const head = this.world.ledger.heads.get(subscriptionStream(id));
    if (version > (head.version ?? -1)) this.newer.set(head.stream, { version, owner: head.lease?.owner });
  }

  rowWritten({ stream, event, withdrawn, history }) {
    const lease = this.world.ledger.heads.get(stream)?.lease;
    if (lease && history.at(-1).by && (!event || withdrawn)) this.takenBackUnder.add(lease.owner);
  }

  headWritten(head, before, isOwner: boolean) {
    const { ledger } = this.world;
    const row = ledger.rows.get(before?.lease?.eventId);
    if (!isOwner || head.lease) return;
    if (row?.eventType === RESYNC && head.lastCommit !== before.lastCommit) this.resynced(before);
    if (row?.eventType === CHECK) this.checked(before, row);
  }

  /** Returns what to call with its result. */
  beginResync(chosen) {
    const total = () => chosen.map(({ subscriptionId }) => this.resyncs.get(subscriptionStream(subscriptionId)) ?? 0);
    const atStart = total();
    return ({ resynced, waiting, failing }) => {
      const { scheduler } = this.world;
      const served = total().filter((count, at) => count > atStart[at]).length;
      scheduler.check(resynced <= served, 'a resync claims a state that it did not give');
      scheduler.check(resynced + waiting + failing.length === chosen.length, 'a resync left a subscription out');
    };
  }

  reconciled({ updated }) {
    const { scheduler, ledger } = this.world;
    for (const { subscriptionId, version } of updated) {
      const reached = ledger.highestVersion(subscriptionStream(subscriptionId));
      scheduler.check(reached >= version, 'reconcile claims an answer that was not applied', subscriptionId);
    }
  }

  private resynced({ stream, summary, version, offered, lease }) {
    const { state, owner } = this.given.get(stream) ?? {};
    // `onChange` never goes back, so a later version that it has been offered takes the stored one's place.
    const isCurrent =
      summary === undefined ||
      (owner === lease.owner &&
        (offered > version ? state.resource_version === offered : state.marker === JSON.parse(summary).marker));
    this.world.scheduler.check(isCurrent, 'a resync did not give the stored state', stream);
    if (summary !== undefined) this.resyncs.set(stream, (this.resyncs.get(stream) ?? 0) + 1);
  }

  /** From here on the answer is an event like any other, which must not be stranded. */
  private checked({ stream, lease }, request) {
    const { scheduler, ledger } = this.world;
    const { version, owner } = this.newer.get(stream) ?? {};
    if (owner !== lease.owner) return;
    const isBrought = (row) => row.stream === stream && row.version === version && isUnfinished(row);
    const isKept = [...ledger.rows.values()].some(isBrought);
    // An erase writes the request before the head, so a lease can begin between the two.
    const isTakenBack = request.event === undefined || this.takenBackUnder.has(lease.owner);
    scheduler.check(isKept || isTakenBack, 'a newer answer was dropped', stream);
  }
}
