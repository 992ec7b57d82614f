import { partOf, type Resource } from './assembly/template';
import { LOCAL_ACCOUNT, LOCAL_REGION } from './data-folder';

export const TABLE_TYPES: readonly string[] = ['AWS::DynamoDB::Table', 'AWS::DynamoDB::GlobalTable'];
export const SECRET_TYPE = 'AWS::SecretsManager::Secret';

export const PSEUDO_PARAMETERS: Readonly<Record<string, string>> = {
  'AWS::Region': LOCAL_REGION,
  'AWS::AccountId': LOCAL_ACCOUNT,
  'AWS::Partition': 'aws',
  'AWS::URLSuffix': 'amazonaws.com',
};

/** Secrets Manager ends an ARN with six characters of its own, and the CDK cuts them off to get the name. */
const SECRET_ARN_SUFFIX = '-gvhook';
/** It ends a name of its own making with a second part, which the CDK counts on too. */
const SECRET_NAME_SUFFIX = '-generated';

interface Naming {
  readonly stackName: string;
  /** Unique among the stacks that are run. In the chosen stack, it is the logical id. */
  readonly key: string;
  readonly logicalId: string;
  /** A property of the resource, worked out. */
  property(name: string): string | undefined;
  /** Only a queue's URL depends on it. */
  readonly endpoint: string;
}

/**
 * What `Ref` and `Fn::GetAtt` give under `gvhook dev`, for the resources that it stands in for. Stored data is found by
 * these names, so they may not change.
 */
export function localNames(resource: Resource, naming: Naming): Record<string, string | undefined> {
  const { Type, Properties } = resource;
  const { stackName, key, logicalId, property, endpoint } = naming;
  const name = `${stackName.replaceAll('/', '-')}-${logicalId}`.slice(-255);
  const arn = (service: string, rest: string): string => `arn:aws:${service}:${LOCAL_REGION}:${LOCAL_ACCOUNT}:${rest}`;

  if (TABLE_TYPES.includes(Type)) {
    const table = property('TableName') ?? name;
    return { Ref: table, Arn: arn('dynamodb', `table/${table}`) };
  }
  if (Type === SECRET_TYPE) {
    const secret = partOf(resource) ? name : (property('Name') ?? key + SECRET_NAME_SUFFIX) + SECRET_ARN_SUFFIX;
    return { Ref: arn('secretsmanager', `secret:${secret}`), Id: arn('secretsmanager', `secret:${secret}`) };
  }
  if (Type === 'AWS::SecretsManager::SecretTargetAttachment') return { Ref: property('SecretId') };
  if (Type === 'AWS::SSM::Parameter') return { Ref: property('Name') };
  if (!partOf(resource)) return {};
  if (Type === 'AWS::SQS::Queue') {
    const queue = `${key.replaceAll('.', '-').slice(-75)}${Properties?.FifoQueue ? '.fifo' : ''}`;
    // The form that fauxqs gives it. It is only a name: every call goes to `endpoint`.
    const url = `http://sqs.${LOCAL_REGION}.localhost:${new URL(endpoint).port}/${LOCAL_ACCOUNT}/${queue}`;
    return { Ref: url, Arn: arn('sqs', queue), QueueName: queue };
  }
  return Type === 'AWS::Lambda::Function' ? { Ref: name, Arn: arn('lambda', `function:${name}`) } : {};
}

/** The name under which the user gives the secret with this ARN or name. */
export function secretValueName(secretId: string): string {
  const suffixes = new RegExp(`(${SECRET_NAME_SUFFIX})?(${SECRET_ARN_SUFFIX})?$`);
  return `secret:${secretId.replace(/^arn:.*?:secret:/, '').replace(suffixes, '')}`;
}
