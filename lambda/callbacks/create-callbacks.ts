import type { CallbackContext, CallbackInvocation, FailureNotice } from '../../core/callback-invocation';
import { callOnError, type ErrorContext, namedError, type OnError } from '../../core/on-error';
import type { ProbeReply } from '../../core/probe';
import { AGENT_ACTION } from '../../core/protocol/events';
import { report } from '../../core/telemetry';
import { waitAtMost } from '../../core/wait-at-most';
import { type Handler, loggedHandler } from '../logged-handler';
import { guardStrayErrors } from '../stray-errors';

/** Each callback type, with its request and result. `gvhook types` writes one from the issued schemas. */
export interface BuiltInCallbacks {
  'token.agent.action.v1': { request: Record<string, unknown>; response: unknown };
}

type Shape = { request: unknown; response: unknown };

export type Callbacks<Types extends Record<keyof Types, Shape>> = {
  readonly [Type in keyof Types]: (
    request: Types[Type]['request'],
    context: CallbackContext,
  ) => Promise<Types[Type]['response']> | Types[Type]['response'];
};

export type CallbacksHandler = Handler<CallbackInvocation, unknown>;

/** A callback that has used this share of the function's time is reported, while there is still time to do so. */
const NEARLY_ALL = 0.9;
/** For a unit test that calls the handler without Lambda's context. */
const DEFAULT_TIMEOUT = 5000;

/** Makes the callbacks' Lambda handler. Export it as `handler` from the file named by the `callbacks` prop. */
export function createCallbacks<Types extends Record<keyof Types, Shape> = BuiltInCallbacks>(
  callbacks: Callbacks<NoInfer<Types>> & {
    /** Hears of each callback that throws, crashes, is late, or returns what does not fit its schema. */
    readonly onError?: OnError;
  },
): CallbacksHandler {
  const callback = checkCallbacks(callbacks);
  const { onError, guard } = guardStrayErrors('callback', callbacks.onError);

  return loggedHandler<CallbackInvocation | FailureNotice, unknown>('callback', async (event, lambda) => {
    const timeout = lambda.getRemainingTimeInMillis?.() ?? DEFAULT_TIMEOUT;
    if ('probe' in event) {
      if (event.failure) {
        const { name, message, context } = event.failure;
        await callOnError(onError, namedError(name, message), errorContext(context), { timeLeft: timeout, report });
      }
      return { findings: [] } satisfies ProbeReply;
    }
    const { type, request, context = { eventId: '', eventType: type }, answerBy = Infinity } = event;
    if (!guard) return callback(request, context);

    const endsAt = Date.now() + timeout;
    const lateAt = Math.min(answerBy, Date.now() + timeout * NEARLY_ALL);
    const about = errorContext(context);
    const tell = (error: unknown): Promise<void> => {
      const timeLeft = (Date.now() < lateAt ? lateAt : endsAt) - Date.now();
      return callOnError(onError, error, about, { timeLeft, report });
    };
    const result = guard(about, lateAt, () => callback(request, context));
    // The clock is read too, since a callback that never yields holds the timer up.
    const isInTime = (await waitAtMost(Math.max(lateAt - Date.now(), 1), result)) && Date.now() <= lateAt;
    if (!isInTime) await tell(namedError('CallbackTimeoutError', 'The callback did not answer in time.'));
    return result.catch(async (error: unknown) => {
      await tell(error);
      throw error;
    });
  });
}

function errorContext(context: CallbackContext): ErrorContext {
  return { source: 'callback', ...context };
}

/** Returns the one callback that GoodVision has. */
function checkCallbacks(callbacks: object): (request: unknown, context: CallbackContext) => unknown {
  const { [AGENT_ACTION]: callback, onError, ...others } = callbacks as Record<string, unknown>;
  if (typeof callback !== 'function') throw new TypeError(`createCallbacks needs a function for "${AGENT_ACTION}".`);
  if (onError !== undefined && typeof onError !== 'function')
    throw new TypeError('createCallbacks: onError must be a function.');
  const unknown = Object.keys(others).find((key) => !/\.v\d+$/.test(key));
  if (unknown) throw new TypeError(`createCallbacks takes callback types and onError, not "${unknown}".`);
  return callback as ReturnType<typeof checkCallbacks>;
}
