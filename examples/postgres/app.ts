import { basename, join } from 'node:path';
import { App, Stack } from 'aws-cdk-lib';
import { GatewayVpcEndpointAwsService, InterfaceVpcEndpointAwsService, SubnetType, Vpc } from 'aws-cdk-lib/aws-ec2';
import { Credentials, DatabaseInstance, DatabaseInstanceEngine, PostgresEngineVersion } from 'aws-cdk-lib/aws-rds';
import type { ISecret } from 'aws-cdk-lib/aws-secretsmanager';
import { WebhookReceiver } from 'goodvision-webhooks';

const stack = new Stack(new App(), 'relaydesk-postgres');
const caFile: string = stack.node.tryGetContext('caFile') ?? join(__dirname, 'global-bundle.pem');

// With no way out to the internet, the processor needs an endpoint for the receiver's tables, and one for the secret.
const vpcSubnets = { subnetType: SubnetType.PRIVATE_ISOLATED };
const vpc = new Vpc(stack, 'Vpc', { maxAzs: 2, subnetConfiguration: [{ name: 'private', ...vpcSubnets }] });
vpc.addGatewayEndpoint('DynamoDb', { service: GatewayVpcEndpointAwsService.DYNAMODB });
vpc.addInterfaceEndpoint('Secrets', { service: InterfaceVpcEndpointAwsService.SECRETS_MANAGER });

const database = new DatabaseInstance(stack, 'Database', {
  engine: DatabaseInstanceEngine.postgres({ version: PostgresEngineVersion.VER_17 }),
  credentials: Credentials.fromGeneratedSecret('relaydesk', { secretName: 'relaydesk-database' }),
  databaseName: 'relaydesk',
  storageEncrypted: true,
  vpc,
  vpcSubnets,
});
const secret = database.secret as ISecret;

const webhooks = new WebhookReceiver(stack, 'Webhooks', {
  applicationId: 'app_demo_saas',
  environment: 'sandbox',
  productCodes: ['relaydesk'],
  organizationIds: 'any',
  handlers: join(__dirname, 'handlers.ts'),
  processorProps: {
    vpc,
    vpcSubnets,
    files: [caFile],
    environment: { DATABASE_SECRET: secret.secretArn, DATABASE_CA: `/var/task/${basename(caFile)}` },
  },
});
secret.grantRead(webhooks.processor);
database.connections.allowDefaultPortFrom(webhooks.processor);
