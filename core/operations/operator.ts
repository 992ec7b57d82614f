// An operation has two halves: a plan, which only reads, and its carrying out, which checks each item again. Either
// may be stopped at any point and run again. The command line, the inspector and the simulation all call these.
import pMap from 'p-map';
import type { HandlerList } from '../probe';
import type { Doorbell } from '../store/queue';
import type { Stores } from '../store/stores';
import type { Stream } from '../store/subscriptions';
import { isLive } from '../stream/lease';
import { Overtaken, type StreamAccess } from '../stream/processor';

const CONCURRENCY = 16;
export const LEASE_POLL = 200;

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

/** Waits until no handler of the stream is running, and does `work`: again from a new `read`, if it is overtaken. */
export async function whenFree<Seen extends Stream, T>(
  { now, sleep }: Operator,
  read: () => Promise<Seen>,
  work: (stream: Seen) => Promise<T>,
): Promise<T> {
  for (;;) {
    const stream = await read();
    if (isLive(stream.head?.lease, now())) {
      await sleep(LEASE_POLL);
      continue;
    }
    try {
      return await work(stream);
    } catch (error) {
      if (!(error instanceof Overtaken)) throw error;
    }
  }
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
