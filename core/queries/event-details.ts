import { isoTime } from '../iso-time';
import { parseExact } from '../protocol/exact-json';
import { type InboxRow, isOfSubscription, isRequest, type PendingRow } from '../store/inbox-row';
import type { FieldChange } from './changes';
import type { EventRow } from './event-filter';
import { type EventSummary, summaryOf } from './event-summary';
import type { Reader } from './find-events';
import { historyRows } from './history-rows';
import { reasonFor } from './reason';
import { stateHistory } from './state-history';

export interface EventDetails extends EventSummary {
  readonly reason?: string;
  readonly nextLookAt?: string;
  readonly actedBy?: string;
  readonly history: readonly { readonly at?: string; readonly what: string; readonly by?: string }[];
  /** Against the state that was stored before it, if that is known. Only for an event that was applied, or waits to be. */
  readonly changed?: {
    readonly sinceVersion: number;
    readonly applied: boolean;
    readonly fields: readonly FieldChange[];
  };
  /** For `stringifyExact`. Null once it is erased or has expired. */
  readonly event: unknown;
}

/** Everything under that id: the inbox's event first, and then the quarantine's. */
export async function eventDetails(reader: Reader, eventId: string): Promise<EventDetails[]> {
  const [stored, kept] = await Promise.all([reader.inbox.get(eventId), reader.quarantine.find(eventId)]);
  return [
    ...(stored ? [detailsOf(stored, await reasonFor(reader, stored), await changedBy(reader, stored))] : []),
    ...kept.map((row) => detailsOf(row, row.reason)),
  ];
}

async function changedBy(reader: Reader, row: InboxRow): Promise<EventDetails['changed']> {
  if (!isOfSubscription(row) || isRequest(row)) return undefined;
  const head = await reader.subscriptions.head(row.stream);
  const places = stateHistory(head, await historyRows(reader, row, head, row.version + 1, 1)).flat();
  const place = places.findLast((each) => each.row?.eventId === row.eventId);
  return place?.changed && { ...place.changed, applied: place.applied === true };
}

function detailsOf(row: EventRow, reason: string | undefined, changed?: EventDetails['changed']): EventDetails {
  const { dueAt } = row as Partial<PendingRow>;
  return {
    ...summaryOf(row),
    reason,
    nextLookAt: row.state === 'failed' ? undefined : isoTime(dueAt),
    actedBy: row.actedBy,
    history: row.history.map((entry) => ({ ...entry, at: isoTime(entry.at) })),
    changed,
    event: row.event === undefined ? null : parseExact(row.event),
  };
}
