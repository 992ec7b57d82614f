import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { SQSClient } from '@aws-sdk/client-sqs';
import { createClient, IN_BACKGROUND } from '../aws/create-client';
import { type Handler, loggedHandler } from '../logged-handler';
import { env, type ProcessorSettings } from '../settings';
import { DynamoTable } from '../store/dynamo-table';
import { INBOX_LAYOUT, Inbox } from '../store/inbox';
import { Queue } from '../store/queue';
import { report } from '../telemetry';
import { type Sweeper, sweep } from './sweep';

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
