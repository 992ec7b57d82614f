import { INBOX_STATES, type InboxRow, isOfSubscription } from '../store/inbox-row';
import { QUARANTINE_STATES, type QuarantineRow } from '../store/quarantine';

export type EventRow = InboxRow | QuarantineRow;

/** The findings of `doctor` whose events no other filter picks out. */
export const FINDING_NAMES = ['retrying', 'unseen', 'contradictions', 'misfiled'] as const;
export type FindingName = (typeof FINDING_NAMES)[number];

export interface EventFilter {
  readonly state?: readonly string[];
  readonly type?: string;
  readonly since?: number;
  readonly until?: number;
  readonly subscription?: string;
  readonly organization?: string;
  readonly deliveryId?: string;
  readonly correlationId?: string;
  /** Only the inbox's events that are not a subscription's, such as membership events. */
  readonly noticesOnly?: boolean;
  /** Only the events of that finding. A row does not show this, so `findKeys` applies it and `matches` does not. */
  readonly finding?: FindingName;
}

export const EVENT_STATES: readonly string[] = [...INBOX_STATES, ...QUARANTINE_STATES];

export function hasFilter(filter: EventFilter): boolean {
  const { state, type, since, until, subscription, organization, deliveryId, correlationId, finding } = filter;
  return [state, type, since, until, subscription, organization, deliveryId, correlationId, finding].some(
    (value) => value !== undefined,
  );
}

/** Whether a table whose rows have these states needs to be read at all. */
export function mayMatch({ state }: EventFilter, states: readonly string[]): boolean {
  return !state || state.some((name) => states.includes(name));
}

export function isInPeriod({ since = 0, until = Infinity }: EventFilter, row: Pick<EventRow, 'receivedAt'>): boolean {
  return row.receivedAt >= since && row.receivedAt <= until;
}

export function matches(filter: EventFilter, row: EventRow): boolean {
  const is = (wanted: string | undefined, value: string | undefined): boolean =>
    wanted === undefined || wanted === value;
  return (
    mayMatch(filter, [row.state]) &&
    (!filter.noticesOnly || ('stream' in row && !isOfSubscription(row))) &&
    isInPeriod(filter, row) &&
    is(filter.type, row.eventType) &&
    is(filter.subscription, row.resourceId) &&
    is(filter.organization, row.organizationId) &&
    is(filter.deliveryId, row.deliveryId) &&
    is(filter.correlationId, row.correlationId)
  );
}

export function inVersionOrder(a: Pick<EventRow, 'version' | 'receivedAt'>, b: typeof a): number {
  return (a.version ?? 0) - (b.version ?? 0) || a.receivedAt - b.receivedAt;
}
