// One look at a stream: its head, and the event whose turn it is. It rests on consistent reads of stored rows alone.
import type { Place, StreamKey } from '../store/entries';
import {
  type InboxRow,
  isFinished,
  isOfSubscription,
  isUnfinished,
  positionOf,
  RECONCILED,
  type UnfinishedRow,
} from '../store/inbox-row';
import type { Hint } from '../store/ring';
import type { StreamStores } from '../store/stores';
import type { HeadFields, Stream } from '../store/subscriptions';
import type { Stored } from '../store/table';
import type { Clock } from './clock';
import { goesBeforeLaterVersions, isBetweenTries } from './version-rules';

/** Enough for the stored version, the next, and a few twins. More are read if these decide nothing. */
const PAGE = 6;

export type Row = Stored<UnfinishedRow>;

export interface Target extends Hint {
  /** The event that was rung for. */
  readonly eventId?: string;
}

export interface View extends Stream, StreamKey {
  /** The entries from the stream's version on, as far as they were read. */
  readonly entries: readonly Place[];
  /** The event that was rung for. */
  readonly rungInAnyState?: Stored<InboxRow>;
  /** The same, unless it is finished. */
  readonly rung?: Row;
  /** The last commit's event, if it is not yet marked as finished. */
  readonly committed?: Row;
  /** The event whose turn it is. */
  readonly next?: Row;
  /** Whether any event may come after `next`. */
  readonly hasMore: boolean;
  /** Finished events that are still on the waiting list. */
  readonly leftOver: readonly InboxRow[];
  /** The highest version below that of `next` whose content is gone. Nothing can fill it, so it is not waited for. */
  readonly emptiedTo?: number;
}

type ReadRow = (eventId: string | undefined) => Promise<Stored<InboxRow> | undefined>;

/**
 * The head is read before the rows. Whoever runs, commits or erases one of them after that writes the head, so a lease
 * that is taken on this head proves that they are still as they were read.
 */
export async function lookAt(stores: StreamStores & Clock, target: Target): Promise<View> {
  const { stream, resourceId, near } = target;
  const [{ head, waiting }, guessed] = await Promise.all([
    stores.subscriptions.read(stream, PAGE),
    stores.entries.ofStream(target, near, PAGE),
  ]);
  // A notice at the stored version is never too late, so it need not be found before the version moves.
  const from = head?.version === undefined ? 0 : head.version + Number(!isOfSubscription(target));
  const guessServes = near === from || (near < from && guessed.length < PAGE);
  let limit = PAGE + (head?.twins?.count ?? 0);
  let page = guessServes && limit === PAGE ? guessed : await stores.entries.ofStream(target, from, limit);

  const above = page.find(({ version }) => version > (head?.version ?? -1));
  const readRow = await readAhead(stores, [target.eventId, head?.lastCommit?.eventId, above?.eventId]);
  const [rung, last] = await Promise.all([readRow(target.eventId), readRow(head?.lastCommit?.eventId)]);
  const known = {
    stream,
    resourceId,
    head,
    waiting,
    rungInAnyState: rung,
    rung: isUnfinished(rung) ? rung : undefined,
    committed: isUnfinished(last) && (last.replays ?? 0) === head?.lastCommit?.replays ? last : undefined,
  };
  for (;;) {
    const entries = page.filter(({ version }) => version >= from);
    // Notices that fail are in nobody's way, so there is no need to look past a page of them.
    const readTo = page.length === limit && isOfSubscription(target) ? page.at(-1)?.position : undefined;
    const turn = await findTurn({ ...known, entries }, readTo, readRow, stores.now());
    if (turn.next || readTo === undefined) return { ...known, entries, ...turn };
    // From the start again: an event may have been acknowledged in the part that was read already.
    limit *= 2;
    page = await stores.entries.ofStream(target, from, limit);
  }
}

/** The order is unknown past the position `readTo`, if one is given. */
async function findTurn(
  { stream, head, waiting, entries, rung }: Omit<View, 'hasMore' | 'leftOver'>,
  readTo: string | undefined,
  readRow: ReadRow,
  now: number,
): Promise<Pick<View, 'next' | 'hasMore' | 'leftOver' | 'emptiedTo'>> {
  const state: HeadFields = head ?? {};
  const rungMayRun = rung !== undefined && !isBetweenTries(rung, now);
  const twinsDone = state.twins && entries[state.twins.count - 1]?.eventId === state.twins.eventId;
  const all = [...entries.slice(twinsDone ? state.twins?.count : 0), ...waiting];
  if (rung) all.push({ ...rung, position: positionOf(rung) });
  const places = [...new Map(all.map((place) => [place.eventId, place])).values()]
    .filter(({ position }) => readTo === undefined || position <= readTo)
    .sort((a, b) => (a.position < b.position ? -1 : 1));

  const leftOver: InboxRow[] = [];
  const emptied: number[] = [];
  for (const [at, { eventId }] of places.entries()) {
    const row = await readRow(eventId);
    if (row?.stream !== stream) continue;
    const isListed = waiting.some((item) => item.eventId === eventId);
    if (isFinished(row)) {
      if (isListed) leftOver.push(row);
      if (row.event === undefined && row.eventType !== RECONCILED) emptied.push(row.version);
    } else if (isListed || goesBeforeLaterVersions(state, row) || (row === rung && rungMayRun)) {
      const emptiedTo = emptied.findLast((version) => version < row.version);
      return { next: row, hasMore: readTo !== undefined || at + 1 < places.length, leftOver, emptiedTo };
    }
  }
  return { hasMore: false, leftOver };
}

/** Reads the `likely` rows in one call, and any other when asked. None is read twice, since two reads could disagree. */
async function readAhead({ inbox }: StreamStores, likely: readonly (string | undefined)[]): Promise<ReadRow> {
  const ids = [...new Set(likely)].filter((id) => id !== undefined);
  const found = await inbox.getMany(ids);
  const rows = new Map(ids.map((id) => [id, found.find(({ eventId }) => eventId === id)]));
  return async (eventId) => {
    if (eventId === undefined) return undefined;
    if (!rows.has(eventId)) rows.set(eventId, await inbox.get(eventId));
    return rows.get(eventId);
  };
}
