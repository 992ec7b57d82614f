import { join } from 'node:path';
import { App, CfnOutput, Stack } from 'aws-cdk-lib';
import { AttributeType, BillingMode, Table } from 'aws-cdk-lib/aws-dynamodb';
import { Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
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

// Whatever runs server.ts needs this role, and this value in GOODVISION_CLIENT.
webhooks.grantReadSubscriptions(
  new Role(stack, 'Server', { assumedBy: new ServicePrincipal('ecs-tasks.amazonaws.com') }),
);
new CfnOutput(stack, 'ClientConfig', { value: webhooks.clientConfig });
