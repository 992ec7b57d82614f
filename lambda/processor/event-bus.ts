import { EventBridgeClient, PutEventsCommand } from '@aws-sdk/client-eventbridge';
import { awsCall, failedEntry } from '../../core/errors';
import { env, MARKER } from '../../core/settings';
import type { FinishedRow } from '../../core/store/inbox-row';
import { createClient, IN_BACKGROUND } from '../aws/create-client';

const [, , , region] = env('eventBus').split(':');
const client = createClient(EventBridgeClient, 'EVENTBRIDGE', { ...IN_BACKGROUND, maxAttempts: 2, region });

export async function publish({ eventType, event }: Pick<FinishedRow, 'eventType' | 'event'>): Promise<void> {
  const entry = { EventBusName: env('eventBus'), Source: MARKER, DetailType: eventType, Detail: event };
  const reply = await awsCall('events:PutEvents', client.send(new PutEventsCommand({ Entries: [entry] })));
  if (reply.FailedEntryCount) throw failedEntry('events:PutEvents', reply.Entries?.[0]?.ErrorCode);
}
