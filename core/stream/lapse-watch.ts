// The sweeper's side of lapse.ts: it has `reconcile` asked about each subscription that has lapsed.
import type { LapseWatch } from '../store/control';
import type { Flag } from '../store/flags';
import { CHECK, subscriptionIdOf, subscriptionStream } from '../store/inbox-row';
import type { Doorbell } from '../store/queue';
import type { StreamStores } from '../store/stores';
import { isHead } from '../store/subscriptions';
import { lapseStart, watch } from './lapse';
import { isLive } from './lease';
import { forEachRow, PASS_PAGE } from './pass';
import { request } from './request';

const WATCHES_PER_SWEEP = 1000;
const FIRST_ASK_AGAIN = 5 * 60_000;
const LAST_ASK_AGAIN = 6 * 3_600_000;
/** A flag is written before the head that it is for. */
const HEAD_FOLLOWS_WITHIN = 60_000;

interface Watcher extends StreamStores {
  readonly doorbell: Pick<Doorbell, 'ring'>;
  now(): number;
}

interface WatchRule {
  readonly lapseWindow: number;
  /** When the watch began. */
  readonly since: number;
}

export async function checkWatches(watcher: Watcher, rule: WatchRule): Promise<void> {
  const due = await watcher.flags.upTo('watch', watcher.now() - rule.lapseWindow, WATCHES_PER_SWEEP);
  await forEachRow(due, (flag) => checkWatch(watcher, rule, flag));
}

async function checkWatch(watcher: Watcher, { lapseWindow, since }: WatchRule, flag: Flag): Promise<void> {
  const { resourceId } = flag;
  const { head } = await watcher.subscriptions.read(subscriptionStream(resourceId), 0);
  const now = watcher.now();
  const start = lapseStart(head ?? {}, since);
  if (start === undefined || start + lapseWindow > now) {
    if (isLive(head?.lease, now) || now - flag.at < HEAD_FOLLOWS_WITHIN) return;
    if (start !== undefined) await watch(watcher, resourceId, start);
  } else {
    const subject = { subscriptionId: resourceId, organizationId: head?.organizationId };
    await watcher.doorbell.ring(await request(watcher, CHECK, subject, { at: now }));
    // The wait before the next question equals the age of the lapse, so it doubles each time.
    const wait = Math.min(Math.max(now - start - lapseWindow, FIRST_ASK_AGAIN), LAST_ASK_AGAIN, lapseWindow);
    await watch(watcher, resourceId, now - lapseWindow + wait);
  }
  await watcher.flags.remove(flag);
}

/** Gives a page of the states that were stored before the watch began their flags, and says where the next begins. */
export async function startWatchingStep(stores: StreamStores, state: LapseWatch): Promise<LapseWatch> {
  const { rows, next } = await stores.subscriptions.scanPage(4 * PASS_PAGE, state.cursor);
  await forEachRow(rows.filter(isHead), async (head) => {
    const [id, start] = [subscriptionIdOf(head.stream), lapseStart(head, state.since)];
    if (id !== undefined && start !== undefined) await watch(stores, id, start);
  });
  return { ...state, cursor: next, coversAll: !next };
}
