// Each stream's head, in a partition of its own in the subscriptions table.
// The table's other partitions belong to entries.ts, flags.ts, control.ts and erasures.ts.
import { type ControlRow, type ControlState, controlKey, controlState, type Topic } from './control';
import { ORGANIZATION_INDEX } from './entries';
import { subscriptionIdOf } from './inbox-row';
import { type Cursor, firstRows, type Layout, manyRows, type Page, type Stored, scanRows, type Table } from './table';

export const SUBSCRIPTIONS_LAYOUT: Layout = { partitionKey: 'stream', sortKey: 'position' };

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
  /** It set the state. */
  readonly moved?: true;
}

/** Where a stream stands. Writing it is the commit. With the example's summary it just fits one write unit, 1 KB. */
export interface HeadFields {
  readonly version?: number;
  /** The subscription as JSON text. */
  readonly summary?: string;
  /** When `summary` was written, or last confirmed. */
  readonly storedAt?: number;
  /** `storedAt` is the time of an import, which many states may share. */
  readonly imported?: true;
  /** The sweeper's last check since `storedAt`, and how many in a row have failed. */
  readonly unconfirmed?: { readonly at: number; readonly failures: number };
  /** The version that started the subscription, if its activation has never run. */
  readonly startedWithoutActivation?: number;
  readonly organizationId?: string;
  /** Missing versions up to this one are not waited for. This alone lets a gap be passed, whoever decided it. */
  readonly coveredTo?: number;
  /** `onChange` may have seen this version, which is not committed. It is given no lower one. */
  readonly offered?: number;
  /** The skipped event whose state `onChange` may not have seen. */
  readonly unseen?: string;
  /** An event that cannot be true together with the state at `version`. */
  readonly contradiction?: { readonly eventId: string; readonly at: number; readonly version?: number };
  /** The last `import --replace`, and the highest version that any has replaced. */
  readonly replaced?: { readonly at: number; readonly by: string; readonly version?: number };
  readonly lease?: Lease;
  readonly lastCommit?: Commit;
}

export interface Head extends HeadFields {
  readonly stream: string;
  readonly position: typeof HEAD;
}

/** A head as it was read. A stream that has none yet has an empty one, without a revision. */
export type SeenHead = HeadFields & { readonly revision?: string };

export function isHead<Row extends { readonly position?: string }>(row: Row): row is Row & Head {
  return row.position === HEAD;
}

export class Subscriptions {
  constructor(private readonly table: Table<Head | ControlRow>) {}

  async head(stream: string): Promise<SeenHead> {
    const rows = await firstRows(this.table, { partition: stream, between: [HEAD, HEAD] }, 1);
    return rows.find(isHead) ?? {};
  }

  /** Those that exist, in any order. */
  heads(streams: readonly string[]): Promise<Stored<Head>[]> {
    return manyRows(this.table, streams.map(keyOf)) as Promise<Stored<Head>[]>;
  }

  /** The head and some of the control rows, in one call. */
  async headAnd(stream: string, topics: readonly Topic[]): Promise<{ head: SeenHead; control: ControlState }> {
    const rows = await this.table.getMany([keyOf(stream), ...topics.map(controlKey)]);
    return { head: rows.find(isHead) ?? {}, control: controlState(rows.filter((row) => !isHead(row)) as ControlRow[]) };
  }

  /** Changes the given fields. Undefined if someone else has written the head since `previous`. */
  saveHead(stream: string, previous: SeenHead, fields: HeadFields, revision?: string): Promise<SeenHead | undefined> {
    const stored = previous.revision === undefined ? undefined : (previous as Stored<Head>);
    return this.table.replace<Head>(stored, { ...previous, ...fields, ...keyOf(stream) }, revision);
  }

  /** Every subscription's stream. It reads the index, which lags by a moment and holds no subscription's entries. */
  async *streams(): AsyncIterable<string> {
    for await (const { stream } of scanRows(this.table, ORGANIZATION_INDEX)) if (subscriptionIdOf(stream)) yield stream;
  }

  /** The whole table, with the rows of its other partitions. */
  scan(): AsyncIterable<Stored<Head | ControlRow>> {
    return scanRows(this.table);
  }

  scanPage(limit: number, after?: Cursor): Promise<Page<Head | ControlRow>> {
    return this.table.scan(limit, after);
  }
}

function keyOf(stream: string): Pick<Head, 'stream' | 'position'> {
  return { stream, position: HEAD };
}
