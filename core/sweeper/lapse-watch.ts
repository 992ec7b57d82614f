// Has `reconcile` asked about each subscription that has lapsed. Each that can lapse has a `watch` flag at or before
// its `lapseStart`. A flag that comes due too early is moved on, so a renewal needs no write.
import type { LapseWatch } from '../store/control';
import type { Flag } from '../store/flags';
import { CHECK, subscriptionIdOf, subscriptionStream } from '../store/inbox-row';
import type { Doorbell } from '../store/queue';
import type { StreamStores } from '../store/stores';
import { type HeadFields, isHead } from '../store/subscriptions';
import { isLive } from '../stream/lease';
import type { Snapshot } from '../stream/look';
import type { StreamAccess } from '../stream/processor';
import { request } from '../stream/request';
import { lapseStart, type StandingPolicy } from '../stream/standing';
import { forEachRow, PASS_PAGE } from './pass';

const WATCHES_PER_SWEEP = 1000;
const FIRST_ASK_AGAIN = 5 * 60_000;
const LAST_ASK_AGAIN = 6 * 3_600_000;
/** A flag is written before the head that it is for. */
const HEAD_FOLLOWS_WITHIN = 60_000;

interface Watcher extends StreamStores {
  readonly settings: StandingPolicy;
  readonly retries: Pick<Doorbell, 'ring'>;
  now(): number;
}

interface WatchRule {
  readonly lapseWindow: number;
  /** When the watch began. */
  readonly since: number;
}

function watch({ flags }: StreamStores, subscriptionId: string, at: number): Promise<void> {
  return flags.raise('watch', { eventId: subscriptionId, resourceId: subscriptionId, version: 0 }, at);
}

/** Comes before a write of `changes` to the head. */
export async function keepWatched(
  access: StreamAccess,
  { resourceId, head }: Snapshot,
  changes: HeadFields,
): Promise<void> {
  const { settings } = access;
  if (settings.lapseWindow === undefined) return;
  const start = lapseStart(changes, settings, access.now());
  if (start !== undefined && start < (lapseStart(head, settings) ?? Infinity)) await watch(access, resourceId, start);
}

export async function checkWatches(watcher: Watcher, rule: WatchRule): Promise<void> {
  const due = await watcher.flags.upTo('watch', watcher.now() - rule.lapseWindow, WATCHES_PER_SWEEP);
  await forEachRow(due, (flag) => checkWatch(watcher, rule, flag));
}

async function checkWatch(watcher: Watcher, { lapseWindow, since }: WatchRule, flag: Flag): Promise<void> {
  const { resourceId } = flag;
  const head = await watcher.subscriptions.head(subscriptionStream(resourceId));
  const now = watcher.now();
  const start = lapseStart(head, watcher.settings, since);
  if (start === undefined || start + lapseWindow > now) {
    if (isLive(head.lease, now) || now - flag.at < HEAD_FOLLOWS_WITHIN) return;
    if (start !== undefined) await watch(watcher, resourceId, start);
  } else {
    const subject = { subscriptionId: resourceId, organizationId: head.organizationId };
    await watcher.retries.ring(await request(watcher, CHECK, subject, { at: now }));
    // The wait before the next question equals the age of the lapse, so it doubles each time.
    const wait = Math.min(Math.max(now - start - lapseWindow, FIRST_ASK_AGAIN), LAST_ASK_AGAIN, lapseWindow);
    await watch(watcher, resourceId, now - lapseWindow + wait);
  }
  await watcher.flags.remove(flag);
}

/** Gives a page of the states that were stored before the watch began their flags, and says where the next begins. */
export async function startWatchingStep(stores: Watcher, state: LapseWatch): Promise<LapseWatch> {
  const { rows, next } = await stores.subscriptions.scanPage(4 * PASS_PAGE, state.cursor);
  await forEachRow(rows.filter(isHead), async (head) => {
    const [id, start] = [subscriptionIdOf(head.stream), lapseStart(head, stores.settings, state.since)];
    if (id !== undefined && start !== undefined) await watch(stores, id, start);
  });
  return { ...state, cursor: next, coversAll: !next };
}
