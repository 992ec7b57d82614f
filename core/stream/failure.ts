// What happens when user code throws, or the process dies under its lease.

import { type LoggableError, loggable } from '../errors';
import { BackendError } from '../forwarding/post';
import { isRequest, isUnfinished } from '../store/inbox-row';
import type { Lease } from '../store/subscriptions';
import { errorText } from './error-text';
import { finishCheck } from './finish';
import { leaveWaitingList, raiseGapAlarm } from './hold';
import { unpausedSince } from './pause';
import { idsOf, type Processor, type Runner, saveHead, saveRow } from './processor';
import { afterFailure, awaitingRetry, type Failure } from './transitions';
import { isBeyondGap, isInTheWay } from './version-rules';
import type { Row, View } from './view';

/** How an event's turn ended: `waits` if nothing was written to the head, and the event stays in the way. */
export type Turn = 'wrote' | 'unblocked' | 'waits';

export interface UserCodeError {
  /** For the row, which only operators can read. */
  readonly text: string;
  readonly logged: LoggableError;
  readonly retryAfter?: number;
}

const DIED: UserCodeError = {
  text: 'The process died or timed out before the commit.',
  logged: { error: 'ProcessDied' },
};

export function describeError(processor: Processor, error: unknown): UserCodeError {
  processor.onUserError?.(error);
  return {
    text: errorText(error),
    logged: loggable(error),
    retryAfter: error instanceof BackendError ? error.retryAfter : undefined,
  };
}

/** Safe to repeat: a failure is counted once for each lease. */
export async function recordFailure(
  processor: Runner,
  view: View,
  row: Row,
  failure: Failure & UserCodeError,
): Promise<void> {
  const inTheWay = isInTheWay(view.head ?? {}, row);
  if (inTheWay) await processor.subscriptions.startWaiting(row);
  else await leaveWaitingList(processor, view, row);
  // A pause may have begun while the handler ran.
  await processor.pauseWatch.isPaused(0);
  const policy = {
    retryFor: processor.settings.retryFor,
    inTheWay,
    pauses: processor.pauseWatch.pauses,
    now: processor.now(),
  };
  // At every failure, so that a flag that was lost or removed too early comes back.
  await processor.flags.raise('failing', row, row.retry?.since ?? policy.now);
  const saved = await processor.inbox.change(row.eventId, (found) =>
    isUnfinished(found) && found.retry?.lease !== failure.lease ? afterFailure(found, failure, policy) : undefined,
  );
  if (!isUnfinished(saved)) return;
  const fields = {
    outcome: saved.state === 'failed' ? 'failed' : 'retrying',
    ...idsOf(row),
    tries: saved.retry?.tries,
  };
  const FailingFor = unpausedSince(policy.pauses, saved.retry?.since ?? policy.now, policy.now) / 1000;
  processor.report('event', { ...fields, ...failure.logged }, { HandlerErrors: 1, FailingFor });
}

/** Counts an expired lease against the event that it names, and clears it. */
export async function recordDeath(processor: Runner, view: View, lease: Lease): Promise<void> {
  const row = await processor.inbox.get(lease.eventId);
  let { head } = view;
  if (isUnfinished(row) && row.stream === view.stream) {
    if (!lease.reconciling) await recordFailure(processor, view, row, { ...DIED, lease: lease.owner, died: true });
    else if (isRequest(row)) await finishCheck(processor, view, row, { outcome: 'error' }, DIED);
    else if (row.state === 'held' && row.holdUntil < lease.until && isBeyondGap(head ?? {}, row)) {
      // An import may be closing the gap, and the row must then stay due.
      head = await saveHead(processor, view, {});
      await raiseGapAlarm(processor, row, DIED);
    }
  }
  await saveHead(processor, { ...view, head }, { lease: undefined });
}

/** For an event whose turn has come between its tries. `unblocked` if later versions may go ahead of it. */
export async function awaitRetry(processor: Processor, view: View, row: Row): Promise<Turn> {
  const inTheWay = isInTheWay(view.head ?? {}, row);
  if (!inTheWay) await leaveWaitingList(processor, view, row);
  const waiting = awaitingRetry(row, inTheWay);
  // As for a hold: whoever has just made the row due, and is about to move the stream, then has to do so again.
  if (waiting && inTheWay) await saveHead(processor, view, {});
  if (waiting) await saveRow(processor, row, waiting);
  if (!inTheWay) return 'unblocked';
  return waiting ? 'wrote' : 'waits';
}
