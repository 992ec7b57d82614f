// Every change to an event's row, as pure functions. head-transitions.ts does the same for a stream's head, and
// docs/architecture.md has a diagram of the main ones.
import type { Json } from '../protocol/body';
import type { WebhookEvent } from '../protocol/events';
import { organizationOf } from '../protocol/scope';
import type { ProcessorSettings } from '../settings';
import type { Pauses } from '../store/control';
import {
  digestOf,
  type EmptiedRow,
  type EventFacts,
  type FailedRow,
  type FinishedRow,
  type FinishedState,
  type HeldRow,
  type HistoryEntry,
  type InboxRow,
  isEvent,
  isFinished,
  type PendingRow,
  streamOf,
  type UnfinishedRow,
} from '../store/inbox-row';
import type { HeadFields } from '../store/subscriptions';
import { pausedSince } from './pause';

/** How long a ring gets to arrive before the sweeper may ring again. */
export const RING_GRACE = 10_000;

const MAX_HISTORY = 20;
/** A row behind another is made due when its turn comes. This is only a safety net. */
const RECHECK_BEHIND = 3_600_000;
/** An expired lease may also be a commit that we could not store, so it takes several in a row to fail an event. */
const DEATHS_TO_FAIL = 3;

/** When something happens, and the operator who does it, if one does. */
export type Moment = Omit<HistoryEntry, 'what'>;

export interface Failure {
  /** For the row, which only operators can read. */
  readonly text: string;
  /** The owner of the lease that it ran under. */
  readonly lease: string;
  readonly died?: boolean;
  /** How long the user's backend asked us to wait, in milliseconds. */
  readonly retryAfter?: number;
  readonly stateGiven?: boolean;
}

interface RetryPolicy {
  readonly retryFor: number;
  readonly inTheWay: boolean;
  readonly pauses?: Pauses;
  readonly now: number;
}

/** The history keeps its first line and its latest ones. */
export function withHistory<Row extends EventFacts>(row: Row, what: string, { at, by }: Moment): Row {
  const history = [...row.history, { at, what, by }];
  if (history.length > MAX_HISTORY) history.splice(1, 1);
  return { ...row, history, actedBy: by ?? row.actedBy };
}

/** Drops the fields that belong to one state, such as `dueAt` and `retry`. */
function withoutState(row: EventFacts): EventFacts {
  const { eventId, eventType, resourceId, version, stream, organizationId, deliveryId, correlationId } = row;
  const ids = { eventId, eventType, resourceId, version, stream, organizationId, deliveryId, correlationId };
  const { receivedAt, history, actedBy, replays, withdrawn, setStateAt, timeShard } = row;
  return { ...ids, receivedAt, history, actedBy, replays, withdrawn, setStateAt, timeShard };
}

/** Waits as long again as the trouble has lasted, or as long as it was asked to, from 5 seconds to 15 minutes. */
function nextTry(troubleSince: number, now: number, wait: number = now - troubleSince): number {
  return now + Math.min(Math.max(wait, 5000), 15 * 60_000);
}

export function received({ text, value }: Json<WebhookEvent>, deliveryId: string | undefined, now: number): PendingRow {
  return {
    eventId: value.event_id,
    eventType: value.event_type,
    resourceId: value.resource_id,
    version: value.resource_version,
    stream: streamOf(value),
    organizationId: organizationOf(value),
    deliveryId,
    correlationId: value.correlation_id || undefined,
    receivedAt: now,
    event: text,
    state: 'pending',
    history: [{ at: now, what: 'received' }],
    dueAt: now + RING_GRACE,
  };
}

function held(row: UnfinishedRow, dueAt: number, now: number): HeldRow {
  const next: HeldRow = { ...row, state: 'held', heldSince: row.heldSince ?? now, dueAt };
  return row.state === 'held' ? next : withHistory(next, 'held', { at: now });
}

/** A failing event is held only when an operator has lowered the stored version. Its tries then start afresh. */
export function heldUntil(row: UnfinishedRow, dueAt: number, now: number): HeldRow {
  return { ...held(row, dueAt, now), retry: undefined, error: row.retry ? undefined : row.error };
}

/** It waits behind an earlier event, until that one makes it due. */
export function heldBehind(row: UnfinishedRow, now: number): UnfinishedRow {
  const waitsAlready = row.state === 'failed' || (row.state === 'held' && row.dueAt > now + RING_GRACE);
  return waitsAlready ? row : held(row, now + RECHECK_BEHIND, now);
}

/** Its gap is still open after the wait. It stays due, so that the planner says when to try again. */
export function overdue(row: UnfinishedRow, now: number, error?: string): HeldRow {
  return { ...heldUntil(row, now, now), overdueAt: now, error };
}

/** The sweeper leaves failed rows alone, so such a row is made a held one. */
export function madeDue(row: UnfinishedRow, now: number): PendingRow | HeldRow {
  const dueAt = Math.min(row.dueAt, now + RING_GRACE);
  return row.state === 'failed' ? heldUntil(row, now, now) : { ...row, dueAt };
}

