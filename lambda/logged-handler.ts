import middy from '@middy/core';
import { loggable } from '../core/errors';
import { report } from '../core/telemetry';
import { tellDev } from '../core/user-errors';
import { unlessEnding } from './stray-errors';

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
  const run: Handler<Event, Result> = (event, context) => unlessEnding(() => handler(event, context));
  return middy(run, { timeoutEarlyInMillis: 0 }).onError((request) => {
    const details = loggable(request.error);
    const replacement = new Error(`${name} failed: ${details.error}`);
    tellDev(request.error, replacement);
    report(`${name} failed`, details);
    request.error = replacement;
  }) as unknown as Handler<Event, Result>;
}
