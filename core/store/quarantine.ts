import type { Json } from '../protocol/body';
import { isId } from '../protocol/built-in-schema';
import { sha256 } from '../protocol/credentials';
import { isTestEventId } from '../protocol/events';
import { contentDigest } from '../protocol/exact-json';
import { type DeliveryHeaders, HEADER, isHeaderValue } from '../protocol/headers';
import type { Refusal } from '../protocol/refusal';
import type { WebhookRequest } from '../protocol/request';
import { organizationOf } from '../protocol/scope';
import type { HistoryEntry } from './inbox-row';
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

/** One event id may come with several contents, and each is kept. */
export const QUARANTINE_LAYOUT: Layout = { partitionKey: 'eventId', sortKey: 'digest' };

export const STATE_INDEX: IndexLayout = {
  name: 'byState',
  partitionKey: 'state',
  sortKey: 'receivedAt',
  sortKeyType: 'number',
  projected: [],
};

/** A `dropped` row has no content. It stands for a signed request that was refused before its event could be kept. */
export const QUARANTINE_STATES = ['test', 'quarantined', 'dropped'] as const;

const EXPIRES_AFTER_SECONDS = 30 * 24 * 3600;

/** Stands in for a header that is missing or malformed. */
const UNKNOWN = 'unknown';

export interface QuarantineRow {
  readonly eventId: string;
  readonly digest: string;
  readonly eventType: string;
  readonly state: (typeof QUARANTINE_STATES)[number];
  readonly reason?: string;
  readonly resourceId?: string;
  readonly version?: number;
  readonly organizationId?: string;
  readonly deliveryId: string;
  readonly correlationId?: string;
  readonly receivedAt: number;
  /** The event as JSON text, without its token. `erase` drops it. */
  readonly event?: string;
  readonly history: readonly HistoryEntry[];
  readonly actedBy?: string;
  /** In seconds, for DynamoDB's TTL. Only test events and dropped requests have it. */
  readonly expiresAt?: number;
}

export type QuarantineKey = Pick<QuarantineRow, 'eventId' | 'digest'>;

function expiryFrom(now: number): number {
  return Math.ceil(now / 1000) + EXPIRES_AFTER_SECONDS;
}

/** The row for a test event or, with its `refusal`, a refused one, which may have any shape. */
export function quarantineRow(
  { text, value }: Json,
  headers: DeliveryHeaders,
  now: number,
  refusal?: Refusal,
): QuarantineRow {
  const eventId = isHeaderValue(value.event_id) ? value.event_id : headers.eventId;
  return {
    eventId,
    digest: contentDigest(text),
    eventType: isHeaderValue(value.event_type) ? value.event_type : headers.eventType,
    state: refusal ? 'quarantined' : 'test',
    reason: refusal?.reason,
    resourceId: [value.resource_id].find(isId),
    version: Number.isSafeInteger(value.resource_version) ? Number(value.resource_version) : undefined,
    organizationId: organizationOf(value),
    deliveryId: headers.deliveryId,
    correlationId: [value.correlation_id].find(isId),
    receivedAt: now,
    event: text,
    history: [{ at: now, what: refusal ? 'quarantined' : 'received' }],
    // The id in the header is not signed, so only the body's can let a row expire.
    expiresAt: eventId === value.event_id && isTestEventId(eventId) ? expiryFrom(now) : undefined,
  };
}

export class Quarantine {
  constructor(private readonly table: Table<QuarantineRow>) {}

  /** Stores the ids in the headers and the reason. Nothing comes from the body, which may hold the token. */
  async recordDropped({ headers }: Pick<WebhookRequest, 'headers'>, refusal: Refusal, now: number): Promise<void> {
    const header = (name: string): string => [headers[name.toLowerCase()]].find(isHeaderValue) ?? UNKNOWN;
    await this.add({
      eventId: header(HEADER.eventId),
      // Each attempt has a nonce of its own, and so a row of its own.
      digest: sha256(header(HEADER.nonce)).toString('base64url'),
      eventType: header(HEADER.eventType),
      state: 'dropped',
      reason: refusal.reason,
      deliveryId: header(HEADER.deliveryId),
      receivedAt: now,
      history: [{ at: now, what: 'dropped' }],
      expiresAt: expiryFrom(now),
    });
  }

  /** False if it is there already. */
  async add(row: QuarantineRow): Promise<boolean> {
    return Boolean(await this.table.replace(undefined, row));
  }

  find(eventId: string): Promise<Stored<QuarantineRow>[]> {
    return firstRows(this.table, { partition: eventId }, Infinity);
  }

  /** Those that exist, in any order. */
  getMany(keys: readonly QuarantineKey[]): Promise<Stored<QuarantineRow>[]> {
    return manyRows(
      this.table,
      keys.map(({ eventId, digest }) => ({ eventId, digest })),
    );
  }

  arrivals(
    state: QuarantineRow['state'],
    range: Pick<Query, 'between' | 'descending'>,
    firstPage?: number,
  ): AsyncIterable<QuarantineKey & Pick<QuarantineRow, 'receivedAt'>> {
    return queryRows(this.table, { ...range, partition: state, index: STATE_INDEX }, firstPage);
  }

  async change({ eventId, digest }: QuarantineKey, edit: (row: QuarantineRow) => QuarantineRow): Promise<void> {
    await change(this.table, { eventId, digest }, (row) => row && edit(row));
  }

  remove({ eventId, digest }: QuarantineKey): Promise<void> {
    return this.table.delete({ eventId, digest });
  }

  scan(): AsyncIterable<Stored<QuarantineRow>> {
    return scanRows(this.table);
  }

  scanPage(limit: number, after?: Cursor): Promise<Page<QuarantineRow>> {
    return this.table.scan(limit, after);
  }
}
