import { Stack, Tags, Validations } from 'aws-cdk-lib';
import { BackupPlan, BackupResource, BackupVault } from 'aws-cdk-lib/aws-backup';
import {
  FlowLogDestination,
  GatewayVpcEndpointAwsService,
  InterfaceVpcEndpointAwsService,
  Port,
  SecurityGroup,
  SubnetType,
  Vpc,
} from 'aws-cdk-lib/aws-ec2';
import { Key } from 'aws-cdk-lib/aws-kms';
import { LogGroup, RetentionDays } from 'aws-cdk-lib/aws-logs';
import { Topic } from 'aws-cdk-lib/aws-sns';
import type { Construct } from 'constructs';
import { WebhookReceiver } from 'goodvision-webhooks';

export class GovernedStack extends Stack {
  constructor(scope: Construct, id: string) {
    super(scope, id);
    const key = new Key(this, 'Key', { enableKeyRotation: true });

    // No way out to the internet: the functions reach AWS through endpoints.
    const vpc = new Vpc(this, 'Vpc', {
      restrictDefaultSecurityGroup: false,
      subnetConfiguration: [{ name: 'private', subnetType: SubnetType.PRIVATE_ISOLATED }],
    });
    vpc.addFlowLog('Traffic', {
      destination: FlowLogDestination.toCloudWatchLogs(new LogGroup(this, 'Traffic', { encryptionKey: key })),
    });
    const functions = new SecurityGroup(this, 'Functions', { vpc });
    vpc.addGatewayEndpoint('DynamoDb', { service: GatewayVpcEndpointAwsService.DYNAMODB });
    const services = {
      Sqs: InterfaceVpcEndpointAwsService.SQS,
      Secrets: InterfaceVpcEndpointAwsService.SECRETS_MANAGER,
    };
    for (const [name, service] of Object.entries(services))
      vpc.addInterfaceEndpoint(name, { service, open: false }).connections.allowFrom(functions, Port.HTTPS);

    const webhooks = new WebhookReceiver(this, 'Webhooks', {
      applicationId: 'app_demo_saas',
      environment: 'production',
      productCodes: ['relaydesk'],
      organizationIds: ['org_customer_demo'],
      encrypted: true,
      vpc,
      securityGroups: [functions],
      tracing: true,
      encryptionKey: key,
      logRetention: RetentionDays.ONE_YEAR,
      alarmTopic: new Topic(this, 'Alarms', { masterKey: key, enforceSSL: true }),
    });

    const { inbox, subscriptions, quarantine } = webhooks.tables;
    const vault = new BackupVault(this, 'Vault', { encryptionKey: key });
    const backups = BackupPlan.daily35DayRetention(this, 'Backups', vault).addSelection('Tables', {
      resources: [inbox, subscriptions, quarantine].map((table) => BackupResource.fromDynamoDbTable(table)),
    });
    for (const table of [inbox, subscriptions, quarantine]) Tags.of(table).add('data', 'customer');

    // These findings are about this stack's own resources. The receiver needs none.
    const policy = 'arn:<AWS::Partition>:iam::aws:policy/service-role/AWSBackupServiceRolePolicyForBackup';
    Validations.of(backups).acknowledge({
      id: `AwsSolutions-IAM4[Policy::${policy}]`,
      reason: "It is AWS Backup's own.",
    });
    for (const pack of ['HIPAA.Security', 'NIST.800.53.R4', 'NIST.800.53.R5', 'PCI.DSS.321']) {
      Validations.of(vpc).acknowledge({
        id: `${pack}-VPCDefaultSecurityGroupClosed`,
        reason: 'Nothing is in that group.',
      });
      Validations.of(vpc).acknowledge({
        id: `${pack}-IAMNoInlinePolicy`,
        reason: "It names only the flow log's group.",
      });
    }
  }
}
