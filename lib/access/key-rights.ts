import { type CfnResource, Stack } from 'aws-cdk-lib';
import { type IRole, Policy, PolicyStatement } from 'aws-cdk-lib/aws-iam';
import type { IKey } from 'aws-cdk-lib/aws-kms';
import type { Construct } from 'constructs';
import { LOG_KEY_ACTIONS } from '../monitoring/logs';
import { explainInlinePolicy } from '../template/nag';

/** What an action needs from a customer's key, which is used only through the action's own service. */
const KEY_ACTIONS: Record<string, readonly string[]> = {
  'dynamodb:GetItem': ['kms:Decrypt'],
  'dynamodb:Query': ['kms:Decrypt'],
  'sqs:ReceiveMessage': ['kms:Decrypt'],
  'sqs:SendMessage': ['kms:Decrypt', 'kms:GenerateDataKey'],
  'secretsmanager:GetSecretValue': ['kms:Decrypt'],
  'secretsmanager:PutSecretValue': ['kms:Decrypt', 'kms:GenerateDataKey'],
  'logs:PutLogEvents': LOG_KEY_ACTIONS,
};

const ENCRYPTED_TYPES = [
  'AWS::DynamoDB::Table',
  'AWS::SQS::Queue',
  'AWS::SecretsManager::Secret',
  'AWS::Logs::LogGroup',
];

interface KeyRight {
  readonly actions: string[];
  readonly conditions: Record<string, Record<string, string>>;
}

/** What someone who is allowed `granted` needs on the key, for each service. */
export function keyRights(scope: Construct, granted: readonly string[]): KeyRight[] {
  const { region } = Stack.of(scope);
  return ['dynamodb', 'sqs', 'secretsmanager', 'logs'].flatMap((service) => {
    const actions = granted.filter((action) => action.startsWith(service)).flatMap((each) => KEY_ACTIONS[each] ?? []);
    const conditions = { StringEquals: { 'kms:ViaService': `${service}.${region}.amazonaws.com` } };
    return actions.length > 0 ? { actions, conditions } : [];
  });
}

/**
 * A role's main policy names the tables, so CloudFormation updates it after them. The rights to the key are in a policy
 * that names only the key, and that everything encrypted waits for. A live stack can then take a key without an outage.
 */
export function letRoleUseKey(scope: Construct, role: IRole, key: IKey, granted: readonly string[]): void {
  const statements = keyRights(scope, [...granted, 'logs:PutLogEvents']).map(
    (right) => new PolicyStatement({ ...right, resources: [key.keyArn] }),
  );
  const policy = new Policy(scope, `${role.node.id}KeyRights`, { roles: [role], statements });
  explainInlinePolicy(policy);
  for (const resource of scope.node.findAll() as CfnResource[]) {
    if (ENCRYPTED_TYPES.includes(resource.cfnResourceType)) {
      resource.addResourceDependency(policy.node.defaultChild as CfnResource);
    }
  }
}
