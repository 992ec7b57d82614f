import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Validations } from 'aws-cdk-lib';
import { AwsSolutionsChecks } from 'cdk-nag';
import { addContextStacks } from '../../../lib/config/context-stacks';
import { ROOT, run, scratch } from '../../support/processes';
import { allowed, newApp, ofType, SANDBOX, spell } from '../../support/stacks';

const NAMES = ['relaydesk-sandbox', 'relaydesk-production'];
const templates = {};
let synth;
let outdir;

beforeAll(async () => {
  outdir = scratch();
  synth = await run(join(ROOT, 'node_modules/.bin/cdk'), [
    'synth',
    '--no-notices',
    '--quiet',
    '--no-version-reporting',
    '-o',
    outdir,
  ]);
  for (const name of NAMES) templates[name] = JSON.parse(readFileSync(join(outdir, `${name}.template.json`), 'utf8'));
});

test("cdk synth works offline, and its only finding is that production's alarms go to nobody", () => {
  expect(synth.code).toBe(0);
  expect(synth.stderr.match(/^(WARNING|ERROR|FATAL).*/gm)).toEqual([expect.stringContaining('alarms go to nobody')]);
  const report = join(outdir, 'validation-report.json');
  expect(existsSync(report) && JSON.parse(readFileSync(report, 'utf8')).pluginReports).toEqual([]);
});

describe.each(NAMES)('%s', (name) => {
  const all = (type) => ofType(templates[name], type);

  test('matches its snapshot, whatever the code in its bundles', () => {
    const masked = JSON.stringify(templates[name]).replace(/[0-9a-f]{64}/g, '<hash>');
    expect(JSON.parse(masked)).toMatchSnapshot();
  });

  test('keeps the logical ids, keys and names that would replace its data or its URL', () => {
    const keys = ({ id, KeySchema, TableName }) => [
      id,
      TableName,
      ...KeySchema.map(({ AttributeName }) => AttributeName),
    ];
    expect(all('DynamoDB::Table').map(keys)).toEqual([
      ['WebhooksNonces0A304B21', undefined, 'id'],
      ['WebhooksInboxC139B342', undefined, 'eventId'],
      ['WebhooksSubscriptionsFEF60BC5', undefined, 'stream', 'position'],
      ['WebhooksQuarantine3559CCDD', undefined, 'eventId', 'digest'],
    ]);
    expect(['SecretsManager::Secret', 'SQS::Queue', 'ApiGatewayV2::Api'].flatMap(all).map(({ id }) => id)).toEqual([
      'WebhooksSigningSecretF0676324',
      'WebhooksVerificationTokenE3D398B8',
      ...(name.endsWith('production') ? ['WebhooksEncryptKeyA0C88DC8'] : []),
      'WebhooksDeadLettersA656B8E7',
      'WebhooksQueueCBC86013',
      'WebhooksRetries6FA77AFC',
      'WebhooksApiA28DB082',
    ]);
  });

  test('retains and protects every table but the nonces, which expire', () => {
    const [nonces, ...kept] = all('DynamoDB::Table');
    expect(nonces.TimeToLiveSpecification).toEqual({ AttributeName: 'expiresAt', Enabled: true });
    for (const table of kept) {
      expect(table).toMatchObject({
        DeletionPolicy: 'Retain',
        UpdateReplacePolicy: 'Retain',
        DeletionProtectionEnabled: true,
        PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true },
      });
    }
  });

  test('retains its secrets, and gives them no value that a deploy could write', () => {
    for (const secret of all('SecretsManager::Secret')) {
      expect(secret.DeletionPolicy).toBe('RetainExceptOnCreate');
      expect(Object.keys(secret).filter((key) => /SecretString/.test(key))).toEqual([]);
    }
  });

  test('has a high-throughput FIFO queue with a dead-letter queue and a retry queue, all TLS only', () => {
    expect(all('SQS::Queue')[1]).toMatchObject({
      FifoQueue: true,
      FifoThroughputLimit: 'perMessageGroupId',
      DeduplicationScope: 'messageGroup',
      VisibilityTimeout: 40,
      RedrivePolicy: { maxReceiveCount: 20 },
    });
    const denial = { Effect: 'Deny', Condition: { Bool: { 'aws:SecureTransport': 'false' } } };
    expect(all('SQS::QueuePolicy').map(({ PolicyDocument }) => PolicyDocument.Statement)).toMatchObject([
      [denial],
      [denial],
      [denial],
    ]);
    expect(all('Lambda::EventSourceMapping')).toMatchObject([{ BatchSize: 1 }, { BatchSize: 1 }]);
  });

  test('throttles and logs its API, and lets every log expire', () => {
    expect(all('ApiGatewayV2::Stage')).toMatchObject([
      {
        DefaultRouteSettings: { ThrottlingRateLimit: 500 },
        AccessLogSettings: { Format: expect.stringContaining('status') },
      },
    ]);
    expect(all('Logs::LogGroup').map(({ RetentionInDays }) => RetentionInDays)).toEqual(Array(5).fill(30));
  });

  test('gives each function a role of its own, with no managed policy and no wildcard', () => {
    const functions = all('Lambda::Function');
    expect(functions).toMatchObject(Array(3).fill({ Runtime: 'nodejs24.x', Architectures: ['arm64'] }));
    expect(new Set(functions.map(({ Role }) => spell(Role))).size).toBe(3);
    for (const role of all('IAM::Role')) {
      const grants = allowed(templates[name], spell({ Ref: role.id }));
      expect(role.ManagedPolicyArns).toBeUndefined();
      expect(grants.join()).not.toContain('*');
      expect(grants.some((grant) => grant.startsWith('secretsmanager'))).toBe(role.id.includes('Receiver'));
    }
    expect(spell(all('Lambda::Permission')[0].SourceArn)).toMatch(
      /:WebhooksApi\/\$default\/POST\/webhooks\/goodvision$/,
    );
  });
});

