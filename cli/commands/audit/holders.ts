import { CLIENT_SID, ENV, FORWARDING_SID, GRANT_SID, OPERATE_SID } from '../../../core/settings';
import type { AppView, ViewedResource } from './app-view';
import {
  globMatches,
  type Identity,
  namesAction,
  objects,
  type Statement,
  statementsOfManaged,
  texts,
} from './policies';
import { type Power, READ_EVENTS, READ_SECRETS } from './powers';
import { covers, SERVICE, type Target, targetsOf } from './targets';

/** Someone who has a power over the receiver. */
export interface Holder {
  readonly name: string;
  /** The logical ids of what it reaches. */
  readonly of: readonly string[];
  /** Why it may, or undefined if nothing in the construct explains it. */
  readonly expectedAs?: string;
}

type Holding = readonly [name: string, expectedAs?: string];

const LAMBDA = 'lambda.amazonaws.com';

/** Finds who has a power. What is expected comes from the templates' marks, so no list of the grants is kept here. */
export class Holders {
  private readonly targets: readonly Target[];
  private readonly functions: readonly ViewedResource[];

  constructor(
    private readonly app: AppView,
    private readonly identities: readonly Identity[],
  ) {
    this.targets = targetsOf(app);
    this.functions = app.ofType('AWS::Lambda::Function');
  }

  of(power: Power): Holder[] {
    const found = new Map<string, Holder>();
    for (const target of this.targets.filter((each) => power.actions[each.kind] && !power.ignores?.(each))) {
      for (const [name, expectedAs] of this.holdings(power, target)) {
        const key = `${name} ${expectedAs}`;
        found.set(key, { name, of: [...new Set([...(found.get(key)?.of ?? []), target.name])], expectedAs });
      }
    }
    return [...found.values()];
  }

  private holdings(power: Power, target: Target): Holding[] {
    const actions = (power.actions[target.kind] ?? []).map((action) => `${SERVICE[target.kind]}:${action}`);
    const asFunction = (name: string) => (power.usedByFunctions ? this.asFunction(name, target) : undefined);
    const listed = power === READ_SECRETS ? secretReaders(target) : undefined;
    if (listed) return listed.map((name) => [name, asFunction(name) ?? 'secretReaders, or the deploy role']);

    const byIdentity = this.identities.flatMap((identity): Holding[] => {
      const grants = actions.flatMap((action) => this.allowing(identity, action, target));
      if (grants.length === 0) return [];
      return [[identity.name, asFunction(identity.name) ?? this.asGrantee(identity, grants, power, target)]];
    });
    const admitted = target.policy
      .filter(({ effect }) => effect === 'Allow')
      .filter((statement) => target.kind === 'role' || actions.some((action) => namesAction(statement, action)))
      .flatMap(({ principals }) => principals)
      .filter((principal) => target.kind !== 'role' || principal !== LAMBDA);
    return [...byIdentity, ...admitted.map((name): Holding => [name, asFunction(name)])];
  }

  /** A condition is taken to hold on an Allow and to fail on a Deny, so a doubt shows as access. */
  private allowing({ statements, managedPolicies }: Identity, action: string, target: Target): Statement[] {
    const isSurely = (pattern: string): boolean => pattern === '*' || pattern === target.name;
    const relevant = [...statements, ...managedPolicies.flatMap(statementsOfManaged)].filter((each) =>
      namesAction(each, action),
    );
    const isDenied = relevant.some(
      ({ effect, conditions, resources, notResources }) =>
        effect === 'Deny' && !conditions && !notResources && resources.some(isSurely),
    );
    if (isDenied) return [];
    return relevant.filter(
      (each) =>
        each.effect === 'Allow' &&
        !each.notResources?.some(isSurely) &&
        !passesOnlyToOtherServices(each, action) &&
        each.resources.some((pattern) => covers(withoutIndex(pattern, action), target, this.app.home)),
    );
  }

  /** The construct tells a function, in its environment, of each table and secret that it is meant to use. */
  private asFunction(role: string, target: Target): string | undefined {
    // A role that some other function shares is no longer ours alone.
    const [only, another] = this.functions.filter(({ properties }) => properties.Role === role);
    if (!only?.mark || another || only.mark.receiver !== target.resource?.mark?.receiver) return undefined;
    const [variables = {}] = objects(only.properties.Environment).flatMap(({ Variables }) => objects(Variables));
    return Object.values(ENV).some((key) => variables[key] === target.name) ? `the ${only.mark.part}` : undefined;
  }

  private asGrantee(identity: Identity, grants: Statement[], power: Power, target: Target): string | undefined {
    if (grants.some(({ sid }) => sid?.startsWith(OPERATE_SID))) return 'grantOperate';
    if (grants.some(({ sid }) => sid?.startsWith(FORWARDING_SID))) return 'grantReadForwardingSecret';
    if (power !== READ_EVENTS || !grants.some(({ sid }) => sid?.startsWith(GRANT_SID))) return undefined;
    if (grants.every(({ sid }) => !sid?.startsWith(GRANT_SID) || sid.startsWith(CLIENT_SID)))
      return 'grantReadSubscriptions';
    // grantOperate includes grantReadEvents, and someone may operate one receiver and only read another.
    const operated = identity.statements.flatMap(({ sid, resources }) =>
      sid?.startsWith(OPERATE_SID) ? resources : [],
    );
    const isOperator = operated.some(
      (name) => this.app.named(name)?.mark?.receiver === target.resource?.mark?.receiver,
    );
    return isOperator ? 'grantOperate' : 'grantReadEvents';
  }
}

/** Those whom the secret's own policy does not refuse, if it refuses everyone else. */
function secretReaders({ policy }: Target): string[] | undefined {
  const [listed] = policy
    .filter((each) => each.effect === 'Deny' && namesAction(each, 'secretsmanager:GetSecretValue'))
    .flatMap(({ conditions }) => (conditions?.ArnNotEquals?.['aws:PrincipalArn'] ? [conditions.ArnNotEquals] : []));
  return listed && texts(listed['aws:PrincipalArn']);
}

/** An index can be read, which shows its table's rows, but not written. */
function withoutIndex(pattern: string, action: string): string {
  if (/:(Query|Scan|PartiQLSelect)$/.test(action)) return pattern.replace(/\/index[/*].*|(?<!:table)\/\*$/, '');
  return pattern.includes('/index/') ? '' : pattern;
}

/** The functions' roles trust only Lambda. */
function passesOnlyToOtherServices({ conditions = {} }: Statement, action: string): boolean {
  if (action !== 'iam:PassRole') return false;
  return Object.entries(conditions).some(([operator, keys]) => {
    const services = /^String(Equals|Like)(IfExists)?$/.test(operator) ? texts(keys['iam:PassedToService']) : [];
    return services.length > 0 && !services.some((service) => globMatches(service, LAMBDA));
  });
}
