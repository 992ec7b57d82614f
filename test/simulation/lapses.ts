// Checks that every subscription that lapses is noticed, and none too early.
import { subscriptionIdOf, subscriptionStream } from '../../core/store/inbox-row';
import { MINUTE } from './scheduler';
import type { World } from './world';

/** For a sweep and the run that it asks for. */
const NOTICED_WITHIN = 3 * MINUTE;

export class Lapses {
  /** By subscription: when `reconcile` was last asked about its lapse. */
  private readonly askedAt = new Map<string, number>();

  constructor(private readonly world: World) {}

  asked(id: string) {
    const { scheduler, ledger } = this.world;
    const lapsesAt = this.lapsesAt(ledger.heads.get(subscriptionStream(id)));
    scheduler.check(lapsesAt <= scheduler.now, 'a lapse was asked about early', id);
    this.askedAt.set(id, scheduler.now);
    this.world.count('lapses');
  }

  askedPeriodically(id: string) {
    const { scheduler, ledger, settings } = this.world;
    const { storedAt, imported, unconfirmed } = ledger.heads.get(subscriptionStream(id));
    const last = unconfirmed?.at ?? (imported ? -Infinity : storedAt);
    scheduler.check(last + settings.reconcileEvery <= scheduler.now, 'a periodic check came early', id);
    this.world.count('periodic checks');
  }

  /** Between processes: the sweeper would look at each subscription as soon as it has lapsed, or `lapseWindow` from now. */
  checkAllAreWatched() {
    const { scheduler, settings } = this.world;
    for (const { id, lapsesAt } of this.watched()) {
      const latest = Math.max(lapsesAt - settings.lapseWindow, scheduler.now);
      const isWatched = this.flags('watch', id).some(({ at }) => at <= latest);
      scheduler.check(isWatched, 'a watch was lost', id);
    }
  }

  /** Long after the last fault. */
  checkAllWereNoticed() {
    const { scheduler } = this.world;
    for (const { id, lapsesAt, head } of this.watched()) {
      if (lapsesAt + NOTICED_WITHIN > scheduler.now) continue;
      const isFlagged = this.flags('lapsed', id).some(
        (flag) => flag.version === head.version && flag.at === head.storedAt,
      );
      scheduler.check(isFlagged || this.isAnswered({ id, lapsesAt, head }), 'a lapse went unnoticed', id);
    }
  }

  /** Long after the last fault, before a sweep. Returns what to call with its `Lapsed`. */
  beginCount() {
    const { scheduler } = this.world;
    const watched = this.watched();
    const unsettled = watched.filter(
      (each) => each.lapsesAt + NOTICED_WITHIN <= scheduler.now && !this.isAnswered(each),
    );
    return (counted = 0) => {
      const lapsed = watched.filter(({ lapsesAt }) => lapsesAt <= scheduler.now);
      const failing = [...this.world.ledger.heads.values()].filter(({ unconfirmed }) => unconfirmed?.failures > 1);
      scheduler.check(counted >= unsettled.length, 'a lapse is not in Lapsed', unsettled[0]?.id);
      scheduler.check(counted <= lapsed.length + failing.length, 'a false alarm for a lapse');
    };
  }

  isAnyWatchDue() {
    const { scheduler, settings } = this.world;
    const { lapseWindow = 0, reconcileEvery } = settings;
    const policy = this.world.tables.subscriptions.rows().find(({ position }) => position === 'policy')?.value;
    const isStarting = reconcileEvery && !policy?.reconcileEvery && this.world.userCode.reconciles !== 'absent';
    return isStarting || this.flags('watch').some(({ at }) => at + lapseWindow <= scheduler.now);
  }

  /** An answer that settles a lapse moves the state or its time, unless it waits behind a failed event. */
  private isAnswered({ id, lapsesAt, head }) {
    return this.askedAt.get(id) >= lapsesAt && head.coveredTo > head.version;
  }

  private watched() {
    if (!this.world.settings.lapseWindow) return [];
    return [...this.world.ledger.heads.values()]
      .map((head) => ({ head, id: subscriptionIdOf(head.stream), lapsesAt: this.lapsesAt(head) }))
      .filter(({ lapsesAt }) => lapsesAt < Infinity);
  }

  private lapsesAt({ summary = '{}', storedAt }) {
    const { status, current_period_end: end } = JSON.parse(summary);
    return status === 'active' ? Math.max(Date.parse(end), storedAt) + this.world.settings.lapseWindow : Infinity;
  }

  private flags(kind: string, id?: string) {
    const rows = this.world.tables.subscriptions.rows();
    return rows.filter(({ stream, resourceId }) => stream === `flags#${kind}` && (id ?? resourceId) === resourceId);
  }
}