/** `retryFor` counts from the first failure, so time in the queue cannot fail an event. Nor can a pause. */
export function afterFailure(
  row: UnfinishedRow,
  { text, lease, died, retryAfter, stateGiven }: Failure,
  { retryFor, inTheWay, pauses, now }: RetryPolicy,
): PendingRow | FailedRow {
  const { tries = 0, since = now, deaths: earlierDeaths = 0 } = row.retry ?? {};
  const deaths = died ? earlierDeaths + 1 : 0;
  const giveUpAt = since + retryFor + pausedSince(pauses, since, now);
  const failed = now >= giveUpAt && (!died || deaths >= DEATHS_TO_FAIL);
  // Waiting for the lease to end has been the backoff, unless it keeps dying.
  const nextAt =
    died && deaths < DEATHS_TO_FAIL ? now : Math.max(now, Math.min(nextTry(since, now, retryAfter), giveUpAt));
  const retry = { tries: tries + 1, since, nextAt, lease, deaths, stateGiven: stateGiven || row.retry?.stateGiven };
  const tried = { ...row, retry, dueAt: nextAt, error: text, failsAlone: !inTheWay };
  if (failed) return withHistory<FailedRow>({ ...tried, state: 'failed' }, 'failed', { at: now });
  const pending: PendingRow = { ...tried, state: 'pending' };
  return tries === 0 ? withHistory(pending, 'retrying', { at: now }) : pending;
}

/** Its turn has come before its next try has, or after its last. */
export function awaitingRetry(row: UnfinishedRow, inTheWay: boolean): UnfinishedRow {
  if (row.state === 'failed') return row;
  return { ...row, state: 'pending', dueAt: row.retry?.nextAt ?? row.dueAt, failsAlone: !inTheWay };
}

export function finished(
  row: UnfinishedRow | FinishedRow,
  state: FinishedState,
  { retention }: Pick<ProcessorSettings, 'retention'>,
  moment: Moment,
): FinishedRow {
  const { event, error, setStateAt = [] } = row;
  const done = { ...withoutState(row), state, event, setStateAt, finishedAt: moment.at };
  return withHistory(awaitingExpiry(state === 'skipped' ? { ...done, error } : done, retention), state, moment);
}

/** The row of the head's last commit. If it is an event that ran, it has yet to be published. */
export function afterCommit(
  row: UnfinishedRow | FinishedRow,
  { lastCommit, storedAt = 0 }: HeadFields,
  settings: Pick<ProcessorSettings, 'retention'>,
  at: number,
): FinishedRow {
  const by = lastCommit?.skippedBy;
  const earlier = Array.isArray(row.setStateAt) ? row.setStateAt : [];
  const facts = lastCommit?.moved ? { ...row, setStateAt: [...earlier, storedAt] } : row;
  const done = finished(facts, by === undefined ? 'processed' : 'skipped', settings, { at, by });
  return by === undefined && isEvent(row) ? awaitingPublication(done, at) : done;
}

/** The event bus has yet to take it. */
export function awaitingPublication(row: FinishedRow, now: number): FinishedRow {
  return { ...row, unpublished: true, dueAt: nextTry(row.finishedAt, now) };
}

export function awaitingExpiry(row: FinishedRow, retention: number | undefined): FinishedRow {
  return { ...row, unpublished: undefined, dueAt: retention === undefined ? undefined : row.finishedAt + retention };
}

/** Drops the content if `retention` has passed, and otherwise makes the row due when it will have. */
export function underRetention(row: FinishedRow, retention: number | undefined, now: number): FinishedRow | EmptiedRow {
  const kept = awaitingExpiry(row, retention);
  return (kept.dueAt ?? Infinity) <= now ? emptied(row, 'expired', { at: now }) : kept;
}

/** An event that had not run never will. Others may be waiting behind it, so it stays due until they have been woken. */
export function emptied(row: InboxRow, why: 'erased' | 'expired', moment: Moment): EmptiedRow {
  const end = isFinished(row)
    ? { state: row.state, finishedAt: row.finishedAt }
    : ({ state: 'superseded', finishedAt: moment.at, dueAt: moment.at + RING_GRACE } as const);
  return withHistory<EmptiedRow>({ ...withoutState(row), ...end, digest: digestOf(row) }, why, moment);
}

/** Undefined unless it is an erased row that is still due. */
export function noLongerDue(row: InboxRow): EmptiedRow | undefined {
  return row.event === undefined && row.dueAt !== undefined ? { ...row, dueAt: undefined } : undefined;
}

export function replayed(row: PendingRow | FailedRow | FinishedRow, moment: Moment): PendingRow {
  // A pending row may be committed already, with only its last write to come. Counting a replay would run it twice.
  const replays = row.state === 'pending' ? row.replays : (row.replays ?? 0) + 1;
  const work = isFinished(row) ? { ...withoutState(row), event: row.event } : { ...row, retry: undefined };
  return withHistory<PendingRow>(
    { ...work, state: 'pending', replays, dueAt: moment.at + RING_GRACE },
    'replayed',
    moment,
  );
}

export function released(row: PendingRow | HeldRow, moment: Moment): PendingRow {
  return withHistory<PendingRow>({ ...row, state: 'pending', dueAt: moment.at + RING_GRACE }, 'released', moment);
}
