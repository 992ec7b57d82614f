import { CfnCondition, CfnResource, CfnStack, Fn, NestedStack, Stack, Stage } from 'aws-cdk-lib';
import { Effect, Group, ManagedPolicy, PolicyStatement, User } from 'aws-cdk-lib/aws-iam';
import { Bucket } from 'aws-cdk-lib/aws-s3';
import { StringParameter } from 'aws-cdk-lib/aws-ssm';
import { WebhookReceiver } from 'goodvision-webhooks';
import { gvhook } from '../../support/processes';
import { newApp, receiverStack, role, SANDBOX, skipTemplateValidation } from '../../support/stacks';

skipTemplateValidation();

const allow = (grantee, action, resource, more) =>
  grantee.grantPrincipal.addToPrincipalPolicy(
    new PolicyStatement({ actions: [action], resources: [resource], ...more }),
  );

function assemblyWith(change, props) {
  const made = receiverStack(props);
  change({ ...made, part: (id) => made.webhooks.node.findChild(id) });
  return made.app.synth().directory;
}

test('it lists each role and each reader as a table, Markdown or JSON, and says that it sees only the template', async () => {
  const app = assemblyWith(({ stack, webhooks }) => webhooks.grantReadEvents(role(stack, 'Support')));
  const print = async (format) => (await gvhook(['audit', '--check', '--app', app, '--format', format])).stdout;
  expect(await print('table')).toMatch(/sees only the template.*Allow +dynamodb:PutItem +WebhooksQuarantine/s);
  expect(await print('markdown')).toMatch(/\| Support\w+ \| grantReadEvents \| WebhooksInbox/);
  const [{ roles, readers, findings }] = JSON.parse(await print('json')).stacks;
  expect(roles.flatMap(({ usedBy }) => usedBy ?? [])).toEqual(
    ['receiver', 'processor', 'sweeper', 'schedule'].map((name) => `Webhooks ${name}`),
  );
  expect(readers.secrets.map(({ expectedAs }) => expectedAs)).toEqual(['the receiver']);
  expect(findings).toEqual([]);
});

test.each([
  [
    'a wildcard action',
    ({ webhooks }) => allow(webhooks.processor, 's3:Get*', 'arn:aws:s3:::bucket'),
    /ProcessorRole\w+ has a wildcard: s3:Get\*/,
  ],
  [
    'a wildcard resource',
    ({ webhooks }) => allow(webhooks.processor, 'ses:SendEmail', '*'),
    /has a wildcard: ses:SendEmail on \*/,
  ],
  [
    'user code that can read a secret',
    ({ webhooks, part }) => allow(webhooks.processor, 'secretsmanager:GetSecretValue', part('SigningSecret').ref),
    /ProcessorRole\w+ can read the secrets/,
  ],
  [
    'user code that can read the quarantine',
    ({ webhooks, part }) => part('Quarantine').grant(webhooks.processor, 'dynamodb:Scan'),
    /ProcessorRole\w+ can read the events: WebhooksQuarantine/,
  ],
  [
    'another role that can read the inbox',
    ({ stack, part }) => part('Inbox').grantReadData(role(stack, 'Other')),
    /Other\w+ can read the events/,
  ],
  [
    'a role that can read every secret',
    ({ stack }) =>
      allow(
        role(stack, 'Other'),
        'secretsmanager:*',
        stack.formatArn({ service: 'secretsmanager', resource: 'secret:*' }),
      ),
    /Other\w+ can read the secrets/,
  ],
  [
    'an administrator',
    ({ stack }) => role(stack, 'Other').addManagedPolicy(ManagedPolicy.fromAwsManagedPolicyName('AdministratorAccess')),
    /Other\w+ can read the secrets/,
  ],
])('--check fails on %s', async (_, change, finding) => {
  const { code, stdout } = await gvhook(['audit', '--check', '--app', assemblyWith(change)]);
  expect([code, stdout]).toEqual([1, expect.stringMatching(finding)]);
});

