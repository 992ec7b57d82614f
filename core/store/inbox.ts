import { sha256 } from '../protocol/credentials';
import { digestOf, type InboxRow, isFinished } from './inbox-row';
import { change, type IndexLayout, type Layout, type Stored, type Table } from './table';

export const INBOX_LAYOUT: Layout = { partitionKey: 'eventId' };

/** Sparse: a row is here only while something remains to be done with it. */
export const DUE_INDEX: IndexLayout = {
  name: 'due',
  partitionKey: 'dueShard',
  sortKey: 'dueAt',
  projected: ['resourceId'],
};

/** One index partition takes 1,000 writes a second. Stored rows name their shard, so this may only grow. */
const SHARDS = 16;
const FAILED_SHARD = 'failed';

/** Rows that wait for `retention` have their own partitions, so that they never delay real work. */
export type Lane = 'work' | 'expiry';

export type DueRow = Required<Pick<InboxRow, 'eventId' | 'resourceId' | 'dueAt'>>;

export type Admission =
  { readonly outcome: 'new' | 'duplicate'; readonly row: Stored<InboxRow> } | { readonly outcome: 'conflict' };

export class Inbox {
  constructor(private readonly table: Table<InboxRow>) {}

  /** Stores a row unless its event id is known. The first content under an id always stays. */
  async admit(row: InboxRow): Promise<Admission> {
    const written = await this.save(undefined, row);
    if (written) return { outcome: 'new', row: written };
    const known = await this.get(row.eventId);
    if (!known) return this.admit(row);
    const same = (row.event !== undefined && known.event === row.event) || digestOf(known) === digestOf(row);
    return same ? { outcome: 'duplicate', row: known } : { outcome: 'conflict' };
  }

  get(eventId: string): Promise<Stored<InboxRow> | undefined> {
    return this.table.get({ eventId });
  }

  /** Undefined if someone else has written the row since `previous`. */
  save(previous: Stored<InboxRow> | undefined, row: InboxRow): Promise<Stored<InboxRow> | undefined> {
    return this.table.replace(previous, sharded(row));
  }

  change(eventId: string, edit: (row: InboxRow) => InboxRow | undefined): Promise<Stored<InboxRow> | undefined> {
    return change(this.table, { eventId }, (row) => {
      const edited = row && edit(row);
      return edited && sharded(edited);
    });
  }

  /** Oldest first. The index lags the table, so a row may have moved on. */
  async due(lane: Lane, now: number, limit: number): Promise<DueRow[]> {
    // Rows spread evenly, so twice a shard's share is enough. Past the end of a full page the order is unknown.
    const share = Math.min(limit, Math.ceil((2 * limit) / SHARDS) + 50);
    const shards = Array.from({ length: SHARDS }, (_, shard) => this.fromIndex(`${lane}#${shard}`, now, share));
    const pages = await Promise.all(shards);
    const knownTo = Math.min(...pages.map((page) => page[share - 1]?.dueAt ?? now));
    const rows = pages.flat().filter(({ dueAt }) => dueAt <= knownTo);
    return rows.sort((a, b) => a.dueAt - b.dueAt).slice(0, limit);
  }

  failed(limit: number): Promise<DueRow[]> {
    return this.fromIndex(FAILED_SHARD, Number.MAX_SAFE_INTEGER, limit);
  }

  scan(): AsyncIterable<Stored<InboxRow>> {
    return this.table.scan();
  }

  private fromIndex(shard: string, upTo: number, limit: number): Promise<DueRow[]> {
    return this.table.query(shard, { limit, index: { layout: DUE_INDEX, upTo } }) as Promise<DueRow[]>;
  }
}

function sharded(row: InboxRow): InboxRow {
  if (row.dueAt === undefined) return { ...row, dueShard: undefined };
  if (row.state === 'failed') return { ...row, dueShard: FAILED_SHARD };
  const lane: Lane = isFinished(row) && !row.unpublished ? 'expiry' : 'work';
  return { ...row, dueShard: `${lane}#${sha256(row.eventId).readUInt8() % SHARDS}` };
}
