import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CfnParameter, Duration, Stack } from 'aws-cdk-lib';
import { Certificate } from 'aws-cdk-lib/aws-certificatemanager';
import { SnsAction } from 'aws-cdk-lib/aws-cloudwatch-actions';
import { Vpc } from 'aws-cdk-lib/aws-ec2';
import { EventBus } from 'aws-cdk-lib/aws-events';
import { User } from 'aws-cdk-lib/aws-iam';
import { Key } from 'aws-cdk-lib/aws-kms';
import { HostedZone } from 'aws-cdk-lib/aws-route53';
import { Topic } from 'aws-cdk-lib/aws-sns';
import { WebhookReceiver } from 'goodvision-webhooks';
import { fixture, gvhook, ROOT } from '../../support/processes';
import { allowed, newApp, ofType, receiverStack, role, SANDBOX, spell, webAcl } from '../../support/stacks';

const RECOMMENDED_FLAGS = JSON.parse(
  readFileSync(join(ROOT, 'node_modules/aws-cdk-lib/recommended-feature-flags.json'), 'utf8'),
);

/** Synthesizes under CDK's own template validation, which must find nothing. */
function validated({ app }) {
  const assembly = app.synth();
  expect(JSON.parse(readFileSync(join(assembly.directory, 'validation-report.json'), 'utf8')).pluginReports).toEqual(
    [],
  );
  return assembly.getStackByName('test').template;
}

