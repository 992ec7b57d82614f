import { type InboxRow, RECONCILED } from './inbox-row';
import { change, type Layout, type Stored, type Table } from './table';

export const SUBSCRIPTIONS_LAYOUT: Layout = { partitionKey: 'stream', sortKey: 'position' };

/** Sorts before every waiting event, so that one query reads the head and the lowest of them. */
const HEAD = '#';

/** Where a stream stands. Writing it is the commit. */
export interface Head {
  readonly stream: string;
  readonly position: typeof HEAD;
  readonly version?: number;
  /** The subscription as JSON text. */
  readonly summary?: string;
  readonly organizationId?: string;
  /** Missing versions up to this one are no longer waited for. */
  readonly coveredTo?: number;
  /** `onChange` may have seen this version, whose event then failed. It is given no lower one. */
  readonly offered?: number;
  readonly lastCommit?: { readonly eventId: string; readonly replays: number };
}

/** An event that is held, being retried or failed. */
export interface Waiting {
  readonly stream: string;
  readonly position: string;
  readonly eventId: string;
  readonly version: number;
}

export type StreamRow = Head | Waiting;

export type HeadFields = Omit<Head, 'stream' | 'position'>;

export interface Stream {
  readonly head?: Stored<Head>;
  /** Lowest version first. */
  readonly waiting: readonly Waiting[];
}

export function isHead(row: StreamRow): row is Head {
  return row.position === HEAD;
}

/** By version, then by arrival. An answer from `reconcile` goes after the events of its version. */
export function positionOf({ version, eventType, receivedAt, eventId }: InboxRow): string {
  const padded = (value: number): string => String(value).padStart(16, '0');
  return [padded(version), Number(eventType === RECONCILED), padded(receivedAt), eventId].join('#');
}

export class Subscriptions {
  constructor(private readonly table: Table<StreamRow>) {}

  /** The head and at least the lowest `atLeast` waiting events, or all of them. */
  async read(stream: string, atLeast?: number): Promise<Stream> {
    const rows = await this.table.query(stream, { limit: atLeast && atLeast + 1 });
    const head = rows.find(isHead) as Stored<Head> | undefined;
    return { head, waiting: rows.filter((row) => !isHead(row)) as Waiting[] };
  }

  /** False if someone else has written the head since `previous`. */
  async saveHead(stream: string, previous: Stored<Head> | undefined, fields: HeadFields): Promise<boolean> {
    return (await this.table.replace(previous, { ...previous, ...fields, stream, position: HEAD })) !== undefined;
  }

  /** False if `edit` declined. */
  async changeHead(stream: string, edit: (head: Head | undefined) => HeadFields | undefined): Promise<boolean> {
    const key = { stream, position: HEAD } as const;
    const written = await change(this.table, key, (head) => {
      const fields = edit(head as Head | undefined);
      return fields && { ...head, ...fields, ...key };
    });
    return written !== undefined;
  }

  async startWaiting(row: InboxRow): Promise<void> {
    const { stream, eventId, version } = row;
    await this.table.replace(undefined, { stream, position: positionOf(row), eventId, version });
  }

  stopWaiting({ stream, position }: Pick<Waiting, 'stream' | 'position'>): Promise<void> {
    return this.table.delete({ stream, position });
  }

  scan(): AsyncIterable<Stored<StreamRow>> {
    return this.table.scan();
  }
}
