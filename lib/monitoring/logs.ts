import { Annotations, ArnFormat, RemovalPolicy, Stack } from 'aws-cdk-lib';
import { PolicyStatement, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import type { IKey } from 'aws-cdk-lib/aws-kms';
import { LogGroup } from 'aws-cdk-lib/aws-logs';
import type { Construct } from 'constructs';
import { retentionDays } from '../config/settings';
import type { WebhookReceiverProps } from '../props';

/** What CloudWatch's guide asks for on a group's key, both for the service and for whoever writes to the group. */
export const LOG_KEY_ACTIONS = [
  'kms:Encrypt',
  'kms:Decrypt',
  'kms:ReEncryptFrom',
  'kms:ReEncryptTo',
  'kms:GenerateDataKey',
  'kms:GenerateDataKeyWithoutPlaintext',
  'kms:DescribeKey',
];

export function createLogGroup(
  scope: Construct,
  id: string,
  props: WebhookReceiverProps,
  logGroupName?: string,
): LogGroup {
  return new LogGroup(scope, id, {
    logGroupName,
    retention: retentionDays(props.logRetention),
    encryptionKey: props.encryptionKey,
    // By default it is kept, unless the deploy that made it is rolled back.
    removalPolicy: props.removalPolicy ?? RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE,
  });
}

/** CloudWatch Logs uses the key under its own service principal, which only the key's policy can allow. */
export function letLogsUse(scope: Construct, key: IKey): void {
  const stack = Stack.of(scope);
  // A group cannot be created before the key allows it, so the policy cannot name the groups.
  const groups = stack.formatArn({
    service: 'logs',
    resource: 'log-group',
    resourceName: '*',
    arnFormat: ArnFormat.COLON_RESOURCE_NAME,
  });
  const statement = new PolicyStatement({
    principals: [new ServicePrincipal(`logs.${stack.region}.amazonaws.com`)],
    actions: LOG_KEY_ACTIONS,
    resources: ['*'],
    conditions: { ArnLike: { 'kms:EncryptionContext:aws:logs:arn': groups } },
  });
  if (key.addToResourcePolicy(statement).statementAdded) return;
  const message = 'encryptionKey is imported, so its own policy must let CloudWatch Logs use it. See docs/security.md.';
  Annotations.of(scope).addWarningV2('goodvision-webhooks:importedKey', message);
}
