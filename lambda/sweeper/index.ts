import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { SQSClient } from '@aws-sdk/client-sqs';
import { env } from '../../core/settings';
import { DynamoTable } from '../../core/store/dynamo-table';
import { Queue } from '../../core/store/queue';
import { openStores } from '../../core/store/stores';
import { type Sweeper, sweep } from '../../core/sweeper/sweep';
import { report } from '../../core/telemetry';
import { createClient, IN_BACKGROUND } from '../aws/create-client';
import { type Handler, loggedHandler } from '../logged-handler';
import { guardStrayErrors } from '../stray-errors';

const dynamodb = createClient(DynamoDBClient, 'DYNAMODB', IN_BACKGROUND);
const sqs = createClient(SQSClient, 'SQS', IN_BACKGROUND);

const sweeper: Sweeper = {
  ...openStores((name, layout) => new DynamoTable(dynamodb, env(name), layout)),
  settings: JSON.parse(env('settings')),
  doorbell: new Queue(sqs, env('queue')),
  retries: new Queue(sqs, env('retries')),
  report,
  now: Date.now,
};

guardStrayErrors('sweeper');

export const handler: Handler<unknown> = loggedHandler('sweeper', () => sweep(sweeper));
