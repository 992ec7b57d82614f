import type { Json } from '../protocol/body';
import { sha256 } from '../protocol/credentials';
import { isSubscriptionType, type WebhookEvent } from '../protocol/events';
import { contentDigest } from '../protocol/exact-json';
import { organizationOf } from '../protocol/scope';

export const INBOX_STATES = ['pending', 'held', 'processed', 'superseded', 'failed'] as const;
export type InboxState = (typeof INBOX_STATES)[number];

/** The type of the row that carries a `reconcile` answer to `onChange`. GoodVision never sends it. */
export const RECONCILED = 'gvhook.reconciled';

/** How long a ring gets to arrive before the sweeper may ring again. */
export const RING_GRACE = 10_000;

const MAX_HISTORY = 20;

export interface HistoryEntry {
  readonly at: number;
  readonly what: string;
  readonly by?: string;
}

/** Times are in milliseconds since 1970. */
export interface InboxRow {
  readonly eventId: string;
  readonly eventType: string;
  readonly resourceId: string;
  readonly version: number;
  /** The partition of the subscriptions table in which this event is ordered and committed. */
  readonly stream: string;
  readonly organizationId?: string;
  readonly deliveryId?: string;
  readonly correlationId?: string;
  readonly receivedAt: number;
  /** The event as JSON text, without its token. `erase` and `retention` put `digest` in its place. */
  readonly event?: string;
  readonly digest?: string;
  readonly state: InboxState;
  readonly history: readonly HistoryEntry[];
  /** The operator who last acted on it. */
  readonly actedBy?: string;
  /** When the sweeper should ring for it. Every unfinished row has one. */
  readonly dueAt?: number;
  readonly dueShard?: string;
  readonly heldSince?: number;
  /** When the gap before it is next dealt with. */
  readonly holdUntil?: number;
  /** It may run although earlier versions are missing. */
  readonly pastGap?: boolean;
  /** How often an operator has asked for it to run again. */
  readonly replays?: number;
  readonly retry?: { readonly tries: number; readonly since: number; readonly nextAt: number };
  /** Written before user code that may kill the process, so that finding it here means that it did. */
  readonly running?: 'handler' | 'reconcile';
  readonly error?: string;
  readonly finishedAt?: number;
  /** Committed, but the event bus has not taken it yet. */
  readonly unpublished?: boolean;
}

export function subscriptionStream(subscriptionId: string): string {
  return `subscription#${subscriptionId}`;
}

export function isVersioned(type: string): boolean {
  return isSubscriptionType(type) || type === RECONCILED;
}

/** A notice is later than another only if both are about the same resource and the same member. */
function streamOf({ event_type: type, resource_id: id, data }: WebhookEvent): string {
  if (isVersioned(type)) return subscriptionStream(id);
  return `notice#${sha256(JSON.stringify([type, id, data.subject_id])).toString('base64url')}`;
}

export function newRow({ text, value }: Json<WebhookEvent>, deliveryId: string | undefined, now: number): InboxRow {
  return {
    eventId: value.event_id,
    eventType: value.event_type,
    resourceId: value.resource_id,
    version: value.resource_version,
    stream: streamOf(value),
    organizationId: organizationOf(value),
    deliveryId,
    correlationId: value.correlation_id || undefined,
    receivedAt: now,
    event: text,
    state: 'pending',
    history: [{ at: now, what: 'received' }],
    dueAt: now + RING_GRACE,
  };
}

export function isFinished({ state }: InboxRow): boolean {
  return state === 'processed' || state === 'superseded';
}

export function digestOf(row: Pick<InboxRow, 'event' | 'digest'>): string | undefined {
  return row.event === undefined ? row.digest : contentDigest(row.event);
}

/** Adds a line to a row's history, which keeps its first line and its latest ones. */
export function noted(row: InboxRow, entry: HistoryEntry): InboxRow {
  const history = [...row.history, entry];
  if (history.length > MAX_HISTORY) history.splice(1, 1);
  return { ...row, history, actedBy: entry.by ?? row.actedBy };
}

/** Without what only an unfinished row needs. */
export function atRest(row: InboxRow): InboxRow {
  const { dueAt, heldSince, holdUntil, pastGap, retry, running, error, unpublished, ...rest } = row;
  return rest;
}

/** Keeps ids, version and a digest, so that a redelivery is still a duplicate. */
export function withoutContent(row: InboxRow): InboxRow {
  return { ...atRest(row), event: undefined, digest: digestOf(row), state: isFinished(row) ? row.state : 'superseded' };
}
