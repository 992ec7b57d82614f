import {
  type Cursor,
  type IndexLayout,
  type Layout,
  type Page,
  type Query,
  type Stored,
  stamp,
  type Table,
} from './table';

/** A table for `goodvision-webhooks/testing`. Rows are never changed in place, so they are shared, not copied. */
export class MemoryTable<Row> implements Table<Row> {
  private readonly partitions = new Map<unknown, Map<unknown, Stored<Row>>>();

  constructor(private readonly layout: Layout) {}

  async get(key: Partial<Row>): Promise<Stored<Row> | undefined> {
    const [partition, sortKey] = this.locate(key);
    return partition.get(sortKey);
  }

  async getMany(keys: readonly Partial<Row>[]): Promise<Stored<Row>[]> {
    return (await Promise.all(keys.map((key) => this.get(key)))).filter((row) => row !== undefined);
  }

  async replace<New extends Row>(
    previous: Stored<Row> | undefined,
    row: New,
    revision?: string,
  ): Promise<Stored<New> | undefined> {
    const [partition, sortKey] = this.locate(row);
    const stored = stamp(row, revision);
    const found = partition.get(sortKey)?.revision;
    if (found !== previous?.revision && found !== stored.revision) return undefined;
    partition.set(sortKey, stored);
    return stored;
  }

  async delete(key: Partial<Row>): Promise<void> {
    const [partition, sortKey] = this.locate(key);
    partition.delete(sortKey);
  }

  async query({ partition, index, between, descending }: Query, limit: number, after?: Cursor): Promise<Page<Row>> {
    const { partitionKey, sortKey = partitionKey } = index ?? this.layout;
    const matches = (row: Row): boolean => {
      const { [partitionKey]: name, [sortKey]: value } = row as Cursor;
      if (name !== partition || value === undefined) return false;
      return !between || (value >= between[0] && value <= between[1]);
    };
    const rows = index ? this.rows() : [...(this.partitions.get(partition)?.values() ?? [])];
    return this.page(rows.filter(matches), [sortKey], descending ? -1 : 1, limit, after);
  }

  async scan(limit: number, after?: Cursor, index?: IndexLayout): Promise<Page<Row>> {
    const rows = this.rows().filter((row) => !index || (row as Cursor)[index.partitionKey] !== undefined);
    return this.page(rows, [], 1, limit, after);
  }

  rows(): Stored<Row>[] {
    const rows: Stored<Row>[] = [];
    for (const partition of this.partitions.values()) for (const row of partition.values()) rows.push(row);
    return rows;
  }

  /** Sorted by `orderBy`, and then by the table's own key. */
  private page(rows: Stored<Row>[], orderBy: string[], direction: number, limit: number, after?: Cursor): Page<Row> {
    const { partitionKey, sortKey = partitionKey } = this.layout;
    const keys = [...orderBy, partitionKey, sortKey];
    const compare = (a: unknown, b: unknown): number => {
      const [left, right] = [a as Cursor, b as Cursor];
      const key = keys.find((each) => left[each] !== right[each]);
      return key === undefined ? 0 : direction * ((left[key] ?? '') < (right[key] ?? '') ? -1 : 1);
    };
    const remaining = (after ? rows.filter((row) => compare(row, after) > 0) : rows).sort(compare);
    const last = remaining.length > limit ? (remaining[limit - 1] as Cursor) : undefined;
    const next = last && (Object.fromEntries(keys.map((key) => [key, last[key]])) as Cursor);
    return { rows: remaining.slice(0, limit), next };
  }

  private locate(key: Partial<Row>): [Map<unknown, Stored<Row>>, unknown] {
    const { partitionKey, sortKey = partitionKey } = this.layout;
    const fields = key as Cursor;
    const partition = this.partitions.get(fields[partitionKey]) ?? new Map();
    this.partitions.set(fields[partitionKey], partition);
    return [partition, fields[sortKey]];
  }
}
