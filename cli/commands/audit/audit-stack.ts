import { ANY_SECRET_SUFFIX, WILDCARD_ACTIONS } from '../../../core/settings';
import type { SynthesizedStack } from '../../../local/assembly/read-assembly';
import { AppView } from './app-view';
import { type Holder, Holders } from './holders';
import { type Identity, identitiesOf, isAwsManaged, objects, type Statement } from './policies';
import { CHANGE_DEPLOYMENT, CHANGE_EVENTS, CHANGE_SECRETS, type Power, READ_EVENTS, READ_SECRETS } from './powers';

interface AuditedRole extends Identity {
  /** What runs under it, for the construct's own roles. */
  readonly usedBy?: string;
}

export interface StackAudit {
  readonly stack: string;
  /** The stack's own, and those from elsewhere that reach its receivers. */
  readonly roles: readonly AuditedRole[];
  readonly readers: Record<'secrets' | 'events', readonly Holder[]>;
  readonly writers: Record<'secrets' | 'events' | 'deployment', readonly Holder[]>;
  /** What the app uses but does not define, so that the audit cannot judge it. */
  readonly unseen: readonly string[];
  readonly findings: readonly string[];
}

export function auditStack(home: SynthesizedStack, allStacks: readonly SynthesizedStack[]): StackAudit {
  const app = new AppView(home, allStacks);
  const identities = identitiesOf(app);
  const holders = new Holders(app, identities);
  const held: (Holder & { readonly power: Power })[] = [];
  const holdersOf = (power: Power): Holder[] => {
    const found = holders.of(power);
    held.push(...found.map((holder) => ({ ...holder, power })));
    return found;
  };
  const readers = { secrets: holdersOf(READ_SECRETS), events: holdersOf(READ_EVENTS) };
  const writers = {
    secrets: holdersOf(CHANGE_SECRETS),
    events: holdersOf(CHANGE_EVENTS),
    deployment: holdersOf(CHANGE_DEPLOYMENT),
  };

  const users = roleUsers(app);
  const roles = identities
    .filter(({ name }) => app.named(name)?.stack === home || held.some((holder) => holder.name === name))
    .map((identity) => ({ ...identity, usedBy: users.get(identity.name) }));
  const isGrantee = ({ name }: Identity): boolean =>
    held.some((holder) => holder.name === name && holder.expectedAs?.startsWith('grant'));
  const findings = [
    // Any other role is the user's own business, unless it reaches the receiver.
    ...roles.filter((role) => role.usedBy || isGrantee(role)).flatMap((role) => looseGrants(role, app)),
    ...held
      .filter(({ expectedAs }) => !expectedAs)
      .map(({ name, power, of }) => `${name} can ${power.does}: ${of.join(', ')}.`),
  ];
  return { stack: home.name, roles, readers, writers, unseen: unseenBy(app, identities), findings };
}

function unseenBy(app: AppView, identities: readonly Identity[]): string[] {
  return [
    ...app.unseenStacks.map((name) => `The template of the nested stack ${name}.`),
    ...identities.flatMap(({ name, managedPolicies }) =>
      managedPolicies.filter((arn) => !isAwsManaged(arn)).map((arn) => `The policy ${arn} of ${name}.`),
    ),
  ];
}

function roleUsers(app: AppView): Map<string, string> {
  const users = new Map<string, string>();
  for (const { mark, properties } of app.ofType('AWS::Lambda::Function')) {
    if (mark) users.set(String(properties.Role), `${mark.receiver} ${mark.part}`);
  }
  for (const { Arn, RoleArn } of app
    .ofType('AWS::Scheduler::Schedule')
    .flatMap(({ properties }) => objects(properties.Target))) {
    const mark = app.named(Arn)?.mark;
    if (mark?.part === 'sweeper') users.set(String(RoleArn), `${mark.receiver} schedule`);
  }
  return users;
}

function looseGrants({ name, statements, managedPolicies, usedBy }: AuditedRole, app: AppView): string[] {
  const loose = statements.filter((statement) => statement.effect === 'Allow' && hasAvoidableWildcard(statement, app));
  return [
    ...loose.map(
      ({ actions, resources }) => `${name} has a wildcard: ${actions.join(', ')} on ${resources.join(', ')}.`,
    ),
    ...(usedBy ? managedPolicies : []).map(
      (arn) => `${name} has a managed policy, which the template does not show: ${arn}.`,
    ),
  ];
}

/** AWS leaves no choice for a log group's streams, a function's network interfaces, X-Ray or a secret known by name. */
function hasAvoidableWildcard({ actions, resources }: Statement, app: AppView): boolean {
  const isWild = (text: string): boolean => /[*?]/.test(text);
  if (actions.some(isWild)) return true;
  if (actions.every((action) => Object.values(WILDCARD_ACTIONS).flat().includes(action))) return false;
  const isLogStreams = (resource: string): boolean =>
    app.named(resource.replace(/:\*$/, ''))?.type === 'AWS::Logs::LogGroup';
  const isOneSecret = (resource: string): boolean =>
    resource.endsWith(ANY_SECRET_SUFFIX) &&
    actions.every((action) => action.startsWith('secretsmanager:')) &&
    !isWild(resource.slice(0, -ANY_SECRET_SUFFIX.length));
  return resources.some((resource) => isWild(resource) && !isLogStreams(resource) && !isOneSecret(resource));
}
