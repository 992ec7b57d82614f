import { join } from 'node:path';
import { App, Stack } from 'aws-cdk-lib';
import { AttributeType, BillingMode, Table } from 'aws-cdk-lib/aws-dynamodb';
import { WebhookReceiver } from 'goodvision-webhooks';

const stack = new Stack(new App(), 'relaydesk-example');

const accounts = new Table(stack, 'Accounts', {
  partitionKey: { name: 'id', type: AttributeType.STRING },
  billingMode: BillingMode.PAY_PER_REQUEST,
  pointInTimeRecoverySpecification: { pointInTimeRecoveryEnabled: true },
});

const webhooks = new WebhookReceiver(stack, 'Webhooks', {
  applicationId: 'app_demo_saas',
  environment: 'sandbox',
  productCodes: ['relaydesk'],
  organizationIds: 'any',
  handlers: join(__dirname, 'handlers.ts'),
  processorProps: {
    environment: { ACCOUNTS_TABLE: accounts.tableName, STATUS_URL: stack.node.tryGetContext('statusUrl') ?? '' },
  },
});
accounts.grant(webhooks.processor, 'dynamodb:PutItem');
