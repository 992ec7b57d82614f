// What the sweeper measures beside the backlog. A gauge that is not known is left out, and its alarm then
// keeps its state.
import { undefinedOn } from '../errors';
import { type FlaggedPage, flaggedPages } from '../queries/failing-events';
import { lapseFlags } from '../queries/lapsed';
import type { ControlState, Pauses } from '../store/control';
import { isUnfinished } from '../store/inbox-row';
import { NO_PAUSES, unpausedSince } from '../stream/pause';
import type { Metrics } from '../telemetry';
import { forEachRow } from './pass';
import type { Sweeper } from './sweep';

const MAX_FLAG_PAGES = 20;
const MAX_COUNTED_LAPSES = 10;
const MAX_LAPSE_FLAGS = 500;
/** A flag is written before its row, by an invocation that lasts at most this long. */
const ROW_FOLLOWS_WITHIN = 15 * 60_000;

export async function gauges(sweeper: Sweeper, state: ControlState, now: number): Promise<Metrics> {
  const { quietFor, lapseWindow, reconcileEvery } = sweeper.settings;
  const { pauses = NO_PAUSES } = state;
  const failingSince = await oldestFailure(sweeper, now);
  const quietSince = quietFor === undefined ? undefined : await lastArrival(sweeper, state, now);
  const lapsed = (lapseWindow ?? reconcileEvery) === undefined ? undefined : await countLapsed(sweeper, now);
  return {
    ...(failingSince !== undefined && { FailingFor: waitedFor(pauses, failingSince, now) }),
    ...(quietSince !== undefined && { QuietFor: Math.max(now - quietSince, 0) / 1000 }),
    ...(lapsed !== undefined && { Lapsed: pauses.current ? 0 : lapsed }),
    PauseOverdue: Number(now >= (pauses.current?.alarmAt ?? Infinity)),
  };
}

/** In seconds. During a pause the alarms about waiting are quiet, and afterwards the pause does not count. */
export function waitedFor(pauses: Pauses, since: number, now: number): number {
  return pauses.current ? 0 : unpausedSince(pauses, since, now) / 1000;
}

/** It removes the stale flags that it passes, and stops counting early. */
async function countLapsed(sweeper: Sweeper, now: number): Promise<number> {
  let lapsed = 0;
  let read = 0;
  for await (const { flag, holds } of lapseFlags(sweeper, now)) {
    if (holds) lapsed++;
    else await sweeper.flags.remove(flag);
    if (lapsed === MAX_COUNTED_LAPSES || ++read === MAX_LAPSE_FLAGS) break;
  }
  return lapsed;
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
async function lastArrival(
  { control, inbox }: Sweeper,
  { quietWatchSince }: ControlState,
  now: number,
): Promise<number | undefined> {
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
