import { change, type Stored, type Table } from './table';

/**
 * A receiver reads the change window, and the secrets after a mismatch, at most once in this many milliseconds. So a
 * command that changes either waits this long before it reports success.
 */
export const REREAD_INTERVAL = 1000;

const ID = 'change-window';
const KEEP_AFTER_CLOSING_SECONDS = 24 * 3600;

export interface ChangeWindowRow {
  readonly id: string;
  readonly openUntil?: number;
  /** In seconds, for DynamoDB's TTL. */
  readonly expiresAt: number;
}

/**
 * The time during which an operator is changing a credential. While it is open, a request that does not match our
 * credentials gets 503, which GoodVision retries, in place of a 4xx, which it does not. It is one row of the nonces table.
 */
export class ChangeWindow {
  constructor(private readonly table: Table<ChangeWindowRow>) {}

  /** The row's revision changes with every write, which tells a receiver to read the secrets again. */
  read(): Promise<Stored<ChangeWindowRow> | undefined> {
    return this.table.get({ id: ID });
  }

  async open(openUntil: number, now: number): Promise<void> {
    await change(this.table, { id: ID }, () => windowRow(openUntil, now));
  }

  /** Rewrites the row, and leaves the window open or closed as it is. */
  async touch(now: number): Promise<void> {
    await change(this.table, { id: ID }, (row) => windowRow(row?.openUntil ?? 0, now));
  }

  close(now: number): Promise<void> {
    return this.open(0, now);
  }
}

function windowRow(openUntil: number, now: number): ChangeWindowRow {
  return { id: ID, openUntil, expiresAt: Math.ceil(Math.max(openUntil, now) / 1000) + KEEP_AFTER_CLOSING_SECONDS };
}

export function isOpen(window: ChangeWindowRow | undefined, now: number): boolean {
  return (window?.openUntil ?? 0) > now;
}
