import middy from '@middy/core';
import { loggable } from '../core/errors';
import { ENV } from '../core/settings';
import { report } from '../core/telemetry';
import { tellDev } from '../core/user-errors';

/** The part of Lambda's context that we use. */
export interface InvocationContext {
  getRemainingTimeInMillis(): number;
}

export type Handler<Event, Result = void> = (event: Event, context: InvocationContext) => Promise<Result>;

/**
 * Runs a handler under Middy so that a failure is logged without its message, which Lambda would print. There is no
 * early time-out: user code that went on after one could overtake the next event, so Lambda must end the process.
 */
export function loggedHandler<Event, Result>(name: string, handler: Handler<Event, Result>): Handler<Event, Result> {
  if (process.env[ENV.name]) guardStrayErrors(name);
  return middy(handler, { timeoutEarlyInMillis: 0 }).onError((request) => {
    tellDev(request.error);
    const details = loggable(request.error);
    report(`${name} failed`, details);
    request.error = new Error(`${name} failed: ${details.error}`);
  }) as unknown as Handler<Event, Result>;
}

/**
 * An error that nothing awaits ends the process, and Lambda's own listener would first print its message. Ours goes
 * before that one. A unit test that imports the handler has none of our environment, and keeps its process.
 */
function guardStrayErrors(name: string): void {
  const end = (error: unknown): void => {
    tellDev(error);
    report(`${name} crashed`, loggable(error));
    process.exit(1);
  };
  process.prependListener('uncaughtException', end).prependListener('unhandledRejection', end);
}
