// The user's `onError`, which the processor and the callbacks share.
import { loggable } from './errors';
import type { Report } from './telemetry';
import { tellDev } from './user-errors';
import { waitAtMost } from './wait-at-most';

/** What failed, and for which event. It is flat and holds only ids, so that it can be an error tracker's tags. */
export type ErrorContext = {
  /** `on` is the reaction to `eventType`. `process` is a time-out or a crash that cannot be traced to one handler. */
  readonly source: 'onChange' | 'on' | 'onEvent' | 'reconcile' | 'forwardTo' | 'reconcileUrl' | 'callback' | 'process';
  /** For `reconcile`, the event that is held behind the gap, or else a `gvhook.check`. */
  readonly eventId?: string;
  readonly eventType?: string;
  readonly deliveryId?: string;
  readonly correlationId?: string;
  readonly subscriptionId?: string;
  readonly organizationId?: string;
  /** 1, and one more after each failure of the event. */
  readonly attempt?: number;
};

export type OnError = (error: unknown, context: ErrorContext) => unknown;

/** Runs user code so that an error which it does not await can be traced to `context`. */
export type Guard = <T>(context: ErrorContext, deadline: number, work: () => T) => Promise<Awaited<T>>;

const LONGEST_WAIT = 2000;

/** Half of the time at most, so that what follows `onError` is not late. */
export function timeForOnError(timeLeft: number): number {
  return Math.max(Math.min(LONGEST_WAIT, timeLeft / 2), 1);
}

/** Never rejects. A failure of `onError` itself is only logged. */
export async function callOnError(
  onError: OnError | undefined,
  error: unknown,
  context: ErrorContext,
  { timeLeft, report }: { readonly timeLeft: number; readonly report: Report },
): Promise<void> {
  if (!onError) return;
  const { eventId } = context;
  const call = async (): Promise<void> => {
    try {
      await onError(error, { ...context });
    } catch (own) {
      reportOwnFailure(own, report, eventId);
    }
  };
  if (!(await waitAtMost(timeForOnError(timeLeft), call()))) report('onError timed out', { eventId });
}

export function reportOwnFailure(error: unknown, report: Report, eventId?: string): void {
  tellDev(error);
  report('onError failed', { eventId, ...loggable(error) });
}

/** For a failure in which nothing was thrown. A tracker groups errors by their name. */
export function namedError(name: string, message: string): Error {
  return Object.assign(new Error(message), { name });
}
