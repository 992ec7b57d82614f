import { CREDENTIAL_NAMES } from '../../../core/protocol/credential-names';
import { GRANT_SID, type Part } from '../../../core/settings';
import { evaluate, partOf, resourcesOf, symbolic, type Template } from '../../../local/assembly/template';
import { globMatches, type Identity, type Statement, statementsOf } from './policies';

export interface Reader {
  readonly name: string;
  /** The logical ids of what it can read. */
  readonly of: readonly string[];
  /** Why it may, or undefined if nothing in the construct explains it. */
  readonly expectedAs?: string;
}

export interface Readers {
  readonly secrets: readonly Reader[];
  readonly events: readonly Reader[];
}

interface Guarded {
  readonly parts: readonly Part[];
  readonly service: string;
  readonly actions: readonly string[];
  /** AWS's managed policies that grant such a read. */
  readonly managed: RegExp;
  /** The parts that each of our functions reads. */
  readonly ours: Partial<Record<Part, readonly Part[]>>;
}

const SECRETS: Guarded = {
  parts: CREDENTIAL_NAMES,
  service: 'secretsmanager',
  actions: ['GetSecretValue'],
  managed: /AdministratorAccess|PowerUserAccess|SecretsManager/,
  ours: { receiver: CREDENTIAL_NAMES },
};

const EVENTS: Guarded = {
  parts: ['inbox', 'subscriptions', 'quarantine'],
  service: 'dynamodb',
  actions: ['GetItem', 'BatchGetItem', 'Query', 'Scan', 'PartiQLSelect', 'ExportTableToPointInTime'],
  managed: /AdministratorAccess|PowerUserAccess|\/ReadOnlyAccess|DynamoDB/,
  ours: {
    receiver: ['inbox'],
    processor: ['inbox', 'subscriptions'],
    sweeper: ['inbox', 'subscriptions', 'quarantine'],
  },
};

export function findReaders(template: Template, identities: ReadonlyMap<string, Identity>): Readers {
  return { secrets: readersOf(SECRETS, template, identities), events: readersOf(EVENTS, template, identities) };
}

function readersOf(guarded: Guarded, template: Template, identities: ReadonlyMap<string, Identity>): Reader[] {
  const found = new Map<string, Reader>();
  const add = (name: string, target: string, expectedAs: string | undefined): void => {
    const key = `${name} ${expectedAs}`;
    found.set(key, { name, of: [...new Set([...(found.get(key)?.of ?? []), target])], expectedAs });
  };
  const reads = ({ actions }: Statement): boolean =>
    guarded.actions.some((action) => actions.some((pattern) => globMatches(pattern, `${guarded.service}:${action}`)));

  for (const [target, resource] of resourcesOf(template)) {
    const metadata = partOf(resource);
    if (!metadata || !guarded.parts.includes(metadata.part)) continue;
    const ownPolicy = resourcePolicyOf(template, target).filter(reads);
    const listed = ownPolicy.find(
      ({ effect, conditions }) => effect === 'Deny' && conditions?.ArnNotEquals,
    )?.conditions;
    const allowedOnly = listed && [listed.ArnNotEquals?.['aws:PrincipalArn']].flat().map(String);
    const expectation = (name: string): string | undefined => {
      const owner = functionOf(template, name, metadata.receiver);
      if (owner && guarded.ours[owner]?.includes(metadata.part)) return `the ${owner}`;
      return allowedOnly?.includes(name) ? 'secretReaders, or the deploy role' : undefined;
    };

    for (const name of allowedOnly ?? []) add(name, target, expectation(name));
    for (const { name, statements, managedPolicies } of identities.values()) {
      if (allowedOnly) break;
      const grants = statements.filter(
        (each) =>
          each.effect === 'Allow' &&
          reads(each) &&
          each.resources.some((pattern) => covers(pattern, target, guarded.service)),
      );
      const isGranted = grants.some(({ sid }) => sid?.startsWith(GRANT_SID));
      if (grants.length === 0 && !managedPolicies.some((arn) => guarded.managed.test(arn))) continue;
      add(name, target, expectation(name) ?? (isGranted ? 'grantReadEvents or grantOperate' : undefined));
    }
    for (const name of ownPolicy.flatMap(({ effect, principals }) => (effect === 'Allow' ? principals : []))) {
      add(name, target, expectation(name));
    }
  }
  return [...found.values()];
}

/** Physical names are chosen at deploy, so any wildcard in the service's ARNs is taken to match. */
function covers(pattern: string, target: string, service: string): boolean {
  if (pattern.replace(/(-?[*?])+$/, '') === target || pattern === '*') return true;
  const [arn, , ofService = '*'] = pattern.replace(/<[^>]*>/g, 'x').split(':');
  return arn === 'arn' && globMatches(ofService, service) && /\*/.test(pattern.replace(/\/(index|stream)\/.*/, ''));
}

function resourcePolicyOf(template: Template, target: string): Statement[] {
  type Attached = { SecretId?: string; ResourcePolicy?: { PolicyDocument?: object } };
  const of = (properties: unknown): Attached => evaluate(properties ?? {}, symbolic(template));
  const attached = resourcesOf(template, 'AWS::SecretsManager::ResourcePolicy').map(([, { Properties }]) =>
    of(Properties),
  );
  return [
    ...attached
      .filter(({ SecretId }) => SecretId === target)
      .flatMap(({ ResourcePolicy }) => statementsOf(ResourcePolicy as object)),
    ...statementsOf(of(template.Resources?.[target]?.Properties).ResourcePolicy?.PolicyDocument),
  ];
}

/** Which of a receiver's functions runs under this role. */
function functionOf(template: Template, role: string, receiver: string): Part | undefined {
  const parts = resourcesOf(template, 'AWS::Lambda::Function')
    .filter(([, { Properties }]) => evaluate<string>(Properties?.Role, symbolic(template)) === role)
    .map(([, resource]) => partOf(resource));
  // A role that some other function shares is no longer ours alone.
  const [only] = parts;
  return parts.length === 1 && only?.receiver === receiver ? only?.part : undefined;
}
