import { UserError } from '../../../core/errors';
import { collect } from '../../../core/operations/operator';
import { parseExact } from '../../../core/protocol/exact-json';
import type { EventFilter, EventRow } from '../../../core/queries/event-filter';
import { findEvents } from '../../../core/queries/find-events';
import { reasonFor } from '../../../core/queries/reason';
import type { PendingRow } from '../../../core/store/inbox-row';
import { connect, type TargetOptions } from '../../connection/connect';
import { columns, isoTime, jsonLines, output, outputList } from '../../terminal/terminal';

interface EventSummary extends Pick<EventRow, 'eventId' | 'eventType' | 'state' | 'resourceId' | 'version'> {
  readonly receivedAt?: string;
  readonly [field: string]: unknown;
}

function summaryOf(row: EventRow): EventSummary {
  const { eventId, eventType, state, resourceId, version, organizationId, deliveryId, correlationId } = row;
  const receivedAt = isoTime(row.receivedAt);
  return { eventId, eventType, state, resourceId, version, organizationId, deliveryId, correlationId, receivedAt };
}

export async function list(options: TargetOptions & EventFilter): Promise<void> {
  const connection = await connect(options);
  const found = await collect(connection, 'Reading events', findEvents(connection, options), summaryOf);
  outputList(options, found, () => {
    if (found.length === 0) return ['No events match.'];
    const rows = found.map((each) => [
      each.receivedAt,
      each.eventId,
      each.state,
      each.eventType,
      each.resourceId,
      each.version,
    ]);
    return columns([['RECEIVED', 'EVENT', 'STATE', 'TYPE', 'RESOURCE', 'VERSION'], ...rows]);
  });
}

export async function show(eventId: string, options: TargetOptions): Promise<void> {
  const connection = await connect(options);
  const [stored, kept] = await Promise.all([connection.inbox.get(eventId), connection.quarantine.find(eventId)]);
  const [first, ...others] = [
    ...(stored ? [detailsOf(stored, await reasonFor(connection, stored))] : []),
    ...kept.map((row) => detailsOf(row, row.reason)),
  ];
  if (!first)
    throw new UserError(`There is no event ${eventId}. Look for it with: gvhook events list ${connection.target}`);
  output(options, { ...first, alsoQuarantined: others.length > 0 ? others : undefined }, () => [
    ...describe(first),
    ...others.flatMap((other) => ['', 'The same id is in the quarantine:', ...describe(other)]),
  ]);
}

interface EventDetails extends EventSummary {
  readonly history: readonly { readonly at?: string; readonly what: string; readonly by?: string }[];
  readonly event: unknown;
}

function detailsOf(row: EventRow, reason: string | undefined): EventDetails {
  const { retry, dueAt } = row as Partial<PendingRow>;
  return {
    ...summaryOf(row),
    reason,
    tries: retry?.tries,
    nextLookAt: row.state === 'failed' ? undefined : isoTime(dueAt),
    actedBy: row.actedBy,
    history: row.history.map((entry) => ({ ...entry, at: isoTime(entry.at) })),
    event: row.event === undefined ? null : parseExact(row.event),
  };
}

function describe({ history, event, ...fields }: EventDetails): string[] {
  return [
    ...columns(Object.entries(fields).filter(([, value]) => value !== undefined)),
    '',
    ...columns(history.map(({ at, what, by }) => [at, what, by ? `by ${by}` : ''])),
    ...(event === null ? [] : ['', ...jsonLines(event)]),
  ];
}
