// What a handler is told when it asks the local AWS for something that only the user, or nobody, can supply.
import { type GivenValues, howToGive } from '../given-values';
import { secretValueName } from '../local-names';

export type Answer = { readonly reply: object } | { readonly error: string; readonly message: string };

export const NO_SUCH_SERVICE =
  'gvhook dev does not run this service. Point its AWS_ENDPOINT_URL_ variable elsewhere with --env-file.';

const DYNALITE_ACTIONS = new Set([
  ...['GetItem', 'PutItem', 'UpdateItem', 'DeleteItem', 'BatchGetItem', 'BatchWriteItem', 'Query', 'Scan'],
  ...['CreateTable', 'DescribeTable', 'UpdateTable', 'DeleteTable', 'ListTables', 'DescribeTimeToLive'],
  ...['TagResource', 'UntagResource', 'ListTagsOfResource'],
]);

/** Undefined for an action that dynalite has. */
export function refuseDynamoAction(service: string, action: string): Answer | undefined {
  if (DYNALITE_ACTIONS.has(action)) return undefined;
  const features: [boolean, string][] = [
    [action.includes('Transact'), 'transactions'],
    [action.includes('Statement'), 'PartiQL'],
    [service.includes('Streams'), 'streams'],
  ];
  const feature = features.find(([applies]) => applies)?.[1] ?? 'such action';
  return {
    error: 'UnknownOperationException',
    message:
      `${action} works on AWS, but the local DynamoDB of gvhook dev has no ${feature}. To run it here, give your own ` +
      'client the endpoint of another DynamoDB, such as DynamoDB Local, from a variable in --env-file.',
  };
}

export function givenSecret(values: GivenValues, secretId: string): Answer {
  return given(values, secretValueName(secretId), 'ResourceNotFoundException', (SecretString) => ({
    ARN: secretId,
    SecretString,
    VersionStages: ['AWSCURRENT'],
  }));
}

export function givenParameter(values: GivenValues, Name: string): Answer {
  return given(values, `ssm:${Name}`, 'ParameterNotFound', (Value) => ({
    Parameter: { Name, Value, Type: 'String', Version: 1 },
  }));
}

function given(values: GivenValues, name: string, error: string, reply: (value: string) => object): Answer {
  const value = values.get(name);
  return value === undefined
    ? { error, message: `${name} has no local value. ${howToGive([name])}` }
    : { reply: reply(value) };
}
