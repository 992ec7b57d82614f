import { evaluate, resourcesOf, symbolic, type Template } from '../../../local/assembly/template';

export interface Statement {
  readonly sid?: string;
  readonly effect: string;
  readonly actions: readonly string[];
  readonly resources: readonly string[];
  readonly principals: readonly string[];
  readonly conditions?: Record<string, Record<string, unknown>>;
}

/** A role, user or group, with every statement that the template attaches to it. */
export interface Identity {
  readonly name: string;
  readonly statements: Statement[];
  /** Attached by ARN, so their content is not in the template. */
  readonly managedPolicies: string[];
}

interface Document {
  readonly Statement?: unknown;
}

interface IamProperties {
  readonly Policies?: { readonly PolicyDocument: Document }[];
  readonly PolicyDocument?: Document;
  readonly ManagedPolicyArns?: string[];
  readonly Roles?: string[];
  readonly Users?: string[];
  readonly Groups?: string[];
  readonly RoleName?: string;
  readonly UserName?: string;
  readonly GroupName?: string;
}

const list = (value: unknown): string[] => [value ?? []].flat().map(String);

export function statementsOf(document: Document | undefined): Statement[] {
  const statements = [document?.Statement ?? []].flat() as Record<string, unknown>[];
  return statements.map(({ Sid, Effect, Action, NotAction, Resource, NotResource, Principal, Condition }) => ({
    sid: Sid as string | undefined,
    effect: String(Effect),
    // Naming what is left out is as wide as a wildcard.
    actions: NotAction ? ['*'] : list(Action),
    resources: NotResource ? ['*'] : list(Resource),
    principals: typeof Principal === 'object' ? Object.values(Principal ?? {}).flatMap(list) : list(Principal),
    conditions: Condition as Statement['conditions'],
  }));
}

/** Those that the template creates, and those from elsewhere that it attaches a policy to. */
export function identitiesOf(template: Template): Map<string, Identity> {
  const properties = (...types: string[]): [string, IamProperties][] =>
    resourcesOf(template, ...types.map((type) => `AWS::IAM::${type}`)).map(([id, resource]) => [
      id,
      evaluate(resource.Properties ?? {}, symbolic(template)),
    ]);
  const identities = new Map<string, Identity>();
  const named = (name: string): Identity => {
    const identity = identities.get(name) ?? { name, statements: [], managedPolicies: [] };
    identities.set(name, identity);
    return identity;
  };
  const policies = new Map(properties('Policy', 'ManagedPolicy', 'RolePolicy', 'UserPolicy', 'GroupPolicy'));

  for (const [id, { Policies = [], ManagedPolicyArns = [] }] of properties('Role', 'User', 'Group')) {
    const documents = [...Policies, ...ManagedPolicyArns.flatMap((arn) => policies.get(arn) ?? [])];
    named(id).statements.push(...documents.flatMap(({ PolicyDocument }) => statementsOf(PolicyDocument)));
    named(id).managedPolicies.push(...ManagedPolicyArns.filter((arn) => !policies.has(arn)));
  }
  for (const { PolicyDocument, Roles, Users, Groups, RoleName, UserName, GroupName } of policies.values()) {
    const holders = [Roles, Users, Groups, RoleName, UserName, GroupName].flatMap(list);
    for (const holder of holders) named(holder).statements.push(...statementsOf(PolicyDocument));
  }
  return identities;
}

/** IAM's own matching, with `*` and `?`. */
export function globMatches(pattern: string, text: string): boolean {
  const source = pattern
    .replace(/[.+^${}()|[\]\\]/g, '\\$&')
    .replace(/\*+/g, '.*')
    .replaceAll('?', '.');
  return new RegExp(`^${source}$`, 'i').test(text);
}
