import { EventBridgeClient, PutEventsCommand } from '@aws-sdk/client-eventbridge';
import { createClient, IN_BACKGROUND } from '../aws/create-client';
import { AwsCallError, awsCall } from '../errors';
import { env, MARKER } from '../settings';
import type { InboxRow } from '../store/inbox-row';

const [, , , region] = env('eventBus').split(':');
const client = createClient(EventBridgeClient, 'EVENTBRIDGE', { ...IN_BACKGROUND, maxAttempts: 2, region });

export async function publish({ eventType, event }: InboxRow): Promise<void> {
  const entry = { EventBusName: env('eventBus'), Source: MARKER, DetailType: eventType, Detail: event };
  const reply = await awsCall('events:PutEvents', client.send(new PutEventsCommand({ Entries: [entry] })));
  // PutEvents answers 200 when an entry has failed.
  if (reply.FailedEntryCount) {
    throw new AwsCallError('events:PutEvents', Object.assign(new Error(), { code: reply.Entries?.[0]?.ErrorCode }));
  }
}
