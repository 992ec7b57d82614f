import { CREDENTIAL_NAMES } from '../../../core/protocol/credential-names';
import type { Part } from '../../../core/settings';
import { type SynthesizedStack, withParents } from '../../../local/assembly/read-assembly';
import type { AppView, ViewedResource } from './app-view';
import { globMatches, objects, type Statement, statementsOf, texts } from './policies';

/** Spelt as in an ARN, where it comes before the resource's name. */
export type Kind = 'table' | 'secret' | 'function' | 'role' | 'stack';

export const SERVICE: Record<Kind, string> = {
  table: 'dynamodb',
  secret: 'secretsmanager',
  function: 'lambda',
  role: 'iam',
  stack: 'cloudformation',
};

/** Something that a receiver depends on to tell a real event from a forged one. */
export interface Target {
  readonly kind: Kind;
  /** What a reference to it reads as. */
  readonly name: string;
  readonly resource?: ViewedResource;
  /** Its resource policy, or a role's trust policy. */
  readonly policy: readonly Statement[];
}

const PARTS: readonly [Kind, readonly Part[]][] = [
  ['table', ['nonces', 'inbox', 'subscriptions', 'quarantine']],
  ['secret', [...CREDENTIAL_NAMES, 'forwarding-secret']],
  ['function', ['receiver', 'processor', 'sweeper', 'callbacks']],
];

export function targetsOf(app: AppView): Target[] {
  const target = (kind: Kind, resource: ViewedResource): Target => ({
    kind,
    name: resource.name,
    resource,
    policy: policyOf(app, resource),
  });
  const parts = PARTS.flatMap(([kind, names]) =>
    app.parts().flatMap((each) => (each.mark && names.includes(each.mark.part) ? target(kind, each) : [])),
  );
  const roles = parts.flatMap(({ resource }) => app.named(resource?.properties.Role) ?? []);
  return [
    ...parts,
    ...roles.map((role) => target('role', role)),
    { kind: 'stack', name: '<AWS::StackId>', policy: [] },
  ];
}

function policyOf(app: AppView, { name, properties }: ViewedResource): Statement[] {
  const inline = objects([properties, properties.Replicas]).flatMap(({ ResourcePolicy }) => objects(ResourcePolicy));
  const attached = (type: string, key: string) =>
    app.ofType(type).flatMap((each) => (each.properties[key] === name ? [each.properties] : []));
  const permissions = attached('AWS::Lambda::Permission', 'FunctionName').map(({ Action, Principal }) => ({
    Effect: 'Allow',
    Action,
    Principal,
  }));
  return statementsOf([
    ...inline.map(({ PolicyDocument }) => PolicyDocument),
    ...attached('AWS::SecretsManager::ResourcePolicy', 'SecretId').map(({ ResourcePolicy }) => ResourcePolicy),
    properties.AssumeRolePolicyDocument,
    { Statement: permissions },
  ]);
}

/** Whether a policy's resource can mean the target. */
export function covers(pattern: string, target: Target, home: SynthesizedStack): boolean {
  const isReference = (text: string): boolean => text.replace(/([-:]?[*?])+$/, '') === target.name;
  if (pattern === '*' || isReference(pattern)) return true;
  if (target.kind === 'stack' && withParents(home).some(({ path }) => pattern === `<${path}/AWS::StackId>`))
    return true;

  // The partition, region and account of the deploy, and IAM's policy variables, may be anything.
  const text = pattern.replace(/<AWS::(Partition|Region|AccountId)>|\$\{[^}]*\}/g, '*');
  const [arn, , service = '*', region = '*', account = '*', ...rest] = text.split(/:(?![^<]*>)/);
  const mayBe = (part: string, value?: string): boolean => !value || /^$|</.test(part) || globMatches(part, value);
  if (arn !== 'arn' || !mayBe(service, SERVICE[target.kind])) return false;
  if (!mayBe(region, home.region) || !mayBe(account, home.account)) return false;
  if (rest.length === 0) return text.endsWith('*');

  const prefix = target.kind + (target.kind === 'secret' || target.kind === 'function' ? ':' : '/');
  const path = rest.join(':').replaceAll('<AWS::StackName>', deployedName(home));
  const name = path.startsWith(prefix) ? path.slice(prefix.length) : '';
  if (isReference(name) || isCopiedName(name, target, home)) return true;
  return likelyNames(target, home).some((each) => globMatches(path, prefix + each));
}

/** Stands for the random end of a generated name, which a policy can match only with wildcards. */
const RANDOM = '#'.repeat(12);

/** The limit on a function's or a role's name. */
const LONGEST_NAME = 64;

function deployedName({ name, parent }: SynthesizedStack): string {
  return parent ? `${deployedName(parent.stack)}-${parent.id}-${RANDOM}` : name;
}

/** CloudFormation names a resource after its stack and its logical id, unless the template names it. */
function likelyNames({ kind, resource }: Target, home: SynthesizedStack): string[] {
  if (!resource) return withParents(home).map((stack) => `${deployedName(stack)}/${RANDOM}`);
  const { TableName, Name, FunctionName, RoleName, Path = '/' } = resource.properties;
  const given = texts([TableName, Name, FunctionName, RoleName]);
  const stack = deployedName(resource.stack);
  const generated = `${stack}-${resource.id}-${RANDOM}`;
  if (kind === 'secret')
    return (given.length > 0 ? given : [generated, `${resource.id}-${RANDOM}`]).map((name) => `${name}-######`);
  const names = given.length > 0 ? given : [generated, ...(kind === 'table' ? [] : shortened(stack, resource.id))];
  return names.map((name) => String(Path).slice(1) + name);
}

/** Each way to cut the two parts of a name that is too long. AWS does not say which it takes. */
function shortened(stack: string, id: string): string[] {
  const room = LONGEST_NAME - RANDOM.length - 2;
  if (stack.length + id.length <= room) return [];
  return Array.from(
    { length: room - 1 },
    (_, at) => `${stack.slice(0, at + 1)}-${id.slice(0, room - at - 1)}-${RANDOM}`,
  );
}

/** Whether a name was copied from the deployed resource, random end and all. */
function isCopiedName(name: string, target: Target, home: SynthesizedStack): boolean {
  const anyEnd = (likely: string): string => likely.replaceAll(RANDOM, '*').replace('-######', '*');
  return likelyNames(target, home).some((likely) => likely.includes(RANDOM) && globMatches(anyEnd(likely), name));
}
