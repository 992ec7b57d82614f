// An error that nothing awaits ends the process. This logs it without its message, and gives it to `onError` first.
import { loggable } from '../core/errors';
import { callOnError, type ErrorContext, type Guard, type OnError, reportOwnFailure } from '../core/on-error';
import { ENV } from '../core/settings';
import { report } from '../core/telemetry';
import { tellDev } from '../core/user-errors';

/** To be used in place of the user's `onError`, and around the user's other code. Empty without an `onError`. */
export interface Guarded {
  readonly onError?: OnError;
  readonly guard?: Guard;
}

let isEnding = false;

/** Never resolves once a stray error is on its way to `onError`: without one, the process would be gone by now. */
export async function unlessEnding<T>(work: () => T): Promise<Awaited<T>> {
  if (isEnding) await new Promise(() => {});
  try {
    return await work();
  } finally {
    if (isEnding) await new Promise(() => {});
  }
}

export function guardStrayErrors(name: string, usersOnError?: OnError): Guarded {
  if (!usersOnError) {
    onStrayError((error) => {
      reportCrash(name, error);
      process.exit(1);
    });
    return {};
  }
  // Node calls the listeners in the context of the code that started the failed work.
  const origin = new (process.getBuiltinModule('node:async_hooks').AsyncLocalStorage)<ErrorContext | 'onError'>();
  const onError: OnError = (error, context) => origin.run('onError', usersOnError, error, context);
  let deadline = Infinity;
  onStrayError((error) => {
    const context = origin.getStore() ?? { source: 'process' };
    if (context === 'onError') return reportOwnFailure(error, report);
    if (isEnding) return;
    isEnding = true;
    reportCrash(name, error);
    void callOnError(onError, error, context, { timeLeft: deadline - Date.now(), report }).then(() => process.exit(1));
  });
  const guard: Guard = (context, until, work) => {
    deadline = until;
    return unlessEnding(() => origin.run(context, work)).finally(() => {
      deadline = Infinity;
    });
  };
  return { onError, guard };
}

/** Before any listener that would print the message. A unit test has none of our environment, and keeps its process. */
function onStrayError(listener: (error: unknown) => void): void {
  if (process.env[ENV.name])
    process.prependListener('uncaughtException', listener).prependListener('unhandledRejection', listener);
}

function reportCrash(name: string, error: unknown): void {
  tellDev(error);
  report(`${name} crashed`, loggable(error));
}
