// What the sweeper measures beside the backlog, in seconds. A gauge that is not known is left out, and its alarm then
// keeps its state.
import { undefinedOn } from '../errors';
import { type FlaggedPage, flaggedPages } from '../queries/failing-events';
import { isUnfinished } from '../store/inbox-row';
import type { Metrics } from '../telemetry';
import { forEachRow } from './pass';
import type { Sweeper } from './sweep';

const MAX_FLAG_PAGES = 20;
/** A flag is written before its row, by an invocation that lasts at most this long. */
const ROW_FOLLOWS_WITHIN = 15 * 60_000;

export async function gauges(sweeper: Sweeper, now: number): Promise<Metrics> {
  const failingSince = await oldestFailure(sweeper, now);
  const quietSince = sweeper.settings.quietFor === undefined ? undefined : await lastArrival(sweeper, now);
  const secondsSince = (time: number): number => Math.max(now - time, 0) / 1000;
  return {
    ...(failingSince !== undefined && { FailingFor: secondsSince(failingSince) }),
    ...(quietSince !== undefined && { QuietFor: secondsSince(quietSince) }),
  };
}

/** `now` if nothing is failing. It removes the stale flags that it passes, and gives up if there are very many. */
async function oldestFailure(sweeper: Sweeper, now: number): Promise<number | undefined> {
  const isStale = ({ flag, row }: FlaggedPage['others'][number]): boolean =>
    !isUnfinished(row) || row.state === 'failed' || now - flag.at > ROW_FOLLOWS_WITHIN;
  let pages = 0;
  for await (const { failing, others } of flaggedPages(sweeper)) {
    await forEachRow(others.filter(isStale), ({ flag }) => sweeper.flags.remove(flag));
    if (failing[0]) return failing[0].retry.since;
    if (++pages === MAX_FLAG_PAGES) return undefined;
  }
  return now;
}

/** When the newest event was stored, or when the watch began if that is later. Undefined while the index fills. */
async function lastArrival({ control, inbox }: Sweeper, now: number): Promise<number | undefined> {
  const { quietWatchSince } = await control.read();
  if (quietWatchSince === undefined) await control.set('quietWatchSince', now);
  const times = [quietWatchSince ?? now];
  const readNewest = async (): Promise<number> => {
    await forEachRow(inbox.arrivals({ descending: true }, 1), async (shard) => {
      const newest = await shard[Symbol.asyncIterator]().next();
      if (!newest.done) times.push(newest.value.receivedAt);
    });
    return Math.max(...times);
  };
  return undefinedOn('ValidationException', readNewest());
}