describe("cdk-nag's AwsSolutions pack", () => {
  const violations = (change = () => {}) => {
    const app = newApp();
    addContextStacks(app).forEach(change);
    const pack = new AwsSolutionsChecks(app);
    Validations.of(app).addPlugins(pack);
    return pack.validateScope(app).violations.map(({ ruleName }) => ruleName);
  };

  test('passes on both demo stacks', () => {
    expect(violations()).toEqual([]);
  });

  test('would notice a fault', () => {
    const dropAccessLogs = (stack) => {
      stack.node.findChild('Webhooks').api.defaultStage.node.defaultChild.accessLogSettings = undefined;
    };
    expect(violations(dropAccessLogs)).toContain('AwsSolutions-APIG1');
  });
});

test('an entry of cdk.json gives durations in seconds and resources by ARN', () => {
  const arn = (service, name) => `arn:aws:${service}:us-east-1:111111111111:${name}`;
  const entry = {
    ...SANDBOX,
    gapWindow: 90,
    logRetention: 7 * 86_400,
    processorProps: { timeout: 10 },
    alarmTopic: arn('sns', 'on-call'),
    eventBus: arn('events', 'event-bus/billing'),
    encryptionKey: arn('kms', 'key/1234abcd-12ab-34cd-56ef-1234567890ab'),
    domain: {
      domainName: 'hooks.example.com',
      hostedZone: { hostedZoneId: 'Z0123456789ABC', zoneName: 'example.com' },
    },
  };
  const app = newApp({ goodvision: { mine: entry } });
  addContextStacks(app);
  const { template } = app.synth().getStackByName('mine');
  expect(ofType(template, 'SQS::Queue')[1]).toMatchObject({
    VisibilityTimeout: 20,
    KmsMasterKeyId: entry.encryptionKey,
  });
  expect(ofType(template, 'Logs::LogGroup')[0].RetentionInDays).toBe(7);
  expect(ofType(template, 'CloudWatch::Alarm')[0].AlarmActions).toEqual([entry.alarmTopic]);
  expect(ofType(template, 'Route53::RecordSet')).toMatchObject([{ Name: 'hooks.example.com.' }]);
  const { Variables } = ofType(template, 'Lambda::Function')[1].Environment;
  expect(Variables).toMatchObject({
    GVHOOK_SETTINGS: expect.stringContaining('"gapWindow":90000'),
    GVHOOK_EVENT_BUS_ARN: entry.eventBus,
  });
});