describe.each([
  ['no feature flags', {}],
  ["CDK's recommended flags", RECOMMENDED_FLAGS],
])('every optional prop, with %s', (_, flags) => {
  let made;
  let template;
  const all = (type) => ofType(template, type);
  const functionNamed = (name) => all('Lambda::Function').find(({ id }) => spell({ Ref: id }) === `Webhooks${name}`);

  beforeAll(() => {
    const props = (stack) => ({
      environment: 'production',
      applicationId: new CfnParameter(stack, 'Application').valueAsString,
      encrypted: true,
      handlers: fixture('handlers.ts'),
      schemas: fixture('schemas'),
      callbacks: fixture('callbacks.ts'),
      callbackProps: { memorySize: 256 },
      processorProps: {
        vpc: new Vpc(stack, 'Vpc', { restrictDefaultSecurityGroup: false }),
        environment: { DB_HOST: 'db' },
        timeout: Duration.minutes(2),
        memorySize: 2048,
        externalModules: ['pg-native'],
      },
      gapWindow: Duration.minutes(1),
      onGap: 'apply',
      retryFor: Duration.hours(2),
      retention: Duration.days(90),
      rotationWindow: Duration.minutes(10),
      maxConcurrency: 50,
      alarmTopic: new Topic(stack, 'Topic'),
      encryptionKey: new Key(stack, 'Key'),
      logRetention: 365,
      throttle: { rateLimit: 20, burstLimit: 30 },
      domain: {
        domainName: 'hooks.example.com',
        hostedZone: new HostedZone(stack, 'Zone', { zoneName: 'example.com' }),
      },
      path: '/in/goodvision',
      secretReaders: [role(stack, 'BreakGlass')],
      eventBus: new EventBus(stack, 'Bus'),
    });
    made = receiverStack(props, newApp(flags));
    const operator = role(made.stack, 'Operator');
    made.webhooks.grantReadEvents(operator);
    made.webhooks.grantOperate(operator);
    template = validated(made);
  });

  test("the processor takes its props, and the queue's visibility follows its time-out", () => {
    expect(functionNamed('Processor')).toMatchObject({ Timeout: 120, MemorySize: 2048, VpcConfig: expect.anything() });
    const { DB_HOST, GVHOOK_SETTINGS } = functionNamed('Processor').Environment.Variables;
    expect([DB_HOST, JSON.parse(GVHOOK_SETTINGS)]).toEqual([
      'db',
      { gapWindow: 60_000, onGap: 'apply', retryFor: 7_200_000, retention: 7_776_000_000, groupsPerCustomer: 25 },
    ]);
    expect(all('SQS::Queue')[1].VisibilityTimeout).toBe(130);
    expect(all('Lambda::EventSourceMapping')[0].ScalingConfig).toEqual({ MaximumConcurrency: 50 });
    expect(allowed(template, 'WebhooksProcessorRole')).toContain('ec2:CreateNetworkInterface on *');
  });

  test('the key covers the tables, queues, secrets and logs, and each role may use it', () => {
    const keys = [
      ...all('DynamoDB::Table').map((table) => table.SSESpecification.KMSMasterKeyId),
      ...all('SQS::Queue').map((queue) => queue.KmsMasterKeyId),
      ...[...all('SecretsManager::Secret'), ...all('Logs::LogGroup')].map((each) => each.KmsKeyId),
    ];
    expect(keys.map(spell)).toEqual(Array(16).fill('Key'));
    expect(JSON.stringify(all('KMS::Key')[0].KeyPolicy)).toContain('kms:EncryptionContext:aws:logs:arn');
    for (const name of ['WebhooksReceiverRole', 'WebhooksSweeperRole', 'Operator']) {
      expect(allowed(template, name)).toEqual(
        expect.arrayContaining(['kms:Decrypt on Key', 'kms:GenerateDataKey on Key']),
      );
    }
    expect(allowed(template, 'WebhooksProcessorRole')).toContain('kms:Decrypt on Key');
  });

  test('secretReaders denies reading to all but the receiver, the deploy role and those listed', () => {
    expect(all('SecretsManager::ResourcePolicy')).toHaveLength(3);
    for (const { ResourcePolicy } of all('SecretsManager::ResourcePolicy')) {
      const [{ Effect, Action, Condition }] = ResourcePolicy.Statement;
      expect([Effect, Action]).toEqual(['Deny', 'secretsmanager:GetSecretValue']);
      expect(Condition.ArnNotEquals['aws:PrincipalArn'].map(spell)).toEqual([
        'WebhooksReceiverRole',
        expect.stringContaining('cfn-exec-role'),
        'BreakGlass',
      ]);
    }
  });

  test("the callbacks' function can reach nothing but its log", () => {
    expect(functionNamed('Callbacks')).toMatchObject({ Timeout: 5, MemorySize: 256 });
    expect(allowed(template, 'WebhooksCallbacksRole').filter((grant) => !/^(logs|kms):/.test(grant))).toEqual([]);
    const { Statement } = all('IAM::Policy').find(({ id }) => id.includes('CallbacksRoleKeyRights')).PolicyDocument;
    expect(Statement.map(({ Condition }) => spell(Condition.StringEquals['kms:ViaService']))).toEqual([
      'logs.AWS::Region.amazonaws.com',
    ]);
  });

  test('the URL is on the domain, with its certificate and record', () => {
    expect(made.webhooks.url).toBe('https://hooks.example.com/in/goodvision');
    expect(all('CertificateManager::Certificate')).toMatchObject([
      { DomainName: 'hooks.example.com', ValidationMethod: 'DNS' },
    ]);
    expect(all('Route53::RecordSet')).toMatchObject([{ Name: 'hooks.example.com.', Type: 'A' }]);
    expect(all('ApiGatewayV2::Stage')[0].DefaultRouteSettings).toEqual({
      ThrottlingRateLimit: 20,
      ThrottlingBurstLimit: 30,
    });
  });

  test('every alarm goes to the topic, and names a section of the runbook', () => {
    const runbook = readFileSync(join(ROOT, 'docs/operating.md'), 'utf8');
    expect(made.webhooks.alarms).toHaveLength(all('CloudWatch::Alarm').length);
    expect(made.webhooks.alarms.length).toBeGreaterThan(10);
    for (const { AlarmActions, AlarmDescription } of all('CloudWatch::Alarm')) {
      expect(AlarmActions.map(spell)).toEqual(['Topic']);
      expect(runbook).toContain(`\n### ${/Runbook: "(.+)"/.exec(AlarmDescription)[1]}\n`);
    }
  });

  test('a role with both grants has no Sid twice, which IAM would refuse', () => {
    const { PolicyDocument } = all('IAM::Policy').find(({ id }) => id.startsWith('Operator'));
    const sids = PolicyDocument.Statement.flatMap(({ Sid }) => Sid ?? []);
    expect(sids.length).toBeGreaterThan(10);
    expect(new Set(sids).size).toBe(sids.length);
  });

  test('audit finds nothing', async () => {
    expect(await gvhook(['audit', '--check', '--app', made.app.outdir])).toMatchObject({ code: 0, stderr: '' });
  });
});

