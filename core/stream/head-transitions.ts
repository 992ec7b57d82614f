// Every change to a stream's state, as pure functions. Each returns the fields of the head that change.
import type { Json } from '../protocol/body';
import type { Subscription, WebhookEvent } from '../protocol/events';
import { parseExact, stringifyExact } from '../protocol/exact-json';
import { type EventFacts, isOfSubscription, type UnfinishedRow } from '../store/inbox-row';
import type { HeadFields } from '../store/subscriptions';
import type { Moment } from './transitions';
import type { Run } from './version-rules';

/** The subscription in a stored event, as JSON text in which every number keeps its digits. */
export function summaryIn(event: string): string {
  return stringifyExact(parseExact(event).data);
}

/** An event has run, or an operator (`by`) has skipped it. */
export function committed(head: HeadFields, row: UnfinishedRow, run: Run, { at, by }: Moment): HeadFields {
  const lastCommit = { eventId: row.eventId, replays: row.replays ?? 0, skippedBy: by };
  if (!run.advances)
    return { lastCommit, lease: undefined, unseen: run.callsOnChange && !by ? undefined : head.unseen };
  if (!isOfSubscription(row)) return { lastCommit, lease: undefined, version: row.version };
  const state = stateOf(head, parseExact<WebhookEvent<Subscription>>(row.event).data, row, at);
  const unseen = by && leavesStateUnseen(row, run) ? row.eventId : undefined;
  return { ...state, lastCommit, lease: undefined, unseen };
}

/** Whether skipping the event stores a state that `onChange` may never have been given. */
export function leavesStateUnseen(row: UnfinishedRow, run: Run): boolean {
  return run.advances && run.callsOnChange && !row.retry?.stateGiven;
}

/** An import says what the user's own database holds already, so nothing is left unseen. */
export function imported(head: HeadFields, { text, value }: Json<Subscription>, at: number): HeadFields {
  const ids = { version: value.resource_version, organizationId: value.organization_id };
  return { ...stateOf(head, parseExact(text), ids, at), unseen: undefined };
}

/** Whatever the replaced version had covered or offered goes with it. */
export function replacedBy(head: HeadFields, summary: Json<Subscription>, at: number, by: string): HeadFields {
  const replaced = { at, by, version: head.version };
  return { ...imported(head, summary, at), coveredTo: undefined, offered: undefined, replaced };
}

/** The stream has no state, so that a pulled event of any version starts it again. */
export function forgotten({ version }: HeadFields, at: number, by: string): HeadFields {
  const state = { version: undefined, summary: undefined, storedAt: undefined, unseen: undefined, twins: undefined };
  return { ...state, coveredTo: undefined, offered: undefined, replaced: { at, by, version } };
}

function stateOf(
  { offered }: HeadFields,
  summary: object,
  { version, organizationId }: Pick<EventFacts, 'version' | 'organizationId'>,
  storedAt: number,
): HeadFields {
  const stillAhead = offered !== undefined && offered > version ? offered : undefined;
  return { version, summary: stringifyExact(summary), storedAt, organizationId, offered: stillAhead, twins: undefined };
}
