import { change, type Layout, type Stored, type Table } from './table';

export const NONCES_LAYOUT: Layout = { partitionKey: 'id' };

/** Longer than a timestamp stays valid: 300 s on either side of now. */
const NONCE_SECONDS = 15 * 60;
const WINDOW_ID = 'change-window';
const WINDOW_ROW_SECONDS = 24 * 3600;

/** A nonce, or the one row that holds the change window. */
export interface NonceRow {
  readonly id: string;
  /** In seconds, for DynamoDB's TTL. That deletes days late, so no reader may rely on it. */
  readonly expiresAt: number;
  readonly openUntil?: number;
}

export class Nonces {
  constructor(private readonly table: Table<NonceRow>) {}

  /** False if the nonce is in use. */
  async reserve(nonce: string, now: number): Promise<boolean> {
    const row = { id: `nonce#${nonce}`, expiresAt: Math.ceil(now / 1000) + NONCE_SECONDS };
    if (await this.table.replace(undefined, row)) return true;
    const takeIfExpired = (taken?: NonceRow): NonceRow | undefined =>
      taken && taken.expiresAt * 1000 > now ? undefined : row;
    return (await change(this.table, { id: row.id }, takeIfExpired)) !== undefined;
  }

  /** Its revision changes whenever an operator opens the window or retires credentials. */
  changeWindow(): Promise<Stored<NonceRow> | undefined> {
    return this.table.get({ id: WINDOW_ID });
  }

  /** A time in the past closes the window. */
  async setChangeWindow(openUntil: number, now: number): Promise<void> {
    const expiresAt = Math.ceil(Math.max(openUntil, now) / 1000) + WINDOW_ROW_SECONDS;
    await change(this.table, { id: WINDOW_ID }, () => ({ id: WINDOW_ID, openUntil, expiresAt }));
  }
}

export function isOpen(window: NonceRow | undefined, now: number): boolean {
  return (window?.openUntil ?? 0) > now;
}
