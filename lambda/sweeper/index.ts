import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { SQSClient } from '@aws-sdk/client-sqs';
import { env, type ProcessorSettings } from '../../core/settings';
import { DynamoTable } from '../../core/store/dynamo-table';
import { INBOX_LAYOUT, Inbox } from '../../core/store/inbox';
import { Queue } from '../../core/store/queue';
import { type Sweeper, sweep } from '../../core/stream/sweep';
import { report } from '../../core/telemetry';
import { createClient, IN_BACKGROUND } from '../aws/create-client';
import { type Handler, loggedHandler } from '../logged-handler';

const { retention }: ProcessorSettings = JSON.parse(env('settings'));
const dynamodb = createClient(DynamoDBClient, 'DYNAMODB', IN_BACKGROUND);
const sqs = createClient(SQSClient, 'SQS', IN_BACKGROUND);

const sweeper: Sweeper = {
  inbox: new Inbox(new DynamoTable(dynamodb, env('inbox'), INBOX_LAYOUT)),
  doorbell: new Queue(sqs, env('queue')),
  expires: retention !== undefined,
  report,
  now: Date.now,
};

export const handler: Handler<unknown> = loggedHandler('sweeper', () => sweep(sweeper));
