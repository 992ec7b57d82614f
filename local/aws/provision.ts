// Creates a template's tables, queues and secrets on the local engines. Whatever exists already is left as it is.
import {
  CreateTableCommand,
  DescribeTableCommand,
  type DynamoDBClient,
  waitUntilTableExists,
} from '@aws-sdk/client-dynamodb';
import { CreateQueueCommand, SetQueueAttributesCommand, type SQSClient } from '@aws-sdk/client-sqs';
import type { Table } from 'dynalite/db/index.js';
import { awsCall, UserError, undefinedOn } from '../../core/errors';
import type { CredentialName } from '../../core/protocol/credential-names';
import { DEMO_CREDENTIALS } from '../../core/protocol/example';
import { evaluate, type Lookup, partOf, resourcesOf, type Template } from '../assembly/template';
import { SECRET_TYPE } from '../local-names';
import type { LocalSecrets } from './secrets-manager';
import { indexesDiffer, keyOf, tablesOf } from './table-definitions';

export interface Engines {
  readonly dynamodb: DynamoDBClient;
  readonly sqs: SQSClient;
  readonly secrets: LocalSecrets;
}

const QUEUE_ATTRIBUTES = ['VisibilityTimeout', 'RedrivePolicy', 'MessageRetentionPeriod'];

export async function provision(
  { dynamodb, sqs, secrets }: Engines,
  template: Template,
  lookup: Lookup,
): Promise<void> {
  await Promise.all(tablesOf(template, lookup).map((table) => provisionTable(dynamodb, table)));

  for (const [id, resource] of resourcesOf(template, 'AWS::SQS::Queue')) {
    if (!partOf(resource)) continue;
    const properties = Object.entries(evaluate(resource.Properties, lookup)).filter(([name]) =>
      QUEUE_ATTRIBUTES.includes(name),
    );
    const attributes = properties.map(([name, value]) => [
      name,
      typeof value === 'string' ? value : JSON.stringify(value),
    ]);
    const Attributes = resource.Properties?.FifoQueue ? { FifoQueue: 'true' } : {};
    const create = new CreateQueueCommand({ QueueName: lookup(id, 'QueueName'), Attributes });
    await undefinedOn('QueueNameExists', awsCall('sqs:CreateQueue', sqs.send(create)));
    await sqs.send(new SetQueueAttributesCommand({ QueueUrl: lookup(id), Attributes: Object.fromEntries(attributes) }));
  }

  for (const [id, resource] of resourcesOf(template, SECRET_TYPE)) {
    const metadata = partOf(resource);
    if (metadata && metadata.part in DEMO_CREDENTIALS)
      secrets.create(lookup(id), DEMO_CREDENTIALS[metadata.part as CredentialName]);
  }
}

async function provisionTable(client: DynamoDBClient, wanted: Table): Promise<void> {
  const { TableName } = wanted;
  const described = awsCall('dynamodb:DescribeTable', client.send(new DescribeTableCommand({ TableName })));
  const stored = (await undefinedOn('ResourceNotFoundException', described))?.Table as Table | undefined;
  if (stored) {
    // Only on a reload: `dev` aligns the indexes at its start, before dynalite has the files.
    if (keyOf(stored) !== keyOf(wanted))
      throw new UserError(`The key of ${TableName} has changed. Restart gvhook dev to replace the table.`);
    if (indexesDiffer(stored, wanted))
      throw new UserError(`The indexes of ${TableName} have changed. Restart gvhook dev to build them.`);
    return;
  }
  await awsCall(
    'dynamodb:CreateTable',
    client.send(new CreateTableCommand({ ...wanted, BillingMode: 'PAY_PER_REQUEST' })),
  );
  await waitUntilTableExists({ client, minDelay: 0.02, maxDelay: 0.1, maxWaitTime: 10 }, { TableName });
}
