import { WARM_UP, type WarmUp } from '../../core/bundling/processor-bundle';
import type { ProbeRequest } from '../../core/probe';
import type { BuiltInEvents } from '../../core/protocol/events';
import { ENV } from '../../core/settings';
import type { QueueRecord } from '../../core/store/ring';
import { type AnyHandlers, checkHandlers, HANDLERS, type Handlers, type NoWildcards } from '../../core/stream/handlers';
import { report } from '../../core/telemetry';
import { warmUp } from '../aws/shortcuts/warm-up';
import { type Handler, loggedHandler } from '../logged-handler';
import { guardStrayErrors } from '../stray-errors';
import type { Drainer, UserCode } from './drainer';

/** The part of an SQS event that we use. */
export interface QueueEvent {
  readonly Records: readonly QueueRecord[];
}

export type ProcessorHandler = Handler<QueueEvent>;

/** After the deadline, and within the margin of core/stream/lease.ts. */
const BEFORE_LEASE_ENDS = 500;

/** Makes the processor's Lambda handler. Export it as `handler` from the file named by the `handlers` prop. */
export function createProcessor<Events = BuiltInEvents, Keys extends keyof NoInfer<Events> = never>(
  definition: Handlers<NoInfer<Events>> & { readonly on?: NoWildcards<Keys> } = {},
): ProcessorHandler {
  const handlers = definition as unknown as AnyHandlers;
  checkHandlers(handlers);
  const { onError, guard } = guardStrayErrors('processor', handlers.onError);
  const userCode = { handlers, onError, guard };
  // Not before it is needed: a unit test imports this with no environment.
  let drainer: Drainer | undefined;
  const started = async (): Promise<Drainer> => (drainer ??= (await importDrainer()).startDrainer(userCode));

  const handler = loggedHandler<QueueEvent | ProbeRequest, unknown>('processor', async (event, context) => {
    if ('probe' in event) return (await started()).probe(event);
    const deadline = Date.now() + context.getRemainingTimeInMillis();
    const timer = setTimeout(endAbandonedRun, deadline + BEFORE_LEASE_ENDS - Date.now(), deadline);
    try {
      for (const record of event.Records) await (await started()).handle(record, deadline);
    } finally {
      clearTimeout(timer);
    }
    return undefined;
  });
  const runOnce = async (): Promise<unknown> =>
    Promise.all([(await started()).warmUp(), handler({ Records: [] }, { getRemainingTimeInMillis: () => 0 })]);
  Object.assign(globalThis, { [WARM_UP]: { load: importDrainer, run: () => warmUp(runOnce) } satisfies WarmUp });
  return Object.assign(handler as ProcessorHandler, { [HANDLERS]: handlers });
}

/**
 * Lambda ends the process at the deadline, unless code around the handler has answered first, as Middy's early time-out
 * does. The run would then go on in the next invocation, without its lease. Under a debugger there is no deadline.
 */
function endAbandonedRun(deadline: number): void {
  if (Date.now() < deadline || process.getBuiltinModule('node:inspector').url()) return;
  report('processor crashed', { error: 'RanPastDeadline' });
  process.exit(1);
}

/** The drainer is built apart from the user's bundle. */
function importDrainer(): Promise<{ startDrainer(userCode: UserCode): Drainer }> {
  const hasOutputs = process.env[ENV.forwardTo] || process.env[ENV.eventBus];
  return hasOutputs ? import('./drainer-with-outputs') : import('./drainer');
}
