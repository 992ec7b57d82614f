// Calls the user's code for an event, and tells the user's `onError` what has failed.
import { callOnError, type ErrorContext } from '../on-error';
import { subscriptionIdOf } from '../store/inbox-row';
import type { Row } from './look';
import { idsOf, type Runner } from './processor';

export type Source = ErrorContext['source'];

function errorContext(source: Source, row: Row): ErrorContext {
  const owner = { subscriptionId: subscriptionIdOf(row.stream), organizationId: row.organizationId };
  return { source, ...idsOf(row), ...owner, attempt: (row.retry?.tries ?? 0) + 1 };
}

export function callUserCode({ guard, deadline }: Runner, source: Source, row: Row, work: () => unknown): unknown {
  return guard ? guard(errorContext(source, row), deadline, work) : work();
}

/** Call it after the failure is stored and the lease has ended, so that nothing `onError` does can change either. */
export function tellOnError(runner: Runner, source: Source, row: Row, error: unknown): Promise<void> {
  const { handlers, onError = handlers.onError, deadline, now, report } = runner;
  return callOnError(onError, error, errorContext(source, row), { timeLeft: deadline - now(), report });
}

/** A `reconcile` in the handlers is asked instead of the backend. */
export function reconcilerOf({ handlers }: Runner): Source {
  return handlers.reconcile ? 'reconcile' : 'reconcileUrl';
}
