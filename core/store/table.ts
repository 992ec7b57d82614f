import { randomUUID } from 'node:crypto';

/** The layout of the rows. Every release refuses a higher one, and the last release runs beside this one in a deploy. */
export const FORMAT = 1;

const PAGE_ROWS = 1000;
/** How many keys DynamoDB reads in one call. */
export const BATCH = 100;

export interface Layout {
  readonly partitionKey: string;
  readonly sortKey?: string;
}

export interface IndexLayout extends Layout {
  readonly name: string;
  readonly sortKey: string;
  readonly sortKeyType: 'number' | 'string';
  /** What the index holds beside the keys. A change to one of these costs a write to the index. */
  readonly projected: readonly string[];
}

/** `revision` is random and new with every write, so it also names the write's owner. */
export type Stored<Row> = Row & { readonly format: number; readonly revision: string };

export interface Query {
  readonly partition: string;
  readonly index?: IndexLayout;
  /** The lowest and the highest sort key, both included. */
  readonly between?: readonly [number, number] | readonly [string, string];
  readonly descending?: boolean;
}

/** The key of the last row that was read. */
export type Cursor = Readonly<Record<string, string | number>>;

/** A page may be short, or empty, with more to come. */
export interface Page<Row> {
  readonly rows: Stored<Row>[];
  readonly next?: Cursor;
}

/** The few things that we ask of DynamoDB. Every read but an index's is consistent. */
export interface Table<Row> {
  get(key: Partial<Row>): Promise<Stored<Row> | undefined>;
  /** Those that exist of at most BATCH different keys, in any order. */
  getMany(keys: readonly Partial<Row>[]): Promise<Stored<Row>[]>;
  /**
   * Writes `row` if the stored one is still `previous`, or there is none and `previous` is undefined. A call that is
   * repeated with the same `revision` also succeeds if the first one landed and only its reply was lost.
   */
  replace<New extends Row>(
    previous: Stored<Row> | undefined,
    row: New,
    revision?: string,
  ): Promise<Stored<New> | undefined>;
  delete(key: Partial<Row>): Promise<void>;
  query(query: Query, limit: number, after?: Cursor): Promise<Page<Row>>;
  scan(limit: number, after?: Cursor, index?: IndexLayout): Promise<Page<Row>>;
}

export function stamp<Row>(row: Row, revision: string = randomUUID()): Stored<Row> {
  return { ...row, format: FORMAT, revision };
}

/** Every sort key that starts with `prefix`, from `prefix + from` on. Our keys go on in ASCII. */
export function startingWith(prefix: string, from = ''): readonly [string, string] {
  return [prefix + from, `${prefix}\x7f`];
}

/** A whole number as text that sorts as the number does. */
export function sortable(value: number): string {
  return String(value).padStart(16, '0');
}

export async function firstRows<Row>(table: Table<Row>, query: Query, limit: number): Promise<Stored<Row>[]> {
  const rows: Stored<Row>[] = [];
  let after: Cursor | undefined;
  do {
    const page = await table.query(query, Math.min(limit - rows.length, PAGE_ROWS), after);
    rows.push(...page.rows);
    after = page.next;
  } while (after && rows.length < limit);
  return rows;
}

/** A reader that expects to stop early asks for a small `firstPage`. Each further page is twice the size. */
export function queryRows<Row>(
  table: Table<Row>,
  query: Query,
  firstPage?: number,
  start?: Cursor,
): AsyncIterable<Stored<Row>> {
  return rowsOf((limit, after) => table.query(query, limit, after ?? start), firstPage);
}

export function scanRows<Row>(table: Table<Row>, index?: IndexLayout): AsyncIterable<Stored<Row>> {
  return rowsOf((limit, after) => table.scan(limit, after, index));
}

/** Those that exist of any number of different keys, in any order. */
export async function manyRows<Row>(table: Table<Row>, keys: readonly Partial<Row>[]): Promise<Stored<Row>[]> {
  const rows: Stored<Row>[] = [];
  for (let at = 0; at < keys.length; at += BATCH) rows.push(...(await table.getMany(keys.slice(at, at + BATCH))));
  return rows;
}

async function* rowsOf<Row>(
  read: (limit: number, after?: Cursor) => Promise<Page<Row>>,
  firstPage: number = PAGE_ROWS,
): AsyncIterable<Stored<Row>> {
  let after: Cursor | undefined;
  let limit = firstPage;
  do {
    const page = await read(Math.min(limit, PAGE_ROWS), after);
    yield* page.rows;
    after = page.next;
    limit *= 2;
  } while (after);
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
    if (edited === undefined) return undefined;
    const written = await table.replace(previous, edited);
    if (written) return written;
  }
}
