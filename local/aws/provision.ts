// Creates a template's tables, queues and secrets on the local engines. Whatever exists already is left as it is.
import {
  CreateTableCommand,
  type CreateTableInput,
  type DynamoDBClient,
  waitUntilTableExists,
} from '@aws-sdk/client-dynamodb';
import { CreateQueueCommand, SetQueueAttributesCommand, type SQSClient } from '@aws-sdk/client-sqs';
import { awsCall, undefinedOn } from '../../core/errors';
import type { CredentialName } from '../../core/protocol/credential-names';
import { DEMO_CREDENTIALS } from '../../core/protocol/example';
import { evaluate, type Lookup, partOf, resourcesOf, type Template } from '../assembly/template';
import { TABLE_TYPES } from '../local-names';
import type { LocalSecrets } from './secrets-manager';

export interface Engines {
  readonly dynamodb: DynamoDBClient;
  readonly sqs: SQSClient;
  readonly secrets: LocalSecrets;
}

const QUEUE_ATTRIBUTES = ['VisibilityTimeout', 'RedrivePolicy'];

export async function provision(
  { dynamodb, sqs, secrets }: Engines,
  template: Template,
  lookup: Lookup,
): Promise<void> {
  // The stack's other tables too, so that handlers which keep their accounts in one work as they are.
  const tables = resourcesOf(template, ...TABLE_TYPES).map(async ([id, { Properties }]) => {
    const table = evaluate<CreateTableInput>(Properties, lookup);
    const { KeySchema, AttributeDefinitions, LocalSecondaryIndexes } = table;
    const TableName = lookup(id);
    const command = new CreateTableCommand({
      TableName,
      KeySchema,
      AttributeDefinitions,
      LocalSecondaryIndexes,
      GlobalSecondaryIndexes: table.GlobalSecondaryIndexes?.map(({ IndexName, KeySchema, Projection }) => ({
        IndexName,
        KeySchema,
        Projection,
      })),
      BillingMode: 'PAY_PER_REQUEST',
    });
    await undefinedOn('ResourceInUseException', awsCall('dynamodb:CreateTable', dynamodb.send(command)));
    await waitUntilTableExists({ client: dynamodb, minDelay: 0.02, maxDelay: 0.1, maxWaitTime: 10 }, { TableName });
  });
  await Promise.all(tables);

  for (const [id, resource] of resourcesOf(template, 'AWS::SQS::Queue')) {
    if (!partOf(resource)) continue;
    const properties = Object.entries(evaluate(resource.Properties, lookup)).filter(([name]) =>
      QUEUE_ATTRIBUTES.includes(name),
    );
    const attributes = properties.map(([name, value]) => [
      name,
      typeof value === 'string' ? value : JSON.stringify(value),
    ]);
    const create = new CreateQueueCommand({ QueueName: lookup(id, 'QueueName'), Attributes: { FifoQueue: 'true' } });
    await undefinedOn('QueueNameExists', awsCall('sqs:CreateQueue', sqs.send(create)));
    await sqs.send(new SetQueueAttributesCommand({ QueueUrl: lookup(id), Attributes: Object.fromEntries(attributes) }));
  }

  for (const [id, resource] of resourcesOf(template, 'AWS::SecretsManager::Secret')) {
    const metadata = partOf(resource);
    if (metadata) secrets.create(lookup(id), DEMO_CREDENTIALS[metadata.part as CredentialName]);
  }
}