test('webAcl makes a REST API with exact bytes, whose blocks are retried, and which leaves the account alone', () => {
  const ruleActionOverrides = ['SizeRestrictions_BODY', 'NoUserAgent_HEADER'].map((name) => ({
    name,
    actionToUse: { count: {} },
  }));
  const certificate = (stack) =>
    Certificate.fromCertificateArn(stack, 'Certificate', 'arn:aws:acm:us-east-1:111111111111:certificate/1');
  const template = validated(
    receiverStack((stack) => ({
      webAcl: webAcl(stack, { ruleActionOverrides }),
      domain: { domainName: 'hooks.example.com', certificate: certificate(stack) },
    })),
  );
  expect(ofType(template, 'ApiGateway::RestApi')).toMatchObject([
    { id: 'WebhooksRestApi58D19E87', BinaryMediaTypes: ['*/*'] },
  ]);
  expect(ofType(template, 'ApiGateway::GatewayResponse')).toMatchObject([
    { ResponseType: 'WAF_FILTERED', StatusCode: '429' },
  ]);
  expect(ofType(template, 'WAFv2::WebACLAssociation').map(({ WebACLArn }) => spell(WebACLArn))).toEqual(['Acl']);
  expect(ofType(template, 'ApiGatewayV2::ApiMapping')).toMatchObject([{ Stage: 'live' }]);
  expect([...ofType(template, 'ApiGateway::Account'), ...ofType(template, 'ApiGatewayV2::Api')]).toEqual([]);
});

test("two applications share an API, also from another stack, and neither's roles name the other's resources", () => {
  const made = receiverStack();
  const { api } = made.webhooks;
  new WebhookReceiver(made.stack, 'Second', { ...SANDBOX, applicationId: 'app_second', api, path: '/second' });
  new WebhookReceiver(new Stack(made.app, 'other'), 'Third', { ...SANDBOX, api, path: '/third' });
  const { template } = made.app.synth().getStackByName('test');
  expect(ofType(template, 'ApiGatewayV2::Api')).toHaveLength(1);
  expect(ofType(template, 'ApiGatewayV2::Route')).toHaveLength(2);
  for (const owner of ['Webhooks', 'Second']) {
    const grants = ['Receiver', 'Processor', 'Sweeper', 'Schedule'].flatMap((name) =>
      allowed(template, `${owner}${name}Role`),
    );
    expect(grants.length).toBeGreaterThan(20);
    expect(grants.filter((grant) => !grant.includes(` on ${owner}`))).toEqual([]);
  }
});

test('a user gets grantOperate as a managed policy, since it is more than IAM allows inline', async () => {
  const made = receiverStack();
  made.webhooks.grantOperate(new User(made.stack, 'Person'));
  const template = validated(made);
  expect(ofType(template, 'IAM::ManagedPolicy').map(({ Users }) => Users.map(spell))).toEqual([['Person']]);
  expect(ofType(template, 'IAM::Policy').filter(({ Users }) => Users)).toEqual([]);
  expect((await gvhook(['audit', '--check', '--app', made.app.outdir])).stdout).toMatch(/Person\w+ +grantOperate/);
});

test('a production stack does not warn once an alarm has an action', () => {
  const made = receiverStack({ environment: 'production' }, newApp(RECOMMENDED_FLAGS));
  const action = new SnsAction(new Topic(made.stack, 'Topic'));
  for (const alarm of made.webhooks.alarms) alarm.addAlarmAction(action);
  expect(ofType(validated(made), 'CloudWatch::Alarm').length).toBeGreaterThan(10);
});
