import { sha256 } from '../protocol/credentials';
import { contentDigest } from '../protocol/exact-json';
import { digestOf, type InboxRow, isEvent, isFinished } from './inbox-row';
import {
  type Cursor,
  change,
  firstRows,
  type IndexLayout,
  type Layout,
  manyRows,
  type Page,
  type Query,
  queryRows,
  type Stored,
  scanRows,
  type Table,
} from './table';

export const INBOX_LAYOUT: Layout = { partitionKey: 'eventId' };

/** Sparse: a row is here only while something remains to be done with it. */
export const DUE_INDEX: IndexLayout = {
  name: 'due',
  partitionKey: 'dueShard',
  sortKey: 'dueAt',
  sortKeyType: 'number',
  projected: ['resourceId'],
};

/** Every row. It holds nothing that changes, so it is written once for each event. */
export const TIME_INDEX: IndexLayout = {
  name: 'byTime',
  partitionKey: 'timeShard',
  sortKey: 'receivedAt',
  sortKeyType: 'number',
  projected: [],
};

/** One index partition takes 1,000 writes a second. Stored rows name their shard, so this may only grow. */
const SHARDS = Array.from({ length: 16 }, (_, shard) => shard);
const FAILED_SHARD = 'failed';
const FIRST_PAGE = 100;

/** Rows that wait for `retention` have their own partitions, so that they never delay real work. */
type Lane = 'work' | 'expiry';

export interface DueRow {
  readonly eventId: string;
  readonly resourceId: string;
  readonly dueAt: number;
}

type Arrival = Pick<InboxRow, 'eventId' | 'receivedAt'>;

type Admission =
  { readonly outcome: 'new' | 'duplicate'; readonly row: Stored<InboxRow> } | { readonly outcome: 'conflict' };

export class Inbox {
  constructor(private readonly table: Table<InboxRow>) {}

  /** Stores a row unless its event id is known. The first content under an id always stays. */
  async admit(row: InboxRow): Promise<Admission> {
    const written = await this.save(undefined, indexedByTime(row));
    if (written) return { outcome: 'new', row: written };
    const known = await this.get(row.eventId);
    if (!known) return this.admit(row);
    const same = (row.event !== undefined && known.event === row.event) || digestOf(known) === digestOf(row);
    return same ? { outcome: 'duplicate', row: known } : { outcome: 'conflict' };
  }

  get(eventId: string): Promise<Stored<InboxRow> | undefined> {
    return this.table.get({ eventId });
  }

  /** Whether it has this event, or had it before `erase` or `retention`. */
  async knows(eventId: string, event: string): Promise<boolean> {
    const row = await this.get(eventId);
    return row !== undefined && digestOf(row) === contentDigest(event);
  }

  /** Those that exist, in any order. */
  getMany(eventIds: Iterable<string>): Promise<Stored<InboxRow>[]> {
    return manyRows(
      this.table,
      [...new Set(eventIds)].map((eventId) => ({ eventId })),
    );
  }

  /** Undefined if someone else has written the row since `previous`. */
  save<Row extends InboxRow>(previous: Stored<InboxRow> | undefined, row: Row): Promise<Stored<Row> | undefined> {
    return this.table.replace(previous, withDueShard(row));
  }

  change(eventId: string, edit: (row: InboxRow) => InboxRow | undefined): Promise<Stored<InboxRow> | undefined> {
    return change(this.table, { eventId }, (row) => {
      const edited = row && edit(row);
      return edited && withDueShard(edited);
    });
  }

  /** Oldest first. The index lags the table, so a row may have moved on. */
  async due(lane: Lane, now: number, limit: number): Promise<DueRow[]> {
    // Rows spread evenly, so twice a shard's share is enough. A shard whose page is full may have more, so nothing that
    // is due after that page's last row is returned.
    const share = Math.min(limit, Math.ceil((2 * limit) / SHARDS.length) + 50);
    const pages = await Promise.all(SHARDS.map((shard) => this.firstDue(`${lane}#${shard}`, now, share)));
    const knownTo = Math.min(...pages.map((page) => page[share - 1]?.dueAt ?? now));
    const rows = pages.flat().filter(({ dueAt }) => dueAt <= knownTo);
    return rows.sort((a, b) => a.dueAt - b.dueAt).slice(0, limit);
  }

  failed(limit: number): Promise<DueRow[]> {
    return this.firstDue(FAILED_SHARD, Number.MAX_SAFE_INTEGER, limit);
  }

  /** The rows that are pending, held or not yet published, and are due by `time`. In no order. */
  async *withWorkBy(time: number = Number.MAX_SAFE_INTEGER): AsyncIterable<DueRow> {
    const between = [0, time] as const;
    const queries = SHARDS.map((shard): Query => ({ partition: `work#${shard}`, index: DUE_INDEX, between }));
    // Most often each shard has one short page, so the first pages are read side by side.
    const pages = await Promise.all(queries.map((query) => this.table.query(query, FIRST_PAGE)));
    for (const [at, { rows, next }] of pages.entries()) {
      yield* rows as DueRow[];
      if (next) yield* queryRows(this.table, queries[at] as Query, undefined, next) as AsyncIterable<DueRow>;
    }
  }

  /** Every row that is unfinished, or has yet to be published. In no order. */
  async *withWork(): AsyncIterable<DueRow> {
    yield* this.withWorkBy();
    yield* this.allFailed();
  }

  allFailed(): AsyncIterable<DueRow> {
    return queryRows(this.table, { partition: FAILED_SHARD, index: DUE_INDEX }) as AsyncIterable<DueRow>;
  }

  /** One list for each shard, each in order of arrival. */
  arrivals(range: Pick<Query, 'between' | 'descending'>, firstPage?: number): AsyncIterable<Arrival>[] {
    return SHARDS.map((shard) =>
      queryRows(this.table, { ...range, partition: String(shard), index: TIME_INDEX }, firstPage),
    );
  }

  scan(): AsyncIterable<Stored<InboxRow>> {
    return scanRows(this.table);
  }

  scanPage(limit: number, after?: Cursor): Promise<Page<InboxRow>> {
    return this.table.scan(limit, after);
  }

  private firstDue(partition: string, upTo: number, limit: number): Promise<DueRow[]> {
    return firstRows(this.table, { partition, index: DUE_INDEX, between: [0, upTo] }, limit) as Promise<DueRow[]>;
  }
}

function shardOf({ eventId }: InboxRow): number {
  return sha256(eventId).readUInt8() % SHARDS.length;
}

export function indexedByTime<Row extends InboxRow>(row: Row): Row {
  return isEvent(row) ? { ...row, timeShard: String(shardOf(row)) } : row;
}

function withDueShard<Row extends InboxRow>(row: Row): Row {
  if (row.dueAt === undefined) return { ...row, dueShard: undefined };
  if (row.state === 'failed') return { ...row, dueShard: FAILED_SHARD };
  const lane: Lane = isFinished(row) && row.event !== undefined && !row.unpublished ? 'expiry' : 'work';
  return { ...row, dueShard: `${lane}#${row.timeShard ?? shardOf(row)}` };
}
