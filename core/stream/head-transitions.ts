// Every change to a stream's state, as pure functions. Each returns the fields of the head that change.
import { isActivation } from '../protocol/events';
import { parseExact, stringifyExact } from '../protocol/exact-json';
import { type EventFacts, IMPORTED, isOfSubscription, type UnfinishedRow } from '../store/inbox-row';
import type { HeadFields } from '../store/subscriptions';
import type { Run } from './plan';
import type { Moment } from './transitions';

/** The subscription in a stored event, as JSON text in which every number keeps its digits. */
export function summaryIn(event: string): string {
  return stringifyExact(parseExact(event).data);
}

/** A customer's events are found by this, also if the first of them never commits. */
export function withOwner(head: HeadFields, row: EventFacts): HeadFields {
  return { organizationId: head.organizationId ?? (isOfSubscription(row) ? row.organizationId : undefined) };
}

export function contradictedBy(
  { version, contradiction }: HeadFields,
  { eventId }: EventFacts,
  at: number,
): HeadFields {
  return { contradiction: contradiction ?? { eventId, at, version } };
}

/** An event has run, an import is taken, or an operator (`by`) has skipped an event. */
export function committed(head: HeadFields, row: UnfinishedRow, run: Run, moment: Moment): HeadFields {
  const activated = isActivation(row.eventType) && { startedWithoutActivation: undefined };
  return { ...commitOf(head, row, run, moment), ...activated };
}

function commitOf(head: HeadFields, row: UnfinishedRow, run: Run, { at, by }: Moment): HeadFields {
  const { eventId, version, organizationId } = row;
  const lastCommit = { eventId, replays: row.replays ?? 0, skippedBy: by };
  if (!run.advances) return { lastCommit, lease: undefined, unseen: run.state && !by ? undefined : head.unseen };
  if (!isOfSubscription(row)) return { lastCommit, lease: undefined, version };
  const summary = run.state ?? summaryIn(row.event);
  const imported = row.eventType === IMPORTED || undefined;
  const state = stateOf(head, { version, organizationId, summary, storedAt: at, imported });
  const unseen = by && leavesStateUnseen(row, run) ? eventId : undefined;
  return { ...state, lastCommit: { ...lastCommit, moved: true }, lease: undefined, unseen };
}

/** Whether skipping the event stores a state that `onChange` may never have been given. */
export function leavesStateUnseen(row: UnfinishedRow, run: Run): boolean {
  return run.advances && run.state !== undefined && !row.retry?.stateGiven;
}

export const WITHOUT_SUMMARY: HeadFields = {
  summary: undefined,
  unseen: undefined,
  contradiction: undefined,
  unconfirmed: undefined,
};

/** `reconcile` or an import has given the stored version again. */
export function confirmed(at: number): HeadFields {
  return { storedAt: at, imported: undefined, unconfirmed: undefined };
}

/** An operator declares the state wrong. Whatever it had covered or offered goes with it. */
export function replaced(head: HeadFields, at: number, by: string): HeadFields {
  const state = { ...WITHOUT_SUMMARY, version: undefined, storedAt: undefined };
  // `restore` must know every state that was declared wrong, also after a second replace or with a slow clock.
  const version = (head.replaced?.version ?? -1) > (head.version ?? -1) ? head.replaced?.version : head.version;
  const replacement = { at: Math.max(at, head.storedAt ?? 0), by, version };
  return { ...state, coveredTo: undefined, offered: undefined, replaced: replacement };
}

/** A new state, with the marks that are still ahead of it. */
export function stateOf({ offered, coveredTo }: HeadFields, state: HeadFields): HeadFields {
  const ifAhead = (mark = -1): number | undefined => (mark > (state.version ?? -1) ? mark : undefined);
  const settled = { imported: undefined, contradiction: undefined, unconfirmed: undefined };
  return { ...settled, ...state, offered: ifAhead(offered), coveredTo: ifAhead(coveredTo) };
}
