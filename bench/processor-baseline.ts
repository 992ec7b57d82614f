// A processor as AWS's documentation suggests writing it: Powertools for the batch, idempotency and logging, and a write
// under a version guard. Its message holds the event, so it reads nothing. It neither orders events nor notices a gap.
import { processPartialResponse, SqsFifoPartialProcessorAsync } from '@aws-lambda-powertools/batch';
import { IdempotencyConfig, makeIdempotent } from '@aws-lambda-powertools/idempotency';
import { DynamoDBPersistenceLayer } from '@aws-lambda-powertools/idempotency/dynamodb';
import { Logger } from '@aws-lambda-powertools/logger';
import { injectLambdaContext } from '@aws-lambda-powertools/logger/middleware';
import { ConditionalCheckFailedException, DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { DynamoDBDocumentClient, PutCommand } from '@aws-sdk/lib-dynamodb';
import middy from '@middy/core';
import type { Context, SQSEvent, SQSRecord } from 'aws-lambda';
import { onChange } from './on-change';

const { env } = process;
const logger = new Logger({ serviceName: 'processor' });
const dynamodb = new DynamoDBClient();
const documents = DynamoDBDocumentClient.from(dynamodb);
const batch = new SqsFifoPartialProcessorAsync();
const config = new IdempotencyConfig({ eventKeyJmesPath: 'event_id' });

const apply = makeIdempotent(
  async ({ event_id: eventId, data }: { event_id: string; data: Parameters<typeof onChange>[0] }) => {
    const write = new PutCommand({
      TableName: env.GVHOOK_SUBSCRIPTIONS_TABLE,
      Item: data,
      // An equal version passes, so that a retry reaches the handler.
      ConditionExpression: 'attribute_not_exists(id) OR resource_version <= :version',
      ExpressionAttributeValues: { ':version': data.resource_version },
    });
    try {
      await documents.send(write);
    } catch (error) {
      if (error instanceof ConditionalCheckFailedException) return;
      throw error;
    }
    onChange(data);
    logger.info('processed', { eventId });
  },
  {
    config,
    persistenceStore: new DynamoDBPersistenceLayer({
      tableName: String(env.GVHOOK_INBOX_TABLE),
      awsSdkV3Client: dynamodb,
    }),
  },
);

export const handler: unknown = middy((event: SQSEvent, context: Context) => {
  config.registerLambdaContext(context);
  return processPartialResponse(event, ({ body }: SQSRecord) => apply(JSON.parse(body)), batch, { context });
}).use(injectLambdaContext(logger));
