// The drainer for a stack with `forwardTo` or `eventBus`. Each brings an SDK client that other stacks need not load.
import { ENV } from '../../core/settings';
import type { AnyHandlers } from '../../core/stream/handlers';
import { type Drainer, startDrainer as startWith } from './drainer';
import { connectEventBus } from './event-bus';
import { connectBackend } from './forwarder';

export function startDrainer(handlers: AnyHandlers): Drainer {
  return startWith(handlers, {
    ...(process.env[ENV.forwardTo] && connectBackend()),
    ...(process.env[ENV.eventBus] && connectEventBus()),
  });
}
