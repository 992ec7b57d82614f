// The engine for a stack with `forwardTo` or `eventBus`. Each brings an SDK client that other stacks need not load.
import { ENV } from '../../core/settings';
import type { AnyHandlers } from '../../core/stream/handlers';
import { type Engine, startEngine as startWith } from './engine';
import { connectEventBus } from './event-bus';
import { connectBackend } from './forwarder';

export function startEngine(handlers: AnyHandlers): Engine {
  return startWith(handlers, {
    ...(process.env[ENV.forwardTo] && connectBackend()),
    ...(process.env[ENV.eventBus] && connectEventBus()),
  });
}