test('under secretReaders, a role that may read every secret cannot read these', async () => {
  const app = assemblyWith(({ stack }) => allow(role(stack, 'Other'), 'secretsmanager:GetSecretValue', '*'), {
    secretReaders: [],
  });
  expect((await gvhook(['audit', '--check', '--app', app])).code).toBe(0);
});

const short = (text) => text.replace(/[0-9A-F]{8}\b/g, '');

/** The JSON report, with the hashes left off logical ids. */
async function audited(folder, ...args) {
  const { code, stdout, stderr } = await gvhook(['audit', '--check', '--json', '--app', folder, ...args]);
  if (!stdout) throw new Error(stderr);
  return { code, stacks: JSON.parse(short(stdout)).stacks };
}

const receiverIn = (scope, id = 'Webhooks') => new WebhookReceiver(scope, id, SANDBOX);
const inboxOf = (webhooks) => webhooks.node.findChild('Inbox').tableArn;
const arn = (stack, service, resource, more) => stack.formatArn({ service, resource, ...more });
const managed = ManagedPolicy.fromAwsManagedPolicyName;

test('--check names everyone who could forge a paid subscription, and what each can change', async () => {
  const app = assemblyWith(({ stack, webhooks, part }) => {
    const may = (id, action, resource) => allow(role(stack, id), action, resource);
    for (const table of ['Inbox', 'Subscriptions', 'Quarantine', 'Nonces'])
      may(`Writes${table}`, 'dynamodb:UpdateItem', part(table).tableArn);
    may('Puts', 'secretsmanager:PutSecretValue', part('SigningSecret').ref);
    may('Opens', 'secretsmanager:PutResourcePolicy', part('SigningSecret').ref);
    may('Codes', 'lambda:UpdateFunctionCode', webhooks.processor.functionArn);
    may('Configures', 'lambda:UpdateFunctionConfiguration', arn(stack, 'lambda', 'function:test-WebhooksReceiver*'));
    may('Passes', 'iam:PassRole', part('ReceiverRole').roleArn);
    may('Deploys', 'cloudformation:UpdateStack', stack.stackId);
    const trusted = { actions: ['sts:AssumeRole'], principals: [role(stack, 'Assumes')] };
    part('SweeperRole').assumeRolePolicy.addStatements(new PolicyStatement(trusted));
    const support = role(stack, 'Support');
    webhooks.grantReadEvents(support);
    allow(support, 'dynamodb:PutItem', inboxOf(webhooks));
    allow(webhooks.processor, 'secretsmanager:PutSecretValue', part('SigningSecret').ref);
    const condition = new CfnCondition(stack, 'Sometimes', {
      expression: Fn.conditionEquals(stack.region, 'eu-west-1'),
    });
    const write = { Effect: 'Allow', Action: 'dynamodb:PutItem', Resource: inboxOf(webhooks) };
    const PolicyDocument = { Statement: [Fn.conditionIf(condition.logicalId, write, Fn.ref('AWS::NoValue'))] };
    const properties = { PolicyName: 'maybe', RoleName: 'imported', PolicyDocument };
    new CfnResource(stack, 'Maybe', { type: 'AWS::IAM::RolePolicy', properties });
  });
  const { code, stacks } = await audited(app);
  expect([code, stacks[0].findings.sort()]).toEqual([
    1,
    [
      'Assumes can change the code, roles or policies: WebhooksSweeperRole.',
      'Codes can change the code, roles or policies: WebhooksProcessor.',
      'Configures can change the code, roles or policies: WebhooksReceiver.',
      'Deploys can change the code, roles or policies: <AWS::StackId>.',
      'Opens can change the code, roles or policies: WebhooksSigningSecret.',
      'Passes can change the code, roles or policies: WebhooksReceiverRole.',
      'Puts can change the secrets: WebhooksSigningSecret.',
      'Support can change the events: WebhooksInbox.',
      'WebhooksProcessorRole can change the secrets: WebhooksSigningSecret.',
      'WritesInbox can change the events: WebhooksInbox.',
      'WritesNonces can change the events: WebhooksNonces.',
      'WritesQuarantine can change the events: WebhooksQuarantine.',
      'WritesSubscriptions can change the events: WebhooksSubscriptions.',
      'imported can change the events: WebhooksInbox.',
    ],
  ]);
});

