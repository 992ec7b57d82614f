// Every change to an event's row, as pure functions. The drain and the operations read, ask here, and write what they
// get. head-transitions.ts does the same for a stream's head, and docs/architecture.md has the diagram.
import type { Json } from '../protocol/body';
import type { WebhookEvent } from '../protocol/events';
import { organizationOf } from '../protocol/scope';
import type { ProcessorSettings } from '../settings';
import type { Pauses } from '../store/control';
import {
  type CheckResult,
  digestOf,
  type EmptiedRow,
  type EventFacts,
  type FailedRow,
  type FinishedRow,
  type FinishedState,
  type HeldRow,
  type HistoryEntry,
  type InboxRow,
  isFinished,
  type PendingRow,
  streamOf,
  type UnfinishedRow,
} from '../store/inbox-row';
import { pausedSince } from './pause';

/** How long a ring gets to arrive before the sweeper may ring again. */
export const RING_GRACE = 10_000;

const MAX_HISTORY = 20;
/** A row behind another is made due when its turn comes. This is only a safety net. */
const RECHECK_BEHIND = 3_600_000;
/** Often enough to keep the alarm on. */
const MAX_RECHECK_GAP = 5 * 60_000;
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
  readonly pauses: Pauses;
  readonly now: number;
}

/** The history keeps its first line and its latest ones. */
export function withHistory<Row extends EventFacts>(row: Row, what: string, { at, by }: Moment): Row {
  const history = [...row.history, { at, what, by }];
  if (history.length > MAX_HISTORY) history.splice(1, 1);
  return { ...row, history, actedBy: by ?? row.actedBy };
}

