// Every permission on the receiver's resources. docs/security.md gives the reason for each, and a test fails if the
// code makes a call that is not here or leaves one here unused. CDK's grant methods are not used: they add wildcards.
import { Stack } from 'aws-cdk-lib';
import { Grant, type IGrantable, type IGroup, type IRole, type IUser, ManagedPolicy, Role } from 'aws-cdk-lib/aws-iam';
import type { IKey } from 'aws-cdk-lib/aws-kms';
import type { Construct } from 'constructs';
import { CLIENT_SID, FORWARDING_SID, GRANT_SID, OPERATE_SID, type TableName } from '../../core/settings';
import { ORGANIZATION_INDEX } from '../../core/store/entries';
import { DUE_INDEX, TIME_INDEX } from '../../core/store/inbox';
import { STATE_INDEX } from '../../core/store/quarantine';
import type { Functions } from '../functions/functions';
import type { WebhookReceiverProps } from '../props';
import type { Resources } from '../storage/resources';
import { explainDefaultPolicy } from '../template/nag';
import { secretArnForPolicy } from './headers-secret';
import { keyRights, letRoleUseKey } from './key-rights';

type Target =
  | TableName
  | 'dueIndex'
  | 'listIndexes'
  | 'organizationIndex'
  | 'queue'
  | 'retries'
  | 'deadLetters'
  | 'secrets'
  | 'forwardingSecret'
  | 'headersSecret'
  | 'receiver'
  | 'processor'
  | 'callbacks'
  | 'eventBus'
  | 'stack';

type Permissions = Partial<Record<Target, readonly string[]>>;

const RECEIVER: Permissions = {
  secrets: ['secretsmanager:GetSecretValue'],
  nonces: ['dynamodb:GetItem', 'dynamodb:PutItem'],
  inbox: ['dynamodb:GetItem', 'dynamodb:PutItem'],
  subscriptions: ['dynamodb:PutItem'],
  quarantine: ['dynamodb:PutItem'],
  queue: ['sqs:SendMessage'],
  callbacks: ['lambda:InvokeFunction'],
};

const CONSUME_AND_RING = ['sqs:ReceiveMessage', 'sqs:DeleteMessage', 'sqs:GetQueueAttributes', 'sqs:SendMessage'];

const PROCESSOR: Permissions = {
  inbox: ['dynamodb:GetItem', 'dynamodb:BatchGetItem', 'dynamodb:PutItem'],
  subscriptions: ['dynamodb:Query', 'dynamodb:BatchGetItem', 'dynamodb:PutItem'],
  queue: CONSUME_AND_RING,
  retries: CONSUME_AND_RING,
  forwardingSecret: ['secretsmanager:GetSecretValue'],
  headersSecret: ['secretsmanager:GetSecretValue'],
  eventBus: ['events:PutEvents', 'events:DescribeEventBus'],
};

const SWEEPER: Permissions = {
  inbox: ['dynamodb:Scan', 'dynamodb:GetItem', 'dynamodb:PutItem'],
  subscriptions: ['dynamodb:Query', 'dynamodb:Scan', 'dynamodb:PutItem', 'dynamodb:DeleteItem'],
  quarantine: ['dynamodb:Scan'],
  listIndexes: ['dynamodb:Query'],
  dueIndex: ['dynamodb:Query'],
  queue: ['sqs:GetQueueAttributes'],
  retries: ['sqs:SendMessage', 'sqs:GetQueueAttributes'],
};

const READ_EVENTS: Permissions = {
  stack: ['cloudformation:DescribeStacks', 'cloudformation:DescribeStackResource'],
  inbox: ['dynamodb:GetItem', 'dynamodb:BatchGetItem', 'dynamodb:Scan'],
  dueIndex: ['dynamodb:Query'],
  listIndexes: ['dynamodb:Query'],
  organizationIndex: ['dynamodb:Scan'],
  subscriptions: ['dynamodb:Query', 'dynamodb:BatchGetItem', 'dynamodb:Scan'],
  quarantine: ['dynamodb:Query', 'dynamodb:BatchGetItem', 'dynamodb:Scan'],
};

