// Has `reconcile` asked about each subscription that has lapsed, or whose periodic check is due. Each active one has a
// `watch` flag that comes due no later than either. A flag that comes due too early is moved on, so a renewal needs no
// write. A flag's time is `lapseWindow` before it comes due.
import type { LapseWatch } from '../store/control';
import type { Flag } from '../store/flags';
import { CHECK, subscriptionIdOf, subscriptionStream } from '../store/inbox-row';
import type { Doorbell } from '../store/queue';
import type { StreamStores } from '../store/stores';
import { type HeadFields, isHead } from '../store/subscriptions';
import { isLive } from '../stream/lease';
import type { Snapshot } from '../stream/look';
import { checkDueAt, placeInPeriod } from '../stream/periodic';
import { request } from '../stream/request';
import { lapsesAt, type StandingPolicy } from '../stream/standing';
import { forEachRow, PASS_PAGE } from './pass';

const WATCHES_PER_SWEEP = 1000;
const FIRST_ASK_AGAIN = 5 * 60_000;
const LAST_ASK_AGAIN = 6 * 3_600_000;
/** A flag is written before the head that it is for. */
const HEAD_FOLLOWS_WITHIN = 60_000;

interface Watcher extends StreamStores {
  readonly settings: StandingPolicy;
  now(): number;
}

type Asker = Watcher & { readonly retries: Pick<Doorbell, 'ring'> };

async function watchUntil({ flags, settings, now }: Watcher, id: string, dueAt: number): Promise<void> {
  if (dueAt === Infinity) return;
  const at = dueAt - (settings.lapseWindow ?? 0);
  await flags.raise('watch', { eventId: id, resourceId: id, version: 0 }, at, { raisedAt: now() });
}

/** Many checks may be overdue at once, as after an upgrade or a restore. Each then takes its place in the next period. */
function startWatching(watcher: Watcher, id: string, head: HeadFields, storedAtIfUnknown: number): Promise<void> {
  const { settings, now } = watcher;
  const dueAt = checkDueAt(id, head, settings);
  const checkAt = dueAt > now() ? dueAt : now() + placeInPeriod(id, settings.reconcileEvery ?? 0);
  return watchUntil(watcher, id, Math.min(lapsesAt(head, settings, storedAtIfUnknown), checkAt));
}

/** Comes before a write of `changes` to the head. */
export async function keepWatched(
  watcher: Watcher,
  { resourceId, head }: Snapshot,
  changes: HeadFields,
): Promise<void> {
  const { settings } = watcher;
  const after = { ...head, ...changes };
  const isSooner =
    lapsesAt(after, settings) < lapsesAt(head, settings) ||
    checkDueAt(resourceId, after, settings) < checkDueAt(resourceId, head, settings);
  if (isSooner) await startWatching(watcher, resourceId, after, watcher.now());
}

/** `since` is when the watch began. */
export async function checkWatches(asker: Asker, since: number): Promise<void> {
  const due = await asker.flags.upTo('watch', asker.now() - (asker.settings.lapseWindow ?? 0), WATCHES_PER_SWEEP);
  await forEachRow(due, (flag) => checkWatch(asker, since, flag));
}

async function checkWatch(asker: Asker, since: number, flag: Flag): Promise<void> {
  const { resourceId: id, raisedAt = flag.at } = flag;
  const { settings } = asker;
  const head = await asker.subscriptions.head(subscriptionStream(id));
  const now = asker.now();
  const lapse = lapsesAt(head, settings, since);
  let next = Math.min(lapse, checkDueAt(id, head, settings));
  if (next <= now) {
    const subject = { subscriptionId: id, organizationId: head.organizationId };
    await asker.retries.ring(await request(asker, CHECK, subject, { at: now }));
    // The wait before the next question about a lapse equals its age, so it doubles each time.
    const wait = Math.min(Math.max(now - lapse, FIRST_ASK_AGAIN), LAST_ASK_AGAIN, settings.lapseWindow ?? Infinity);
    next = Math.min(lapse > now ? lapse : now + wait, now + (settings.reconcileEvery ?? Infinity));
  } else if (isLive(head.lease, now) || now - raisedAt < HEAD_FOLLOWS_WITHIN) return;
  await watchUntil(asker, id, next);
  await asker.flags.remove(flag);
}

/** Gives a page of the states that were stored before the watch began their flags, and says where the next begins. */
export async function startWatchingStep(watcher: Watcher, state: LapseWatch): Promise<LapseWatch> {
  const { rows, next } = await watcher.subscriptions.scanPage(4 * PASS_PAGE, state.cursor);
  await forEachRow(rows.filter(isHead), async (head) => {
    const id = subscriptionIdOf(head.stream);
    if (id !== undefined) await startWatching(watcher, id, head, state.since);
  });
  return { ...state, cursor: next, coversAll: !next };
}