test('it tells the grants apart, for each receiver, in any stack and in each format', async () => {
  const app = assemblyWith(({ app, stack, webhooks }) => {
    const mixed = role(new Stack(app, 'people'), 'Mixed');
    webhooks.grantOperate(mixed);
    receiverIn(stack, 'Second').grantReadEvents(mixed);
    webhooks.grantOperate(new Group(stack, 'Team'));
    webhooks.grantReadEvents(new User(stack, 'Person'));
    webhooks.grantReadSubscriptions(role(stack, 'App'));
  });
  const { code, stacks } = await audited(app);
  const [{ readers, writers, findings }] = stacks;
  const granted = (list) =>
    list.filter(({ expectedAs }) => /^grant/.test(expectedAs)).map((each) => `${each.name} ${each.expectedAs}`);
  const operators = ['Team grantOperate', 'people/Mixed grantOperate'];
  expect([code, findings]).toEqual([0, []]);
  expect(granted(readers.events).sort()).toEqual([
    'App grantReadSubscriptions',
    'Person grantReadEvents',
    ...operators,
    'people/Mixed grantReadEvents',
  ]);
  expect([granted(writers.events).sort(), granted(writers.secrets).sort()]).toEqual([operators, operators]);
  for (const format of ['table', 'markdown']) {
    const { stdout } = await gvhook(['audit', '--app', app, '--format', format]);
    expect(stdout).toMatch(/Person\w+[ |]+grantReadEvents[ |]+Webhooks.*change the events.*Team\w+[ |]+grantOperate/s);
  }
});

test('a receiver in a nested stack is audited beside another, and its processor may not have secretsmanager:*', async () => {
  const app = assemblyWith(({ stack }) =>
    allow(receiverIn(new NestedStack(stack, 'Inner')).processor, 'secretsmanager:*', '*'),
  );
  const { code, stacks } = await audited(app, 'test');
  expect([code, stacks.length]).toEqual([1, 2]);
  expect(stacks[0].findings).toContainEqual(
    expect.stringMatching(/^test\/Inner\w+\/WebhooksProcessorRole can read the secrets/),
  );
  expect(stacks[1].findings).toContain('WebhooksProcessorRole has a wildcard: secretsmanager:* on *.');
  expect(stacks[1].findings).toContainEqual(expect.stringMatching(/^WebhooksProcessorRole can change the secrets/));
});

