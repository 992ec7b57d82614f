import { MemoryTable } from '../../core/store/memory-table';
import type { Layout, Table } from '../../core/store/table';
import type { Actor } from './actor';
import type { World } from './world';

export const INDEX_LAG = 5000;

/** A table whose calls take time and may fail, and whose indexes lag and hold only what they project. */
export class FaultyTable {
  private readonly table: MemoryTable<object>;
  /** The table as its indexes have seen it. */
  private readonly indexed: MemoryTable<object>;
  private unindexed: { key: string; at: number; apply: () => void }[] = [];

  constructor(
    private readonly world: World,
    private readonly layout: Layout,
    private readonly onWrite = (_row, _before, _actor: Actor) => {},
  ) {
    this.table = new MemoryTable(layout);
    this.indexed = new MemoryTable(layout);
  }

  rows() {
    return this.table.rows();
  }

  openFor(actor: Actor): Table<never> {
    const { table } = this;
    const call = (effect) => actor.call('store', effect);
    return {
      get: (key) => call(() => table.get(key)),
      getMany: (keys) => call(async () => (await table.getMany(keys)).reverse()),
      scan: (limit, after, index) => call(() => table.scan(this.shortPage(limit), after, index)),
      // An index is stale anyway, so its 16 shards need no turn each.
      query: (query, limit, after) =>
        query.index
          ? this.readIndex(query, limit, after)
          : call(() => table.query(query, this.shortPage(limit), after)),
      replace: (previous, row, revision) => call(() => this.replace(previous, row, revision, actor)),
      delete: (key) =>
        call(() => {
          this.world.trace?.(actor, 'delete', key);
          this.indexLater(key, () => this.indexed.delete(key));
          return table.delete(key);
        }),
    };
  }

  private shortPage(limit: number) {
    return this.world.faults.chance(0.05) ? Math.min(limit, 2) : limit;
  }

  private async replace(previous, row, revision, actor: Actor) {
    const before = await this.table.get(row);
    const stored = await this.table.replace(previous, row, revision);
    this.world.trace?.(actor, stored ? 'write' : 'refused', row);
    if (!stored || stored.revision === before?.revision) return stored;
    this.onWrite(stored, before, actor);
    this.indexLater(row, () => this.indexed.replace(before, stored, stored.revision));
    return stored;
  }

  /** Writes to one row reach the indexes in order. */
  private indexLater(row, apply: () => void) {
    const { scheduler, dice } = this.world;
    const key = `${row[this.layout.partitionKey]} ${row[this.layout.sortKey]}`;
    const earlier = this.unindexed.findLast((write) => write.key === key)?.at ?? 0;
    this.unindexed.push({ key, apply, at: Math.max(earlier, scheduler.now + dice.below(INDEX_LAG)) });
  }

  private async readIndex(query, limit, after) {
    const { now } = this.world.scheduler;
    if (this.unindexed.some(({ at }) => at <= now)) {
      for (const { at, apply } of this.unindexed) if (at <= now) apply();
      this.unindexed = this.unindexed.filter(({ at }) => at > now);
    }
    const page = await this.indexed.query(query, limit, after);
    if (page.rows.length === 0) return page;
    const { index } = query;
    const names = [...Object.values(this.layout), index.partitionKey, index.sortKey, ...index.projected];
    return { ...page, rows: page.rows.map((row) => Object.fromEntries(names.map((name) => [name, row[name]]))) };
  }
}