/** Without what belongs to one state. Release 0.1.0 wrote `running` where we take a lease. */
function factsOf(row: EventFacts): EventFacts {
  const {
    event,
    dueAt,
    heldSince,
    holdUntil,
    pastGap,
    failsAlone,
    retry,
    running,
    error,
    unpublished,
    finishedAt,
    result,
    ...facts
  } = row as EventFacts & Record<string, unknown>;
  return facts;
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

export function readmitted(row: PendingRow, history: readonly HistoryEntry[], moment: Moment): PendingRow {
  return withHistory({ ...row, history }, 'readmitted', moment);
}

/** Counted as a replay, so that it is in nobody's way and no commit is taken for another's. */
export function requested(
  ids: Pick<EventFacts, 'eventId' | 'eventType' | 'resourceId' | 'organizationId' | 'stream'>,
  earlier: InboxRow | undefined,
  moment: Moment,
): PendingRow {
  const event = JSON.stringify({ event_id: ids.eventId, event_type: ids.eventType, resource_id: ids.resourceId });
  const facts = { ...ids, version: 0, receivedAt: moment.at, replays: (earlier?.replays ?? 0) + 1, history: [] };
  return withHistory<PendingRow>(
    { ...facts, event, state: 'pending', dueAt: moment.at + RING_GRACE },
    'requested',
    moment,
  );
}

export function checked(
  row: UnfinishedRow,
  result: CheckResult,
  error: string | undefined,
  settings: ProcessorSettings,
  at: number,
): FinishedRow {
  return { ...finished(row, 'processed', settings, { at }), result, error };
}

/** It waits for a missing version until `holdUntil`, or behind an earlier event until that one makes it due. */
export function held(row: PendingRow | HeldRow, why: 'gap' | 'behind', gapWindow: number, now: number): HeldRow {
  const { heldSince = now, holdUntil = now + gapWindow } = row;
  const dueAt = why === 'gap' ? holdUntil : now + RECHECK_BEHIND;
  const next: HeldRow = { ...row, state: 'held', heldSince, holdUntil, dueAt };
  return row.state === 'held' ? next : withHistory(next, 'held', { at: now });
}

/** Its gap is still open after `gapWindow`. `error` is what `reconcile` failed with. */
export function stillHeld(row: UnfinishedRow, gapWindow: number, now: number, error?: string): HeldRow {
  const holdUntil = now + Math.min(gapWindow, MAX_RECHECK_GAP);
  return { ...row, state: 'held', heldSince: row.heldSince ?? now, holdUntil, dueAt: holdUntil, error };
}

/** Time spent paused is added to a hold's `gapWindow`. */
export function withPausesAdded<Row extends UnfinishedRow>(
  row: Row,
  gapWindow: number,
  pauses: Pauses,
  now: number,
): Row {
  const { heldSince = now, holdUntil } = row;
  const paused = pausedSince(pauses, heldSince, now);
  return holdUntil === undefined || paused === 0
    ? row
    : { ...row, holdUntil: Math.max(holdUntil, heldSince + gapWindow + paused) };
}

export function madeDue<Row extends PendingRow | HeldRow>(row: Row, now: number): Row {
  return { ...row, dueAt: Math.min(row.dueAt, now + RING_GRACE) };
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
  // After a first death, waiting for the lease to end has been the backoff.
  const nextAt = died && tries === 0 ? now : Math.max(now, Math.min(nextTry(since, now, retryAfter), giveUpAt));
  const retry = { tries: tries + 1, since, nextAt, lease, deaths, stateGiven: stateGiven || row.retry?.stateGiven };
  const tried = { ...row, retry, dueAt: nextAt, error: text, pastGap: true, failsAlone: !inTheWay };
  if (failed) return withHistory<FailedRow>({ ...tried, state: 'failed' }, 'failed', { at: now });
  const pending: PendingRow = { ...tried, state: 'pending' };
  return tries === 0 ? withHistory(pending, 'retrying', { at: now }) : pending;
}

/** Its turn has come before its next try has, or after its last. Undefined if the row says so already. */
export function awaitingRetry(row: UnfinishedRow, inTheWay: boolean): PendingRow | FailedRow | undefined {
  const failsAlone = !inTheWay;
  const isMarked = Boolean(row.failsAlone) === failsAlone;
  if (row.state === 'failed') return isMarked ? undefined : { ...row, failsAlone };
  const dueAt = row.retry?.nextAt ?? row.dueAt;
  if (isMarked && row.state === 'pending' && row.dueAt === dueAt) return undefined;
  return { ...row, state: 'pending', dueAt, failsAlone };
}

export function finished(
  row: UnfinishedRow | FinishedRow,
  state: FinishedState,
  { retention }: Pick<ProcessorSettings, 'retention'>,
  moment: Moment,
): FinishedRow {
  const error = state === 'skipped' ? row.error : undefined;
  const done: FinishedRow = { ...factsOf(row), state, event: row.event, finishedAt: moment.at, error };
  return withHistory(awaitingExpiry(done, retention), state, moment);
}

/** The event bus did not take it. */
export function awaitingPublication(row: FinishedRow, now: number): FinishedRow {
  return { ...row, unpublished: true, dueAt: nextTry(row.finishedAt, now) };
}

function awaitingExpiry(row: FinishedRow, retention: number | undefined): FinishedRow {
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
  return withHistory<EmptiedRow>({ ...factsOf(row), ...end, digest: digestOf(row) }, why, moment);
}

/** Undefined unless it is an erased row that is still due. */
export function noLongerDue(row: InboxRow): EmptiedRow | undefined {
  return row.event === undefined && row.dueAt !== undefined ? { ...row, dueAt: undefined } : undefined;
}

export function replayed(row: PendingRow | FailedRow | FinishedRow, moment: Moment): PendingRow {
  // A pending row may be committed already, with only its last write to come. Counting a replay would run it twice.
  const replays = row.state === 'pending' ? row.replays : (row.replays ?? 0) + 1;
  const work = isFinished(row) ? { ...factsOf(row), event: row.event } : { ...row, retry: undefined };
  return withHistory<PendingRow>(
    { ...work, state: 'pending', replays, dueAt: moment.at + RING_GRACE },
    'replayed',
    moment,
  );
}

export function released(row: PendingRow | HeldRow, moment: Moment): PendingRow {
  const pending: PendingRow = { ...row, state: 'pending', pastGap: true, dueAt: moment.at + RING_GRACE };
  return withHistory(pending, 'released', moment);
}

/** A copy of another receiver's event. A late one counts as a replay, which is never superseded. */
export function pulled(
  row: PendingRow,
  { isLate, waits }: Record<'isLate' | 'waits', boolean>,
  moment: Moment,
): PendingRow {
  return withHistory({ ...row, pastGap: !waits, replays: isLate ? 1 : undefined }, 'pulled', moment);
}

export function pulledAgain(row: UnfinishedRow | FinishedRow, moment: Moment): PendingRow {
  return row.state === 'held' ? released(row, moment) : { ...replayed(row, moment), pastGap: true };
}

/** A `reconcile` answer above the version that an operator has set. */
export function withdrawn(row: InboxRow, settings: ProcessorSettings, moment: Moment): InboxRow {
  const done = isFinished(row) ? row : finished(row, 'superseded', settings, moment);
  return withHistory<InboxRow>({ ...done, withdrawn: true }, 'withdrawn', moment);
}

/** What it was allowed in the stream that it leaves does not hold in the other. */
export function movedToStream(row: UnfinishedRow, stream: string): UnfinishedRow {
  return { ...row, stream, pastGap: undefined, failsAlone: undefined };
}
