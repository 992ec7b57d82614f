import { isoTime } from '../iso-time';
import { parseExact } from '../protocol/exact-json';
import { type InboxRow, isOfSubscription, type PendingRow } from '../store/inbox-row';
import { changesBetween, type FieldChange } from './changes';
import type { EventRow } from './event-filter';
import { dataOf, type EventSummary, summaryOf } from './event-summary';
import type { Reader } from './find-events';
import { reasonFor } from './reason';

export interface EventDetails extends EventSummary {
  readonly reason?: string;
  readonly nextLookAt?: string;
  readonly actedBy?: string;
  readonly history: readonly { readonly at?: string; readonly what: string; readonly by?: string }[];
  /** Against the subscription's nearest earlier event, if both still have their content. */
  readonly changed?: { readonly sinceVersion: number; readonly fields: readonly FieldChange[] };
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

async function changedBy({ entries, inbox }: Reader, row: InboxRow): Promise<EventDetails['changed']> {
  const data = isOfSubscription(row) && dataOf(row);
  if (!data) return undefined;
  const [entry] = await entries.lastOfStream(row, row.version, 1);
  const previous = entry && (await inbox.get(entry.eventId));
  const before = previous && dataOf(previous);
  return before && { sinceVersion: previous.version, fields: changesBetween(before, data) };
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
