import { GRANT_SID, NETWORK_ACTIONS } from '../../../core/settings';
import type { SynthesizedStack } from '../../../local/assembly/synthesize';
import { evaluate, partOf, resourcesOf, symbolic, type Template } from '../../../local/assembly/template';
import { type Identity, identitiesOf, type Statement } from './policies';
import { findReaders, type Readers } from './readers';

export interface AuditedRole extends Identity {
  /** What runs under it, for the construct's own roles. */
  readonly usedBy?: string;
}

export interface StackAudit {
  readonly stack: string;
  readonly roles: readonly AuditedRole[];
  readonly readers: Readers;
  readonly findings: readonly string[];
}

export function auditStack({ name, template }: SynthesizedStack): StackAudit {
  const identities = identitiesOf(template);
  const users = roleUsers(template);
  const roles = [...identities.values()].map((identity) => ({ ...identity, usedBy: users.get(identity.name) }));
  const readers = findReaders(template, identities);
  const isOperator = ({ statements }: Identity): boolean => statements.some(({ sid }) => sid?.startsWith(GRANT_SID));

  const findings = [
    // Another role of the stack is the user's own business, unless it can read what the receiver guards.
    ...roles.filter((role) => role.usedBy || isOperator(role)).flatMap((role) => looseGrants(role, template)),
    ...Object.entries(readers).flatMap(([what, list]: [string, Readers['events']]) =>
      list
        .filter(({ expectedAs }) => !expectedAs)
        .map((reader) => `${reader.name} can read the ${what}: ${reader.of.join(', ')}.`),
    ),
  ];
  return { stack: name, roles, readers, findings };
}

function roleUsers(template: Template): Map<string, string> {
  const users = new Map<string, string>();
  for (const [, resource] of resourcesOf(template, 'AWS::Lambda::Function', 'AWS::Scheduler::Schedule')) {
    const { Role, Target } = evaluate<{ Role?: string; Target?: { Arn: string; RoleArn: string } }>(
      resource.Properties,
      symbolic(template),
    );
    const metadata = partOf(Target ? template.Resources?.[Target.Arn] : resource);
    if (metadata)
      users.set(Target?.RoleArn ?? String(Role), `${metadata.receiver} ${Target ? 'schedule' : metadata.part}`);
  }
  return users;
}

function looseGrants({ name, statements, managedPolicies, usedBy }: AuditedRole, template: Template): string[] {
  const loose = statements.filter(
    (statement) => statement.effect === 'Allow' && hasAvoidableWildcard(statement, template),
  );
  return [
    ...loose.map(
      ({ actions, resources }) => `${name} has a wildcard: ${actions.join(', ')} on ${resources.join(', ')}.`,
    ),
    ...(usedBy ? managedPolicies : []).map(
      (arn) => `${name} has a managed policy, which the template does not show: ${arn}.`,
    ),
  ];
}

/** AWS leaves no choice for a log group's streams, or for a function's network interfaces. */
function hasAvoidableWildcard({ actions, resources }: Statement, template: Template): boolean {
  const isWild = (text: string): boolean => /[*?]/.test(text);
  if (actions.some(isWild)) return true;
  if (actions.every((action) => NETWORK_ACTIONS.includes(action))) return false;
  const isLogStreams = (resource: string): boolean =>
    template.Resources?.[resource.replace(/:\*$/, '')]?.Type === 'AWS::Logs::LogGroup';
  return resources.some((resource) => isWild(resource) && !isLogStreams(resource));
}
