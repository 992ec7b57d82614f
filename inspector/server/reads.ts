// The answers that come from the receiver's tables, through the queries that the commands use.
import { examine, type Health } from '../../core/health/examine';
import { stringifyExact } from '../../core/protocol/exact-json';
import type { CustomerReader } from '../../core/queries/customer';
import { answerForSubscription } from '../../core/queries/customer-answer';
import { type EventDetails, eventDetails } from '../../core/queries/event-details';
import { type EventPage, pageOfEvents } from '../../core/queries/event-list';
import { summaryOf } from '../../core/queries/event-summary';
import { factsOf } from '../../core/queries/facts';
import { isListed, type Reader } from '../../core/queries/find-events';
import { versionLine } from '../../core/queries/version-line';
import { standing } from '../../core/stream/standing';
import type { ActivityRange, Reads, ShownEvent } from '../api';
import type { Connected } from './link';
import { Problem, withoutSecretNames } from './problem';
import { withRemedy } from './remedies';

const PAGE_SIZE = 50;
/** No index holds a type, a finished state or the Console's ids, so a page of rare ones would read the whole table. */
const MAX_READ_PER_PAGE = 2000;
/** How many events a version line or a customer's list shows. */
export const LINE_SIZE = 25;

const MINUTE = 60_000;

/** The length of a bucket, and how many there are. */
export const BUCKETS: Record<ActivityRange, readonly [number, number]> = {
  '1h': [MINUTE, 60],
  '24h': [30 * MINUTE, 48],
  '7d': [180 * MINUTE, 56],
};

/** A probe sends a message through the queue, so it is only for someone who may act. */
export async function health({ receiver, isOperator, canAct }: Connected, probe = false): Promise<Health> {
  // `examine` would report expired credentials as a fault of the receiver.
  await receiver.control.read();
  const reach = probe && canAct ? 'functions' : isOperator ? 'stores' : 'tables';
  const { ready, checks } = await examine(receiver, undefined, reach);
  return {
    ready,
    checks: checks.map((check) => withRemedy({ ...check, detail: withoutSecretNames(check.detail) }, canAct)),
  };
}

export async function events(reader: Reader, { ids, after, ...filter }: Reads['events']['query']): Promise<EventPage> {
  if (!ids) return pageOfEvents(reader, filter, PAGE_SIZE, after, MAX_READ_PER_PAGE);
  const named = [...new Set(ids)];
  const found = await Promise.all([reader.inbox.getMany(named), ...named.map((id) => reader.quarantine.find(id))]);
  const rows = found.flat().filter((row) => isListed(filter, row));
  return { events: rows.sort((a, b) => b.receivedAt - a.receivedAt).map(summaryOf) };
}

export async function event(reader: Reader, id: string): Promise<ShownEvent[]> {
  const found = await eventDetails(reader, id);
  if (found.length === 0) throw new Problem('not found', `There is no event ${id}. Check the id, or search for it.`);
  return found.map(shown);
}

/** A browser would round a large number, so the event and its changes go as text. */
function shown({ event, changed, ...details }: EventDetails): ShownEvent {
  const asText = (value: unknown): string | undefined => (value === undefined ? undefined : stringifyExact(value));
  return {
    ...details,
    body: event === null ? null : stringifyExact(event, 2),
    changed: changed && {
      ...changed,
      fields: changed.fields.map(({ field, from, to }) => ({ field, from: asText(from), to: asText(to) })),
    },
  };
}

export async function subscription(
  reader: CustomerReader,
  { id, below }: Reads['subscription']['query'],
): Promise<Reads['subscription']['answer']> {
  const [facts, { pauses }] = await Promise.all([factsOf(reader, id), reader.control.read()]);
  const line = await versionLine(reader, facts, LINE_SIZE, below);
  if (!facts.head.revision && line.steps.length === 0 && !facts.refused?.length && below === undefined)
    throw new Problem('not found', `There is no subscription ${id}. Check the id, or search for it.`);
  const newest = line.steps.findLast(({ organizationId }) => organizationId) ?? facts.refused?.at(-1);
  const subject = { ...facts, ...standing(facts, reader.settings, reader.now()) };
  const answer = answerForSubscription(subject, pauses?.current !== undefined);
  return { ...line, organizationId: facts.head.organizationId ?? newest?.organizationId, answer };
}
