import type { SynthesizedStack } from './assembly/read-assembly';
import { evaluate, type Lookup, type Resource } from './assembly/template';
import { LOCAL_ACCOUNT, LOCAL_REGION } from './data-folder';

export const TABLE_TYPES: readonly string[] = ['AWS::DynamoDB::Table', 'AWS::DynamoDB::GlobalTable'];

/** Starts the value of anything that only a real deploy would know. */
export const NOT_LOCAL = 'not-run-locally:';

/**
 * What `Ref` and `Fn::GetAtt` give under `gvhook dev`. Stored data is found by these names, so they may not change.
 * Only a queue's URL depends on `endpoint`.
 */
export function localNames({ name: stackName, template }: SynthesizedStack, endpoint = 'http://127.0.0.1'): Lookup {
  const pseudo: Record<string, string> = {
    'AWS::Region': LOCAL_REGION,
    'AWS::AccountId': LOCAL_ACCOUNT,
    'AWS::Partition': 'aws',
    'AWS::URLSuffix': 'amazonaws.com',
    'AWS::StackName': stackName,
  };
  const arn = (service: string, resource: string): string =>
    `arn:aws:${service}:${LOCAL_REGION}:${LOCAL_ACCOUNT}:${resource}`;

  function attributesOf(id: string, { Type, Properties }: Resource): Record<string, string> {
    const name = `${stackName}-${id}`;
    if (TABLE_TYPES.includes(Type)) {
      const table = evaluate<string | undefined>(Properties?.TableName, lookup) ?? name;
      return { Ref: table, Arn: arn('dynamodb', `table/${table}`) };
    }
    if (Type === 'AWS::SQS::Queue') {
      const queue = `${id.slice(-75)}${Properties?.FifoQueue ? '.fifo' : ''}`;
      // The form that fauxqs gives it. It is only a name: every call goes to `endpoint`.
      const url = `http://sqs.${LOCAL_REGION}.localhost:${new URL(endpoint).port}/${LOCAL_ACCOUNT}/${queue}`;
      return { Ref: url, Arn: arn('sqs', queue), QueueName: queue };
    }
    if (Type === 'AWS::SecretsManager::Secret') return { Ref: arn('secretsmanager', `secret:${name}`) };
    return Type === 'AWS::Lambda::Function' ? { Ref: name, Arn: arn('lambda', `function:${name}`) } : {};
  }

  function lookup(id: string, attribute = 'Ref'): string {
    const resource = template.Resources?.[id];
    const value = resource ? attributesOf(id, resource)[attribute] : (pseudo[id] ?? template.Parameters?.[id]?.Default);
    return value === undefined ? NOT_LOCAL + id : String(value);
  }
  return lookup;
}
