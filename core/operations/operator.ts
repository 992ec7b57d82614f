// An operation has two halves: a plan, which only reads, and its carrying out, which checks each item again. Either
// may be stopped at any point and run again. The command line, the inspector and the simulation all call these.
import pMap from 'p-map';
import type { HandlerList } from '../probe';
import type { StreamKey } from '../store/entries';
import type { Doorbell } from '../store/queue';
import type { Stores } from '../store/stores';
import type { HeadFields } from '../store/subscriptions';
import { isLive } from '../stream/lease';
import { type LookOptions, look, type Row, type Snapshot } from '../stream/look';
import { unfinishedCommit } from '../stream/plan';
import type { StreamAccess } from '../stream/processor';
import { afterCommit } from '../stream/transitions';
import { markCommitted, moveHead, Overtaken } from '../stream/writes';

const CONCURRENCY = 16;
const LEASE_POLL = 200;

/** Runs `work`, which calls `tick` once for each item that it has done. */
export type Progress = <T>(
  label: string,
  total: number | undefined,
  work: (tick: () => void) => Promise<T>,
) => Promise<T>;

export interface Operator extends StreamAccess, Stores {
  readonly doorbell: Doorbell;
  readonly progress: Progress;
  readonly processorTimeout?: number;
  /** Which handlers the processor has, where it can be asked. */
  listHandlers?(): Promise<HandlerList | undefined>;
}

/** Works on several items at once. The results keep the items' order. */
export function mapWithProgress<T, R>(
  { progress }: Pick<Operator, 'progress'>,
  label: string,
  items: readonly T[],
  work: (item: T) => Promise<R>,
): Promise<R[]> {
  return progress(label, items.length, (tick) =>
    pMap(items, (item) => work(item).finally(tick), { concurrency: CONCURRENCY }),
  );
}

/** The same for items that go in groups. The progress counts the items. */
export function mapGroupsWithProgress<T, R>(
  { progress }: Pick<Operator, 'progress'>,
  label: string,
  groups: readonly T[][],
  work: (group: T[]) => Promise<R[]>,
): Promise<R[]> {
  return progress(label, groups.flat().length, async (tick) => {
    const counted = (group: T[]): Promise<R[]> =>
      work(group).finally(() => {
        for (const _ of group) tick();
      });
    return (await pMap(groups, counted, { concurrency: CONCURRENCY })).flat();
  });
}

/** Keeps what `pick` makes of each row, so that the events themselves do not fill memory. */
export function collect<Row, T>(
  { progress }: Pick<Operator, 'progress'>,
  label: string,
  rows: AsyncIterable<Row>,
  pick: (row: Row) => T | false,
): Promise<T[]> {
  return progress(label, undefined, async (tick) => {
    const picked: T[] = [];
    for await (const row of rows) {
      const item = pick(row);
      if (item) picked.push(item);
      tick();
    }
    return picked;
  });
}

/** Waits until a lease has ended. It does not wait for the next: a stream with a backlog may not be free for hours. */
export async function untilEnded(
  { subscriptions, now, sleep }: Operator,
  stream: string,
  owner?: string,
): Promise<void> {
  for (;;) {
    const { lease } = await subscriptions.head(stream);
    if (lease?.owner !== owner || !isLive(lease, now())) return;
    await sleep(LEASE_POLL);
  }
}

/**
 * Does `work` once no handler of the stream is running and its last commit is finished: again from a new look, if it is
 * overtaken. The snapshot also has the row that `key` names.
 */
export async function whenFree<T>(
  operator: Operator,
  key: StreamKey & LookOptions,
  work: (snapshot: Snapshot) => Promise<T>,
): Promise<T> {
  for (;;) {
    const snapshot = await look(operator, key, { eventId: key.eventId, forOneStep: key.forOneStep });
    const { stream, head } = snapshot;
    const committed = unfinishedCommit(snapshot);
    try {
      if (isLive(head.lease, operator.now())) await untilEnded(operator, stream, head.lease?.owner);
      else if (committed) await finishAndRing(operator, head, committed, [committed]);
      else return await work(snapshot);
    } catch (error) {
      if (!(error instanceof Overtaken)) throw error;
    }
  }
}

/** Commits a row without running a handler, for `skip` and `import`. */
export async function commitByHand(
  operator: Operator,
  snapshot: Snapshot,
  row: Row,
  commit: HeadFields,
): Promise<void> {
  const { head, woken } = await moveHead(operator, snapshot, commit);
  await finishAndRing(operator, head, row, woken);
}

async function finishAndRing(operator: Operator, head: HeadFields, row: Row, rings: readonly Row[]): Promise<void> {
  await markCommitted(operator, row, (found) => afterCommit(found, head, operator.settings, operator.now()));
  await operator.doorbell.ringAll(rings);
}

export function groupBy<T>(items: readonly T[], keyOf: (item: T) => unknown): T[][] {
  const groups = new Map<unknown, T[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item)) ?? [];
    group.push(item);
    groups.set(keyOf(item), group);
  }
  return [...groups.values()];
}
