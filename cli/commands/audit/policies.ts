import { isObject, type JsonObject } from '../../../core/protocol/exact-json';
import type { AppView } from './app-view';

export interface Statement {
  readonly sid?: string;
  readonly effect: string;
  /** `*` where the statement names only what it leaves out, in `notActions`. */
  readonly actions: readonly string[];
  readonly notActions?: readonly string[];
  readonly resources: readonly string[];
  readonly notResources?: readonly string[];
  readonly principals: readonly string[];
  readonly conditions?: Record<string, Record<string, unknown>>;
}

/** A role, user or group, with every statement that the app attaches to it. */
export interface Identity {
  readonly name: string;
  readonly statements: Statement[];
  /** Attached by ARN, so their content is not in the templates. */
  readonly managedPolicies: string[];
}

/** One value or many, with both sides of each condition. */
const items = (value: unknown): unknown[] =>
  Array.isArray(value) ? value.flatMap(items) : value === undefined || value === '<AWS::NoValue>' ? [] : [value];

export const texts = (value: unknown): string[] => items(value).map(String);

export const objects = (value: unknown): JsonObject[] => items(value).filter(isObject);

export function statementsOf(document: unknown): Statement[] {
  const statements = objects(document).flatMap(({ Statement }) => objects(Statement));
  return statements.map(({ Sid, Effect, Action, NotAction, Resource, NotResource, Principal, Condition }) => ({
    sid: Sid as string | undefined,
    effect: String(Effect),
    actions: NotAction ? ['*'] : texts(Action),
    notActions: NotAction ? texts(NotAction) : undefined,
    resources: NotResource ? ['*'] : texts(Resource),
    notResources: NotResource ? texts(NotResource) : undefined,
    principals: items(Principal).flatMap((each) => texts(isObject(each) ? Object.values(each) : each)),
    conditions: Condition as Statement['conditions'],
  }));
}

/** Those that the app creates, and those from elsewhere that it attaches a policy to. */
export function identitiesOf(app: AppView): Identity[] {
  const iam = (...types: string[]) => app.ofType(...types.map((type) => `AWS::IAM::${type}`));
  const identities = new Map<string, Identity>();
  const named = (name: string): Identity => {
    const identity = identities.get(name) ?? { name, statements: [], managedPolicies: [] };
    identities.set(name, identity);
    return identity;
  };
  const policies = iam('Policy', 'ManagedPolicy', 'RolePolicy', 'UserPolicy', 'GroupPolicy');

  for (const { name, properties } of iam('Role', 'User', 'Group')) {
    const { statements, managedPolicies } = named(name);
    statements.push(...objects(properties.Policies).flatMap(({ PolicyDocument }) => statementsOf(PolicyDocument)));
    for (const arn of texts(properties.ManagedPolicyArns)) {
      const inApp = policies.filter(
        (policy) =>
          policy.name === arn || (!isAwsManaged(arn) && policy.properties.ManagedPolicyName === lastPart(arn)),
      );
      statements.push(...inApp.flatMap((policy) => statementsOf(policy.properties.PolicyDocument)));
      if (inApp.length === 0) managedPolicies.push(arn);
    }
  }
  for (const { properties } of policies) {
    const { PolicyDocument, Roles, Users, Groups, RoleName, UserName, GroupName } = properties;
    for (const holder of texts([Roles, Users, Groups, RoleName, UserName, GroupName]))
      named(holder).statements.push(...statementsOf(PolicyDocument));
  }
  return [...identities.values()];
}

export const isAwsManaged = (arn: string): boolean => arn.includes(':aws:policy/');

const lastPart = (arn: string): string => arn.slice(arn.lastIndexOf('/') + 1);

/** What AWS's broad managed policies allow on every resource, as far as it matters to a receiver. */
const AWS_MANAGED: readonly [name: RegExp, actions: readonly string[]][] = [
  [/^AdministratorAccess/, ['*']],
  [/^PowerUserAccess$/, ['dynamodb:*', 'secretsmanager:*', 'lambda:*', 'cloudformation:*']],
  [/^IAMFullAccess$/, ['iam:*']],
  [/^SecretsManagerReadWrite$/, ['secretsmanager:*']],
  [/SecretsManager/, ['secretsmanager:GetSecretValue']],
  [/^(AmazonDynamoDBFullAccess|DatabaseAdministrator$|DataScientist$)/, ['dynamodb:*']],
  [/^(AmazonDynamoDB)?ReadOnlyAccess$/, ['dynamodb:GetItem', 'dynamodb:Query', 'dynamodb:Scan']],
  [/^AWSLambda_?FullAccess$/, ['lambda:*', 'iam:PassRole']],
  [/^AWSCloudFormationFullAccess$/, ['cloudformation:*']],
];

export function statementsOfManaged(arn: string): Statement[] {
  return AWS_MANAGED.filter(([name]) => isAwsManaged(arn) && name.test(lastPart(arn))).map(([, actions]) => ({
    effect: 'Allow',
    actions,
    resources: ['*'],
    principals: [],
  }));
}

export function namesAction({ actions, notActions = [] }: Statement, action: string): boolean {
  const matches = (pattern: string): boolean => globMatches(pattern, action);
  return actions.some(matches) && !notActions.some(matches);
}

/** IAM's own matching, with `*` and `?`. */
export function globMatches(pattern: string, text: string): boolean {
  const source = pattern
    .replace(/[.+^${}()|[\]\\]/g, '\\$&')
    .replace(/\*+/g, '.*')
    .replaceAll('?', '.');
  return new RegExp(`^${source}$`, 'i').test(text);
}
