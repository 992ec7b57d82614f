import { type Layout, type QueryOptions, type Stored, stamp, type Table } from './table';

type Fields = Record<string, string | number | undefined>;

/** A table for `goodvision-webhooks/testing`. Rows are never changed in place, so they are shared, not copied. */
export class MemoryTable<Row> implements Table<Row> {
  private readonly partitions = new Map<unknown, Map<unknown, Stored<Row>>>();

  constructor(private readonly layout: Layout) {}

  async get(key: Partial<Row>): Promise<Stored<Row> | undefined> {
    const [partition, sortKey] = this.locate(key);
    return partition.get(sortKey);
  }

  async replace(previous: Stored<Row> | undefined, row: Row): Promise<Stored<Row> | undefined> {
    const [partition, sortKey] = this.locate(row);
    if (partition.get(sortKey)?.revision !== previous?.revision) return undefined;
    const stored = stamp(row);
    partition.set(sortKey, stored);
    return stored;
  }

  async delete(key: Partial<Row>): Promise<void> {
    const [partition, sortKey] = this.locate(key);
    partition.delete(sortKey);
  }

  async query(partition: string, { limit, index }: QueryOptions = {}): Promise<Stored<Row>[]> {
    const { partitionKey, sortKey = partitionKey } = index?.layout ?? this.layout;
    const order = (row: Row): string | number => (row as Fields)[sortKey] ?? '';
    const rows = index
      ? this.rows().filter((row) => (row as Fields)[partitionKey] === partition && Number(order(row)) <= index.upTo)
      : [...(this.partitions.get(partition)?.values() ?? [])];
    return rows.sort((a, b) => Number(order(a) > order(b)) - Number(order(a) < order(b))).slice(0, limit);
  }

  async *scan(): AsyncIterable<Stored<Row>> {
    yield* this.rows();
  }

  rows(): Stored<Row>[] {
    const rows: Stored<Row>[] = [];
    for (const partition of this.partitions.values()) for (const row of partition.values()) rows.push(row);
    return rows;
  }

  private locate(key: Partial<Row>): [Map<unknown, Stored<Row>>, unknown] {
    const { partitionKey, sortKey = partitionKey } = this.layout;
    const fields = key as Fields;
    const partition = this.partitions.get(fields[partitionKey]) ?? new Map();
    this.partitions.set(fields[partitionKey], partition);
    return [partition, fields[sortKey]];
  }
}
