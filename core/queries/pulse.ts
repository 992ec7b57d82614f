// Tells a page that polls whether to read anything again.
import { backfillOf } from '../migrations/backfill';
import { sha256 } from '../protocol/credentials';
import { QUARANTINE_STATES } from '../store/quarantine';
import type { Key, Reader } from './event-keys';
import { firstOf } from './merge';

/** Of those that are due soonest, and as many failed ones. */
const WATCHED = 10;

export interface Pulse {
  /** Changes when an event arrives, or an unfinished one moves on. */
  readonly marker: string;
  readonly pause?: { readonly since: string; readonly by: string; readonly alarmAt: string };
}

/**
 * It costs the same at any size of table. Both of the inbox's indexes have 16 shards, so it makes 37 small reads, which
 * come to about 20 read units: the newest key of each shard, the first few that are due, the pause and the newest row.
 */
export async function pulseOf({ inbox, quarantine, control }: Reader): Promise<Pulse> {
  const state = await control.read();
  const range = { descending: true };
  // An index cannot be read until it is complete.
  const lists: AsyncIterable<Key>[] =
    backfillOf(state).stage === 'done'
      ? [...inbox.arrivals(range, 1), ...QUARANTINE_STATES.map((each) => quarantine.arrivals(each, range, 1))]
      : [];
  const [arrivals, due, failed] = await Promise.all([
    Promise.all(lists.map((keys) => firstOf(keys, 1))),
    inbox.due('work', Number.MAX_SAFE_INTEGER, WATCHED),
    inbox.failed(WATCHED),
  ]);
  // The event that someone is most likely watching, even if many others are due before it.
  const [newest] = arrivals
    .flat()
    .filter(({ digest }) => !digest)
    .sort((a, b) => b.receivedAt - a.receivedAt);
  const revision = newest && (await inbox.get(newest.eventId))?.revision;
  const pause = state.pauses?.current;
  const seen = [
    arrivals.flat().map(({ eventId, receivedAt }) => [eventId, receivedAt]),
    [...due, ...failed].map(({ eventId, dueAt }) => [eventId, dueAt]),
    revision,
    pause?.alarmAt,
  ];
  return {
    marker: sha256(JSON.stringify(seen)).toString('base64url', 0, 12),
    pause: pause && {
      since: new Date(pause.from).toISOString(),
      by: pause.by,
      alarmAt: new Date(pause.alarmAt).toISOString(),
    },
  };
}