const READ_SUBSCRIPTIONS: Permissions = {
  organizationIndex: ['dynamodb:Query'],
  subscriptions: ['dynamodb:Query', 'dynamodb:BatchGetItem'],
  inbox: ['dynamodb:BatchGetItem'],
  quarantine: ['dynamodb:BatchGetItem'],
};

const READ_FORWARDING_SECRET: Permissions = {
  stack: READ_EVENTS.stack,
  forwardingSecret: ['secretsmanager:GetSecretValue'],
};

/** On top of READ_EVENTS. */
const OPERATE: Permissions = {
  secrets: [
    'secretsmanager:PutSecretValue',
    'secretsmanager:ListSecretVersionIds',
    'secretsmanager:UpdateSecretVersionStage',
  ],
  forwardingSecret: ['secretsmanager:PutSecretValue'],
  nonces: ['dynamodb:GetItem', 'dynamodb:PutItem'],
  inbox: ['dynamodb:PutItem'],
  subscriptions: ['dynamodb:GetItem', 'dynamodb:PutItem'],
  quarantine: ['dynamodb:GetItem', 'dynamodb:PutItem', 'dynamodb:DeleteItem'],
  queue: ['sqs:SendMessage', 'sqs:GetQueueAttributes'],
  deadLetters: ['sqs:GetQueueAttributes'],
  receiver: ['lambda:InvokeFunction'],
  processor: ['lambda:InvokeFunction'],
};

const READ_SID = `${GRANT_SID}Read`;
/** A statement that serves several grants is named for the first of these. */
const SIDS = [OPERATE_SID, READ_SID, FORWARDING_SID, CLIENT_SID];

/** The receiver whose grants a role holds inline. */
const INLINE = new WeakMap<object, Access>();

export class Access {
  private readonly given = new Map<IGrantable, Map<string, Grant>>();
  private readonly arns: Record<Target, readonly (string | undefined)[]>;

  constructor(
    private readonly scope: Construct,
    private readonly resources: Resources,
    functions: Functions,
    { eventBus, forwardTo }: WebhookReceiverProps,
  ) {
    const headersSecret = forwardTo?.headersSecret;
    const { tables, queue, retries, deadLetters, secrets } = resources;
    const organizationIndex = `${tables.subscriptions.tableArn}/index/${ORGANIZATION_INDEX.name}`;
    this.arns = {
      nonces: [tables.nonces.tableArn],
      inbox: [tables.inbox.tableArn],
      dueIndex: [`${tables.inbox.tableArn}/index/${DUE_INDEX.name}`],
      listIndexes: [
        `${tables.inbox.tableArn}/index/${TIME_INDEX.name}`,
        organizationIndex,
        `${tables.quarantine.tableArn}/index/${STATE_INDEX.name}`,
      ],
      subscriptions: [tables.subscriptions.tableArn],
      quarantine: [tables.quarantine.tableArn],
      organizationIndex: [organizationIndex],
      queue: [queue.queueArn],
      retries: [retries.queueArn],
      deadLetters: [deadLetters.queueArn],
      secrets: Object.values(secrets),
      forwardingSecret: [resources.forwardingSecret],
      headersSecret: [headersSecret && secretArnForPolicy(headersSecret)],
      receiver: [functions.receiver.functionArn],
      processor: [functions.processor.functionArn],
      callbacks: [functions.callbacks?.functionArn],
      eventBus: [eventBus?.eventBusArn],
      stack: [Stack.of(scope).stackId],
    };
    this.grantKey(functions.processor, headersSecret?.encryptionKey, PROCESSOR.headersSecret);
    const needs = { receiver: RECEIVER, processor: PROCESSOR, sweeper: SWEEPER, callbacks: {} };
    for (const [name, permissions] of Object.entries<Permissions>(needs)) {
      const role = functions[name as keyof Functions]?.role;
      if (!role) continue;
      this.grantResources(role, permissions);
      explainDefaultPolicy(role);
      if (resources.encryptionKey) letRoleUseKey(scope, role, resources.encryptionKey, this.actionsIn(permissions));
    }
  }

  grantReadSubscriptions(grantee: IGrantable): Grant {
    return this.grant(grantee, READ_SUBSCRIPTIONS, CLIENT_SID);
  }

