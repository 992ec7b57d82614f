// What happens when user code throws, or the process dies under its lease.
import { type LoggableError, loggable } from '../errors';
import { BackendError } from '../forwarding/post';
import { isUnfinished } from '../store/inbox-row';
import type { HeadFields } from '../store/subscriptions';
import { errorText } from './error-text';
import type { Row } from './look';
import { unpausedSince } from './pause';
import { isInTheWay } from './plan';
import { idsOf, type Processor, type Runner } from './processor';
import { afterFailure, type Failure } from './transitions';

export interface UserCodeError {
  /** For the row, which only operators can read. */
  readonly text: string;
  readonly logged: LoggableError;
  readonly retryAfter?: number;
}

export const DIED: UserCodeError = {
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

/** Returns when to ring for its next try. Safe to repeat: a failure is counted once for each lease. */
export async function recordFailure(
  runner: Runner,
  head: HeadFields,
  row: Row,
  failure: Failure & UserCodeError,
): Promise<number> {
  // A pause may have begun while the handler ran.
  const { pauses } = await runner.control.read();
  const now = runner.now();
  const policy = { retryFor: runner.settings.retryFor, inTheWay: isInTheWay(head, row), pauses, now };
  // At every failure, so that a flag that was lost or removed too early comes back.
  const flaggedAt = row.retry?.since ?? now;
  await runner.flags.raise('failing', row, flaggedAt);
  const saved = await runner.inbox.change(row.eventId, (found) =>
    isUnfinished(found) && found.retry?.lease !== failure.lease ? afterFailure(found, failure, policy) : undefined,
  );
  if (!isUnfinished(saved)) return Infinity;
  const { tries, since = now } = saved.retry ?? {};
  // A replay during the run has started its tries afresh.
  if (since !== flaggedAt) await runner.flags.raise('failing', row, since);
  const outcome = saved.state === 'failed' ? 'failed' : 'retrying';
  const metrics = { HandlerErrors: 1, FailingFor: unpausedSince(pauses, since, now) / 1000 };
  runner.report('event', { outcome, ...idsOf(row), tries, ...failure.logged }, metrics);
  return saved.dueAt > now ? saved.dueAt : Infinity;
}
