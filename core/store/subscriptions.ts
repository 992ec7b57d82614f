// Each stream's own partition of the subscriptions table: its head, and the list of its waiting events.
// The table's other partitions belong to entries.ts, flags.ts, control.ts and erasures.ts.
import { type EventFacts, positionOf } from './inbox-row';
import { type Cursor, firstRows, type Layout, type Page, type Stored, scanRows, type Table } from './table';

export const SUBSCRIPTIONS_LAYOUT: Layout = { partitionKey: 'stream', sortKey: 'position' };

/** Sorts before every waiting event, so that one query reads the head and the lowest of them. */
export const HEAD = '#';

/** The right to run user code for a stream. Nobody else writes the head until it has ended. */
export interface Lease {
  readonly owner: string;
  /** After this, its owner is dead. */
  readonly until: number;
  readonly eventId: string;
  /** Set while `reconcile` runs. `eventId` then names the request, or the held event whose gap is asked about. */
  readonly reconciling?: true;
}

interface Commit {
  readonly eventId: string;
  /** The row's `replays`, which tells one run of an event from the next. */
  readonly replays: number;
  /** The operator who skipped it. */
  readonly skippedBy?: string;
}

/** Where a stream stands. Writing it is the commit. With the example's summary it just fits one write unit, 1 KB. */
export interface HeadFields {
  readonly version?: number;
  /** The subscription as JSON text. */
  readonly summary?: string;
  /** When `summary` was written, or last confirmed. Release 0.1.0 did not record it. */
  readonly storedAt?: number;
  readonly organizationId?: string;
  /** Missing versions up to this one are no longer waited for. */
  readonly coveredTo?: number;
  /** `onChange` may have seen this version, which is not committed. It is given no lower one. */
  readonly offered?: number;
  /** The skipped event whose state `onChange` may not have seen. */
  readonly unseen?: string;
  /** The first `count` entries at `version` have had their turn, if the last of them is still `eventId`. */
  readonly twins?: { readonly count: number; readonly eventId: string };
  /** The last `import --replace`, and the version that it replaced. */
  readonly replaced?: { readonly at: number; readonly by: string; readonly version?: number };
  readonly lease?: Lease;
  readonly lastCommit?: Commit;
}

export interface Head extends HeadFields {
  readonly stream: string;
  readonly position: typeof HEAD;
}

/** An event that is held, or is failing in the way of later versions. Release 0.1.0 orders by these alone. */
export interface Waiting {
  readonly stream: string;
  readonly position: string;
  readonly eventId: string;
  readonly version: number;
}

export type StreamRow = Head | Waiting;

export interface Stream {
  readonly head?: Stored<Head>;
  /** Lowest version first. */
  readonly waiting: readonly Waiting[];
}

export function isHead(row: StreamRow): row is Head {
  return row.position === HEAD;
}

export class Subscriptions {
  constructor(private readonly table: Table<StreamRow>) {}

  /** The head and at least the lowest `atLeast` waiting events, or all of them. */
  async read(stream: string, atLeast = Infinity): Promise<Stream> {
    const rows = await firstRows(this.table, { partition: stream }, atLeast + 1);
    const head = rows.find(isHead) as Stored<Head> | undefined;
    return { head, waiting: rows.filter((row) => !isHead(row)) as Waiting[] };
  }

  /** Changes the given fields. Undefined if someone else has written the head since `previous`. */
  saveHead(
    stream: string,
    previous: Stored<Head> | undefined,
    fields: HeadFields,
    revision?: string,
  ): Promise<Stored<Head> | undefined> {
    return this.table.replace<Head>(previous, { ...previous, ...fields, stream, position: HEAD }, revision);
  }

  async startWaiting(row: EventFacts): Promise<void> {
    const { stream, eventId, version } = row;
    await this.table.replace(undefined, { stream, position: positionOf(row), eventId, version });
  }

  stopWaiting(row: EventFacts): Promise<void> {
    return this.table.delete({ stream: row.stream, position: positionOf(row) });
  }

  /** The whole table, with the rows of its other partitions. */
  scan(): AsyncIterable<Stored<StreamRow>> {
    return scanRows(this.table);
  }

  scanPage(limit: number, after?: Cursor): Promise<Page<StreamRow>> {
    return this.table.scan(limit, after);
  }
}
