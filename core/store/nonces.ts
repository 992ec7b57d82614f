import { change, type Layout, type Table } from './table';

export const NONCES_LAYOUT: Layout = { partitionKey: 'id' };

/** How long a nonce is remembered. It outlasts the request's timestamp, which is accepted for 300 s either way. */
const NONCE_SECONDS = 15 * 60;

interface NonceRow {
  readonly id: string;
  /** In seconds, for DynamoDB's TTL. That can delete days late, so an expired row may still be read. */
  readonly expiresAt: number;
}

export class Nonces {
  constructor(private readonly table: Table<NonceRow>) {}

  /** Records the nonce. False if an earlier request used it and it has not expired. */
  async reserve(nonce: string, now: number): Promise<boolean> {
    const row = { id: `nonce#${nonce}`, expiresAt: Math.ceil(now / 1000) + NONCE_SECONDS };
    if (await this.table.replace(undefined, row)) return true;
    const takeIfExpired = (taken?: NonceRow): NonceRow | undefined =>
      taken && taken.expiresAt * 1000 > now ? undefined : row;
    return (await change(this.table, { id: row.id }, takeIfExpired)) !== undefined;
  }
}
