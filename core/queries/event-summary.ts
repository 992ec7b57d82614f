import { isoTime } from '../iso-time';
import { isObject, type JsonObject, parseExact } from '../protocol/exact-json';
import type { EventRow } from './event-filter';

type Ids = 'eventId' | 'eventType' | 'resourceId' | 'organizationId' | 'deliveryId' | 'correlationId';

/** An event's line in a list. `state` is ours. `status`, `plan` and `member` are from its content, while that is kept. */
export interface EventSummary extends Pick<EventRow, Ids | 'state' | 'version'> {
  readonly receivedAt?: string;
  readonly status?: string;
  readonly plan?: string;
  readonly member?: string;
  /** How many attempts have failed, while it is unfinished. */
  readonly tries?: number;
}

export function summaryOf(row: EventRow): EventSummary {
  const { eventId, eventType, state, resourceId, version, organizationId, deliveryId, correlationId } = row;
  // A quarantined event may have any shape.
  const data = row.event === undefined ? undefined : JSON.parse(row.event).data;
  return {
    ...{ eventId, eventType, state, resourceId, version, organizationId, deliveryId, correlationId },
    receivedAt: isoTime(row.receivedAt),
    status: textOf(data?.status),
    plan: textOf(data?.plan_code),
    member: textOf(data?.subject_id),
    tries: 'retry' in row ? row.retry?.tries : undefined,
  };
}

/** The event's `data`, with every digit, for `stringifyExact`. */
export function dataOf({ event }: EventRow): JsonObject | undefined {
  return event === undefined ? undefined : [parseExact(event).data].find(isObject);
}

export function textOf(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}
