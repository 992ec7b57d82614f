import { UserError } from '../../../core/errors';
import { parseExact } from '../../../core/protocol/exact-json';
import { type EventFilter, type EventRow, matches, mayMatch } from '../../../core/queries/event-filter';
import { INBOX_STATES, type InboxRow } from '../../../core/store/inbox-row';
import { QUARANTINE_STATES } from '../../../core/store/quarantine';
import { type Connection, connect, type TargetOptions } from '../../connection/connect';
import { collect } from '../../terminal/progress';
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
  const { inbox, quarantine } = await connect(options);
  const pick = (row: EventRow): EventSummary | false =>
    // An erased row is kept only so that a redelivery stays out. It waits for nobody.
    matches(options, row) && !(row.state === 'quarantined' && row.event === undefined) && summaryOf(row);
  const found = [
    ...(mayMatch(options, INBOX_STATES) ? await collect('Reading the inbox', inbox.scan(), pick) : []),
    ...(mayMatch(options, QUARANTINE_STATES) ? await collect('Reading the quarantine', quarantine.scan(), pick) : []),
  ];
  found.sort(({ receivedAt: a = '' }, { receivedAt: b = '' }) => Number(a > b) - Number(a < b));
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
    throw new UserError(`There is no event ${eventId}. Look for it with: gvhook events list ${connection.flags}`);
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
  const { retry, dueAt } = row as Partial<InboxRow>;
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

async function reasonFor({ subscriptions }: Connection, row: InboxRow): Promise<string | undefined> {
  if (row.event === undefined) return 'Its content was erased or has expired.';
  if (row.unpublished) return 'The event bus has not taken it yet.';
  if (row.state === 'superseded') return 'The subscription had passed this version, so nothing ran.';
  if (row.state !== 'held') return row.error;
  const { head, waiting } = await subscriptions.read(row.stream, 1);
  const [lowest] = waiting;
  if (lowest && lowest.eventId !== row.eventId)
    return `It waits behind ${lowest.eventId}, at version ${lowest.version}.`;
  const gap =
    head?.version === undefined
      ? 'The subscription has no version yet, and earlier ones may still come.'
      : `The subscription is at version ${head.version}, and version ${head.version + 1} has not arrived.`;
  return row.error ? `${gap} reconcile failed: ${row.error}` : gap;
}

function describe({ history, event, ...fields }: EventDetails): string[] {
  return [
    ...columns(Object.entries(fields).filter(([, value]) => value !== undefined)),
    '',
    ...columns(history.map(({ at, what, by }) => [at, what, by ? `by ${by}` : ''])),
    ...(event === null ? [] : ['', ...jsonLines(event)]),
  ];
}
