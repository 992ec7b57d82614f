import { DescribeEventBusCommand, EventBridgeClient, PutEventsCommand } from '@aws-sdk/client-eventbridge';
import { awsCall, failedEntry, undefinedOn } from '../../core/errors';
import { env, MARKER } from '../../core/settings';
import { createClient, IN_BACKGROUND } from '../aws/create-client';
import type { Outputs } from './drainer';

/** DescribeEventBus has a far lower quota than PutEvents, so an instance does not ask for every event. */
const CHECK_AGAIN_AFTER = 10_000;

export function connectEventBus(): Outputs {
  const bus = env('eventBus');
  const [, , , region] = bus.split(':');
  const client = createClient(EventBridgeClient, 'EVENTBRIDGE', { ...IN_BACKGROUND, maxAttempts: 2, region });
  let checkedAt = -Infinity;

  /** PutEvents to a bus that does not exist answers 200 and drops the event. */
  async function requireBus(): Promise<void> {
    if (Date.now() - checkedAt < CHECK_AGAIN_AFTER) return;
    const described = client.send(new DescribeEventBusCommand({ Name: bus }));
    // Another account's bus need not let us describe it. If that one is missing, no policy admits PutEvents either.
    await undefinedOn('AccessDeniedException', awsCall('events:DescribeEventBus', described));
    checkedAt = Date.now();
  }

  return {
    requireBus,
    async publish({ eventType, event }) {
      await requireBus();
      const entry = { EventBusName: bus, Source: MARKER, DetailType: eventType, Detail: event };
      const reply = await awsCall('events:PutEvents', client.send(new PutEventsCommand({ Entries: [entry] })));
      if (reply.FailedEntryCount) throw failedEntry('events:PutEvents', reply.Entries?.[0]?.ErrorCode);
    },
  };
}
