// An event as the inbox holds it, in each of its states. core/stream/transitions.ts moves it between them.
// Times are in milliseconds since 1970.
import { sha256 } from '../protocol/credentials';
import { isSubscriptionType, type WebhookEvent } from '../protocol/events';
import { contentDigest } from '../protocol/exact-json';
import { sortable } from './table';

export const UNFINISHED_STATES = ['pending', 'held', 'failed'] as const;
export const FINISHED_STATES = ['processed', 'superseded', 'skipped'] as const;
export const INBOX_STATES = [...UNFINISHED_STATES, ...FINISHED_STATES] as const;
export type InboxState = (typeof INBOX_STATES)[number];
export type FinishedState = (typeof FINISHED_STATES)[number];

/** The type of the row that carries a `reconcile` answer to `onChange`. GoodVision never sends it. */
export const RECONCILED = 'gvhook.reconciled';

/** The type of the row that carries an imported state. It runs no handler. */
export const IMPORTED = 'gvhook.imported';

/** The types of the rows that core/stream/request.ts makes. */
export const RESYNC = 'gvhook.resync';
export const CHECK = 'gvhook.check';
export type RequestType = typeof RESYNC | typeof CHECK;

const SUBSCRIPTION_PREFIX = 'subscription#';

export interface HistoryEntry {
  readonly at: number;
  readonly what: string;
  readonly by?: string;
}

/** What a row has in every state. */
export interface EventFacts {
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
  readonly history: readonly HistoryEntry[];
  /** The operator who last acted on it. */
  readonly actedBy?: string;
  /** How often an operator has asked for it to run again. */
  readonly replays?: number;
  /** A `reconcile` answer that `import --replace` took back. It may not be replayed. */
  readonly withdrawn?: true;
  /** Each time that its summary became the stored state. Empty if it has finished and never did. */
  readonly setStateAt?: readonly number[] | 'unknown';
  /** Its partition in the index by time. Requests and imports are not in that index. */
  readonly timeShard?: string;
}

export interface Retry {
  readonly tries: number;
  /** The first failure. */
  readonly since: number;
  readonly nextAt: number;
  /** The owner of the lease under which it last failed, so that no failure is counted twice. */
  readonly lease?: string;
  /** How many of the latest tries in a row ended with an expired lease. */
  readonly deaths?: number;
  /** `onChange` returned in one of the tries, and what failed came after it. */
  readonly stateGiven?: boolean;
}

interface Work extends EventFacts {
  /** The event as JSON text, without its token. */
  readonly event: string;
  /** When the sweeper should ring for it. For a failed row, when it failed. */
  readonly dueAt: number;
  readonly heldSince?: number;
  /** When the gap before it last set off the alarm. */
  readonly overdueAt?: number;
  /** It failed without being in the way. Later versions go ahead, and it is retried instead of superseded. */
  readonly failsAlone?: boolean;
  readonly retry?: Retry;
  readonly error?: string;
}

export interface PendingRow extends Work {
  readonly state: 'pending';
}

export interface HeldRow extends Work {
  readonly state: 'held';
  readonly heldSince: number;
}

export interface FailedRow extends Work {
  readonly state: 'failed';
  readonly retry: Retry;
  readonly error: string;
}

/**
 * What came of a check, or of a resync with no state to give. The first four outcomes compare the answer from
 * `reconcile` with the stored state.
 */
export interface CheckResult {
  readonly outcome:
    | 'newer'
    | 'same'
    | 'other status'
    | 'older'
    | 'no answer'
    | 'error'
    | 'no reconcile'
    | 'erased'
    | 'not lapsed';
  readonly version?: number;
  /** The event that brings the newer state. */
  readonly eventId?: string;
}

export interface FinishedRow extends EventFacts {
  readonly state: FinishedState;
  readonly event: string;
  readonly finishedAt: number;
  /** When it is next offered to the event bus if it is `unpublished`, and otherwise when `retention` ends. */
  readonly dueAt?: number;
  readonly unpublished?: boolean;
  /** What a skipped event last failed with, or a check's `reconcile`. */
  readonly error?: string;
  readonly result?: CheckResult;
}

/** After `erase` or `retention`. The digest of the content stays, so that a redelivery is still a duplicate. */
export interface EmptiedRow extends EventFacts {
  readonly state: FinishedState;
  readonly event?: undefined;
  readonly digest: string;
  readonly finishedAt?: number;
  /** It was erased before it had finished, and its stream has yet to go on without it. */
  readonly dueAt?: number;
  readonly unpublished?: undefined;
  readonly error?: undefined;
  readonly result?: undefined;
}

export type UnfinishedRow = PendingRow | HeldRow | FailedRow;
export type InboxRow = UnfinishedRow | FinishedRow | EmptiedRow;

export function isFinished(row: InboxRow): row is FinishedRow | EmptiedRow {
  return FINISHED_STATES.includes(row.state as FinishedState);
}

export function isUnfinished<Row extends InboxRow>(row: Row | undefined): row is Row & UnfinishedRow {
  return row !== undefined && !isFinished(row);
}

export function isRequest({ eventType }: Pick<EventFacts, 'eventType'>): boolean {
  return eventType === RESYNC || eventType === CHECK;
}

/** False for the rows that we make ourselves, which have no reaction. */
export function isFromGoodVision(row: Pick<EventFacts, 'eventType'>): boolean {
  return row.eventType !== RECONCILED && isEvent(row);
}

/** False for requests and imports, which are neither listed with the events nor published. */
export function isEvent(row: Pick<EventFacts, 'eventType'>): boolean {
  return row.eventType !== IMPORTED && !isRequest(row);
}

/** When its summary last became the stored state, if it ever did. A row that does not say is taken to have set it. */
export function lastSetStateAt(row: InboxRow): number | undefined {
  if (row.setStateAt !== 'unknown') return row.setStateAt?.at(-1);
  return isFinished(row) && row.state !== 'superseded' ? (row.finishedAt ?? 0) : undefined;
}

export function digestOf(row: InboxRow): string {
  return row.event === undefined ? row.digest : contentDigest(row.event);
}

export function subscriptionStream(subscriptionId: string): string {
  return SUBSCRIPTION_PREFIX + subscriptionId;
}

/** Undefined for any other stream. */
export function subscriptionIdOf(stream: string): string | undefined {
  return stream.startsWith(SUBSCRIPTION_PREFIX) ? stream.slice(SUBSCRIPTION_PREFIX.length) : undefined;
}

/** False for a notice: an event, such as a membership's, that only says "look again". */
export function isOfSubscription({ stream }: Pick<EventFacts, 'stream'>): boolean {
  return stream.startsWith(SUBSCRIPTION_PREFIX);
}

/** A notice is later than another only if both are about the same resource and the same member. */
export function streamOf({ event_type: type, resource_id: id, data }: WebhookEvent): string {
  if (isSubscriptionType(type) || type === RECONCILED || type === IMPORTED) return subscriptionStream(id);
  return `notice#${sha256(JSON.stringify([type, id, data.subject_id])).toString('base64url')}`;
}

/** An event's place in its stream: by version, then by arrival. An answer from `reconcile` is last in its version. */
export function positionOf({ version, eventType, receivedAt, eventId }: EventFacts): string {
  return [sortable(version), Number(eventType === RECONCILED), sortable(receivedAt), eventId].join('#');
}

export function inStreamOrder(a: EventFacts, b: EventFacts): number {
  return positionOf(a) < positionOf(b) ? -1 : 1;
}
