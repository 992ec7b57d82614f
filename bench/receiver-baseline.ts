// The same job as AWS's documentation suggests writing it: Middy, and Powertools for secrets, parsing, idempotency and
// logging. The idempotency table is its inbox. Its clients are shared and built once, and its secrets are cached.
import { createHash, createHmac, timingSafeEqual } from 'node:crypto';
import { IdempotencyConfig, makeIdempotent } from '@aws-lambda-powertools/idempotency';
import { DynamoDBPersistenceLayer } from '@aws-lambda-powertools/idempotency/dynamodb';
import { Logger } from '@aws-lambda-powertools/logger';
import { injectLambdaContext } from '@aws-lambda-powertools/logger/middleware';
import { SecretsProvider } from '@aws-lambda-powertools/parameters/secrets';
import { parser } from '@aws-lambda-powertools/parser/middleware';
import { APIGatewayProxyEventV2Schema } from '@aws-lambda-powertools/parser/schemas/api-gatewayv2';
import { ConditionalCheckFailedException, DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { SendMessageCommand, SQSClient } from '@aws-sdk/client-sqs';
import { DynamoDBDocumentClient, PutCommand } from '@aws-sdk/lib-dynamodb';
import middy from '@middy/core';
import type { Context } from 'aws-lambda';
import * as z from 'zod';

const { env } = process;
const settings = JSON.parse(String(env.GVHOOK_SETTINGS));
const logger = new Logger({ serviceName: 'receiver' });
const secrets = new SecretsProvider();
const dynamodb = new DynamoDBClient();
const documents = DynamoDBDocumentClient.from(dynamodb);
const sqs = new SQSClient();

const id = z.string().min(1).max(256);
const HeadersSchema = z.object({
  'x-gv-delivery-id': id,
  'x-gv-event-id': id,
  'x-gv-event-type': id,
  'x-gv-request-timestamp': id,
  'x-gv-request-nonce': id,
  'x-gv-signature': id,
});
const EventSchema = z.looseObject({
  event_id: id,
  event_type: z.string().regex(/^oem\.subscription\..+\.v1$/),
  schema_version: z.literal('1'),
  resource_id: id,
  resource_version: z.int(),
  data: z.looseObject({
    id,
    organization_id: z.enum(settings.organizationIds),
    open_platform_application_id: z.literal(settings.applicationId),
    environment: z.literal(settings.environment),
    product_code: z.enum(settings.productCodes),
    status: id,
    resource_version: z.int(),
  }),
});

const config = new IdempotencyConfig({ eventKeyJmesPath: 'event_id' });
const admit = makeIdempotent(
  async (event: z.infer<typeof EventSchema>) => {
    const ids = { MessageGroupId: event.resource_id, MessageDeduplicationId: event.event_id };
    await sqs.send(
      new SendMessageCommand({ QueueUrl: env.GVHOOK_QUEUE_URL, MessageBody: JSON.stringify(event), ...ids }),
    );
    return event;
  },
  {
    config,
    persistenceStore: new DynamoDBPersistenceLayer({
      tableName: String(env.GVHOOK_INBOX_TABLE),
      awsSdkV3Client: dynamodb,
    }),
  },
);

const digest = (text: unknown): Buffer => createHash('sha256').update(String(text)).digest();
const same = (a: unknown, b: unknown): boolean => timingSafeEqual(digest(a), digest(b));
const secret = (arn: string | undefined): Promise<unknown> => secrets.get(String(arn), { maxAge: 60 });

async function receive(request: z.infer<typeof APIGatewayProxyEventV2Schema>, context: Context): Promise<object> {
  const body = Buffer.from(request.body ?? '', request.isBase64Encoded ? 'base64' : 'utf8');
  if (request.headers['x-gv-webhook-verification'] === 'url_verification') {
    logger.info('challenge');
    const { challenge } = JSON.parse(body.toString());
    return { statusCode: 200, headers: { 'content-type': 'application/json' }, body: JSON.stringify({ challenge }) };
  }
  const headers = HeadersSchema.safeParse(request.headers).data;
  if (!headers || !(Math.abs(Date.now() / 1000 - Number(headers['x-gv-request-timestamp'])) <= 300))
    return { statusCode: 401 };
  const [key, token] = await Promise.all([
    secret(env.GVHOOK_SIGNING_SECRET_ARN),
    secret(env.GVHOOK_VERIFICATION_TOKEN_ARN),
  ]);
  const nonce = headers['x-gv-request-nonce'];
  const hmac = createHmac('sha256', String(key))
    .update(`${headers['x-gv-request-timestamp']}\n${nonce}\n`)
    .update(body);
  if (!same(`sha256=${hmac.digest('hex')}`, headers['x-gv-signature'])) return { statusCode: 401 };
  try {
    const Item = { id: nonce, expiresAt: Math.ceil(Date.now() / 1000) + 900 };
    await documents.send(
      new PutCommand({ TableName: env.GVHOOK_NONCES_TABLE, Item, ConditionExpression: 'attribute_not_exists(id)' }),
    );
  } catch (error) {
    if (error instanceof ConditionalCheckFailedException) return { statusCode: 401 };
    throw error;
  }
  const { verification_token, ...rest } = JSON.parse(body.toString());
  if (!same(verification_token, token)) return { statusCode: 401 };
  const event = EventSchema.safeParse(rest).data;
  if (event?.event_id !== headers['x-gv-event-id'] || event.resource_id !== event.data.id) return { statusCode: 422 };
  config.registerLambdaContext(context);
  await admit(event);
  logger.info('accepted', { eventId: event.event_id, deliveryId: headers['x-gv-delivery-id'] });
  return { statusCode: 204 };
}

export const handler: unknown = middy(receive)
  .use(injectLambdaContext(logger))
  .use(parser({ schema: APIGatewayProxyEventV2Schema }))
  .onError(({ error }) => {
    logger.error('failed', { error });
    return { statusCode: 503 };
  });
