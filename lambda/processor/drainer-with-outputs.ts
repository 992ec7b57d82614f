// The drainer for a stack with `forwardTo` or `eventBus`. Each brings an SDK client that other stacks need not load.
import { ENV } from '../../core/settings';
import { type Drainer, startDrainer as startWith, type UserCode } from './drainer';
import { connectEventBus } from './event-bus';
import { connectBackend } from './forwarder';

export function startDrainer(userCode: UserCode): Drainer {
  return startWith(userCode, {
    ...(process.env[ENV.forwardTo] && connectBackend()),
    ...(process.env[ENV.eventBus] && connectEventBus()),
  });
}