  grantReadEvents(grantee: IGrantable): Grant {
    return this.grant(grantee, READ_EVENTS, READ_SID);
  }

  grantOperate(grantee: IGrantable): Grant {
    return this.grantReadEvents(grantee).combine(this.grant(grantee, OPERATE, OPERATE_SID));
  }

  grantReadForwardingSecret(grantee: IGrantable): Grant {
    if (!this.resources.forwardingSecret)
      throw new Error(`${this.scope.node.path} has no forwarding secret to grant. Give it the forwardTo prop.`);
    return this.grant(grantee, READ_FORWARDING_SECRET, FORWARDING_SID);
  }

  /**
   * IAM limits the size of someone's inline policies together. A role of the app's has room for one receiver's grants.
   * Any others go in one managed policy for each receiver.
   */
  private holderFor(grantee: IGrantable): IGrantable {
    const principal = grantee.grantPrincipal as IUser | IGroup | IRole;
    if (!['userName', 'groupName', 'roleName'].some((name) => name in principal)) return grantee;
    if (Role.isRole(principal) && !INLINE.has(principal)) INLINE.set(principal, this);
    if (INLINE.get(principal) === this) return grantee;
    // In the grantee's stack, which may depend on the receiver's.
    const scope = principal.stack === Stack.of(this.scope) ? this.scope : principal.stack;
    const id = `Operate${scope === this.scope ? '' : this.scope.node.addr.slice(-8)}${principal.node.addr.slice(-8)}`;
    const known = scope.node.tryFindChild(id) as ManagedPolicy | undefined;
    if (known) return known;
    const policy = new ManagedPolicy(scope, id);
    if ('userName' in principal) policy.attachToUser(principal);
    else if ('groupName' in principal) policy.attachToGroup(principal);
    else if (Role.isRole(principal)) policy.attachToRole(principal);
    // This leaves alone a role that was imported as immutable.
    else principal.addManagedPolicy(policy);
    return policy;
  }

  private grant(grantee: IGrantable, permissions: Permissions, sidPrefix: string): Grant {
    const holder = this.holderFor(grantee);
    const grants = [
      ...this.grantResources(holder, permissions, sidPrefix),
      ...this.grantKey(holder, this.resources.encryptionKey, this.actionsIn(permissions)),
    ];
    return grants.reduce((all, grant) => all.combine(grant));
  }

  /** Only those on resources that this receiver has. */
  private actionsIn(permissions: Permissions): string[] {
    return Object.entries(permissions).flatMap(([target, actions]) =>
      this.arns[target as Target].some(Boolean) ? actions : [],
    );
  }

  private grantResources(grantee: IGrantable, permissions: Permissions, sidPrefix?: string): Grant[] {
    return Object.entries(permissions).flatMap(([target, actions]) => {
      const resourceArns = this.arns[target as Target].filter((arn) => arn !== undefined);
      if (resourceArns.length === 0) return [];
      const add = (): Grant => Grant.addToPrincipal({ grantee, actions: [...actions], resourceArns });
      if (!sidPrefix) return add();
      // Someone with several grants gets one statement for each resource, since all must fit one policy.
      const key = sidPrefix === FORWARDING_SID && target === 'forwardingSecret' ? sidPrefix : target;
      const given = this.given.get(grantee.grantPrincipal) ?? new Map<string, Grant>();
      const grant = given.get(key) ?? add();
      this.given.set(grantee.grantPrincipal, given.set(key, grant));
      for (const statement of grant.principalStatements) {
        statement.addActions(...actions);
        const widest = SIDS.find((each) => each === sidPrefix || statement.sid?.startsWith(each));
        statement.sid = `${widest}${this.scope.node.addr.slice(-8)}${target}`;
      }
      return grant;
    });
  }

  private grantKey(grantee: IGrantable, key: IKey | undefined, granted: readonly string[] = []): Grant[] {
    if (!key) return [];
    return keyRights(this.scope, granted).map((right) =>
      Grant.addToPrincipal({ ...right, grantee, resourceArns: [key.keyArn] }),
    );
  }
}
