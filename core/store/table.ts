import { randomUUID } from 'node:crypto';

/** The layout of the rows that this release writes. */
export const FORMAT = 1;

export interface Layout {
  readonly partitionKey: string;
  readonly sortKey?: string;
}

export interface IndexLayout extends Layout {
  readonly name: string;
  /** A number. */
  readonly sortKey: string;
  readonly projected: readonly string[];
}

/** `revision` is random and new with every write, so it also names the write's owner. */
export type Stored<Row> = Row & { readonly format: number; readonly revision: string };

export interface QueryOptions {
  readonly limit?: number;
  /** Read this index, up to and including a value of its sort key. */
  readonly index?: { readonly layout: IndexLayout; readonly upTo: number };
}

/** The few things that we ask of DynamoDB. Every read but an index's is consistent. */
export interface Table<Row> {
  get(key: Partial<Row>): Promise<Stored<Row> | undefined>;
  /** Writes `row` if the stored one is still `previous`, or there is none and `previous` is undefined. */
  replace(previous: Stored<Row> | undefined, row: Row): Promise<Stored<Row> | undefined>;
  delete(key: Partial<Row>): Promise<void>;
  query(partition: string, options?: QueryOptions): Promise<Stored<Row>[]>;
  scan(): AsyncIterable<Stored<Row>>;
}

export function stamp<Row>(row: Row): Stored<Row> {
  return { ...row, format: FORMAT, revision: randomUUID() };
}

/** Reads a row, edits it and writes it back, again if someone else wrote first. An edit of undefined writes nothing. */
export async function change<Row>(
  table: Table<Row>,
  key: Partial<Row>,
  edit: (row: Stored<Row> | undefined) => Row | undefined,
): Promise<Stored<Row> | undefined> {
  for (;;) {
    const previous = await table.get(key);
    const edited = edit(previous);
    const written = edited && (await table.replace(previous, edited));
    if (!edited || written) return written;
  }
}