test.each(['strong', 'weak'])(
  'it follows %s references and wildcards from every stack in the account',
  async (strength) => {
    const app = newApp({ '@aws-cdk/core:defaultCrossStackReferences': strength });
    const env = { account: '111111111111', region: 'eu-west-1' };
    const stage = new Stage(app, 'Live', { env });
    const home = new Stack(stage, 'home', { crossRegionReferences: true });
    const inbox = inboxOf(receiverIn(new NestedStack(home, 'Inner')));
    const writes = (stack, id, resource) => allow(role(stack, id), 'dynamodb:PutItem', resource);
    const other = new Stack(stage, 'other');
    const tools = new Stack(new Stage(app, 'Tools', { env }), 'tools');
    const far = new Stack(stage, 'far', { env: { ...env, region: 'us-east-1' }, crossRegionReferences: true });

    writes(home, 'ByOutput', inbox);
    writes(new NestedStack(new NestedStack(home, 'Sibling'), 'Deep'), 'ByParameter', inbox);
    writes(other, 'ByExport', inbox);
    writes(far, 'ByRegion', inbox);
    new StringParameter(home, 'Shared', { parameterName: '/inbox', stringValue: inbox });
    writes(tools, 'BySsm', StringParameter.valueForStringParameter(tools, '/inbox'));
    writes(tools, 'ByPrefix', arn(tools, 'dynamodb', 'table/Live-home-*'));
    role(tools, 'ByAwsPolicy').addManagedPolicy(managed('AmazonDynamoDBFullAccess'));
    const statements = [new PolicyStatement({ actions: ['dynamodb:PutItem'], resources: [inbox] })];
    new ManagedPolicy(other, 'Shared', { managedPolicyName: 'shared', statements });
    role(tools, 'ByOwnPolicy').addManagedPolicy(ManagedPolicy.fromManagedPolicyName(tools, 'Shared', 'shared'));
    writes(far, 'OtherRegion', arn(far, 'dynamodb', 'table/*'));
    writes(new Stack(app, 'elsewhere', { env: { ...env, account: '222222222222' } }), 'OtherAccount', '*');

    const { code, stacks } = await audited(app.synth().directory);
    const unexpected = stacks[0].writers.events.filter(({ expectedAs }) => !expectedAs);
    expect([code, unexpected.map(({ name }) => name.split('/').at(-1)).sort()]).toEqual([
      1,
      ['ByAwsPolicy', 'ByExport', 'ByOutput', 'ByOwnPolicy', 'ByParameter', 'ByPrefix', 'ByRegion', 'BySsm'],
    ]);
  },
);

test('an ARN copied from the deployed table counts', async () => {
  const app = assemblyWith(({ stack, part }) => {
    const id = stack.resolve(part('Inbox').node.defaultChild.logicalId);
    allow(role(stack, 'Copied'), 'dynamodb:PutItem', arn(stack, 'dynamodb', `table/test-${id}-1A2B3C4D5E6F7`));
  });
  expect((await audited(app)).stacks[0].findings).toEqual(['Copied can change the events: WebhooksInbox.']);
});

test('roles that cannot reach the receiver pass, and what the templates do not show is named', async () => {
  const app = assemblyWith(({ app, webhooks }) => {
    const stack = new Stack(app, 'other');
    receiverIn(stack);
    new Bucket(stack, 'Files', { autoDeleteObjects: true, removalPolicy: 'destroy', eventBridgeEnabled: true });
    new CfnStack(stack, 'Vendor', { templateUrl: 'https://example.com/vendor.json' });
    const busy = role(stack, 'Busy');
    allow(busy, 'dynamodb:*', arn(stack, 'dynamodb', 'table/orders-*'));
    allow(busy, 'secretsmanager:*', arn(stack, 'secretsmanager', 'secret:database*'));
    allow(busy, 'sts:AssumeRole', '*');
    allow(busy, 'iam:PassRole', '*', { conditions: { StringEquals: { 'iam:PassedToService': 'ecs.amazonaws.com' } } });
    allow(busy, 'lambda:InvokeFunction', webhooks.processor.functionArn);
    busy.addManagedPolicy(managed('service-role/AWSLambdaDynamoDBExecutionRole'));
    busy.addManagedPolicy(ManagedPolicy.fromManagedPolicyName(stack, 'Company', 'company'));
    const denied = role(stack, 'Denied');
    denied.addManagedPolicy(managed('AmazonDynamoDBFullAccess'));
    allow(denied, 'dynamodb:*', '*', { effect: Effect.DENY });
  });
  const { code, stacks } = await audited(app);
  expect([code, stacks.map(({ findings }) => findings)]).toEqual([0, [[], []]]);
  expect(stacks[0].unseen).toEqual([
    expect.stringMatching(/other\/Vendor/),
    expect.stringMatching(/company of other\/Busy/),
  ]);
});
