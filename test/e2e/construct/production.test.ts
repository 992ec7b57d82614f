// What a deploy to a real account needs of the template.
import { CfnParameter, NestedStack, Stack } from 'aws-cdk-lib';
import { Annotations, Match, Template } from 'aws-cdk-lib/assertions';
import { Key } from 'aws-cdk-lib/aws-kms';
import { WebhookReceiver } from 'goodvision-webhooks';
import { DEPLOYMENT_KEY, resourceNamedIn } from '../../../core/deployment-pointer';
import { fixture } from '../../support/processes';
import { newApp, ofType, receiverStack, SANDBOX, skipTemplateValidation, spell, webAcl } from '../../support/stacks';

skipTemplateValidation();

/** Throws if the resources depend on each other in a cycle. */
const templateOf = ({ stack }) => Template.fromStack(stack).toJSON();
const warnings = ({ stack }, text) => Annotations.fromStack(stack).findWarning('*', Match.stringLikeRegexp(text));

describe('by default', () => {
  let template;
  beforeAll(() => {
    template = templateOf(receiverStack());
  });

  test('a deploy shows only the URL', () => {
    expect(Object.values(template.Outputs).map(({ Value }) => spell(Value))).toEqual([
      expect.stringMatching(/^https:.*\/webhooks\/goodvision$/),
    ]);
  });

  test('the access log is a vended log, named after an API that is new on each try', () => {
    const [{ AccessLogSettings }] = ofType(template, 'ApiGatewayV2::Stage');
    const [id] = AccessLogSettings.DestinationArn['Fn::GetAtt'];
    expect(spell(template.Resources[id].Properties.LogGroupName)).toBe(
      '/aws/vendedlogs/goodvision-webhooks/WebhooksApi',
    );
    expect(ofType(template, 'Logs::MetricFilter').map(({ LogGroupName }) => LogGroupName.Ref)).toContain(id);
  });

  test('a failed first deploy removes the secrets and logs, and nothing else does', () => {
    const resources = [...ofType(template, 'SecretsManager::Secret'), ...ofType(template, 'Logs::LogGroup')];
    expect(resources).toMatchObject(
      Array(7).fill({ DeletionPolicy: 'RetainExceptOnCreate', UpdateReplacePolicy: 'Retain' }),
    );
  });

  test('a sweep is not retried, and does not wait beyond the next one', () => {
    const [config] = ofType(template, 'Lambda::EventInvokeConfig');
    expect(spell(config.FunctionName)).toBe('WebhooksSweeper');
    expect(config).toMatchObject({ MaximumRetryAttempts: 0, MaximumEventAgeInSeconds: 60 });
  });

  test('a backlog and a sweep leave half of ten instances to the receiver and callbacks', () => {
    const [{ ScalingConfig }] = ofType(template, 'Lambda::EventSourceMapping');
    expect(ScalingConfig.MaximumConcurrency + 1).toBeLessThanOrEqual(5);
  });
});

test("a nested stack's own output leads to its receiver", () => {
  const stack = new NestedStack(new Stack(newApp(), 'test'), 'Nested');
  new WebhookReceiver(stack, 'Webhooks', SANDBOX);
  const { Outputs, Resources } = templateOf({ stack });
  const ids = Object.values(Outputs).map(({ Description }) => resourceNamedIn(Description));
  expect(ids.map((id) => JSON.parse(spell(Resources[id].Metadata[DEPLOYMENT_KEY])))).toMatchObject([
    { id: 'Webhooks', tables: { inbox: 'WebhooksInbox' } },
  ]);
});

test("the default burst is within a small region's quota", () => {
  const [stage] = ofType(templateOf(receiverStack({ throttle: { rateLimit: 2000 } })), 'ApiGatewayV2::Stage');
  expect(stage.DefaultRouteSettings.ThrottlingBurstLimit).toBe(1250);
});

test.each([
  ['in the stack', (stack) => new Key(stack, 'Key')],
  ['in another stack', (stack) => new Key(new Stack(stack.node.root, 'keys'), 'Key')],
  ['that is imported', (stack) => Key.fromKeyArn(stack, 'Key', 'arn:aws:kms:us-east-1:111111111111:key/1')],
])('every function may use a key %s, for its log too, before anything is encrypted with it', (_, key) => {
  const withCallbacks = { schemas: fixture('schemas'), callbacks: fixture('callbacks.ts') };
  const template = templateOf(receiverStack((stack) => ({ ...withCallbacks, encryptionKey: key(stack) })));
  const policies = ofType(template, 'IAM::Policy').filter(({ PolicyDocument }) =>
    JSON.stringify(PolicyDocument).includes('"kms:'),
  );
  expect(policies.flatMap(({ Roles }) => Roles.map(spell))).toEqual(
    ['Receiver', 'Processor', 'Sweeper', 'Callbacks'].map((name) => `Webhooks${name}Role`),
  );
  for (const { PolicyDocument } of policies) {
    const forLogs = PolicyDocument.Statement.find(({ Condition }) =>
      spell(Condition.StringEquals['kms:ViaService']).startsWith('logs.'),
    );
    expect(forLogs.Action).toEqual(expect.arrayContaining(['kms:Encrypt', 'kms:GenerateDataKey']));
  }
  const encrypted = ['DynamoDB::Table', 'SQS::Queue', 'SecretsManager::Secret', 'Logs::LogGroup']
    .flatMap((type) => ofType(template, type))
    // API Gateway writes these, and no function does.
    .filter(({ id }) => !/^Webhooks(Api|Access)Logs/.test(id));
  expect(encrypted).toMatchObject(Array(13).fill({ DependsOn: expect.arrayContaining(policies.map(({ id }) => id)) }));
});

describe("a function's environment", () => {
  const withVariable = (value) => {
    const made = receiverStack();
    made.webhooks.processor.addEnvironment('MINE', value.call ? value(made.stack) : value);
    return made;
  };
  // The processor's own variables, with names as CloudFormation makes them.
  const ours = {
    GVHOOK_NAME: 'test/Webhooks',
    GVHOOK_SETTINGS: '{"gapWindow":300000,"onGap":"hold","retryFor":86400000,"groupsPerCustomer":2}',
    GVHOOK_INBOX_TABLE: 'test-WebhooksInboxC139B342-123456789012',
    GVHOOK_SUBSCRIPTIONS_TABLE: 'test-WebhooksSubscriptionsFEF60BC5-123456789012',
    GVHOOK_QUEUE_URL: 'x'.repeat(50),
    GVHOOK_RETRIES_URL: 'x'.repeat(50),
    MINE: '',
  };
  const room = 4096 - JSON.stringify(ours).length;

  test('may be filled to the limit', () => {
    expect(() => withVariable('x'.repeat(room)).app.synth()).not.toThrow();
  });

  test.each([
    ['one byte more', 'x'.repeat(room + 1)],
    ['quotes, which count twice', '"'.repeat(2000)],
    ['letters of three bytes', '語'.repeat(1400)],
  ])('fails the synth with %s', (_, value) => {
    expect(() => withVariable(value).app.synth()).toThrow(/Processor\].*Lambda allows 4096\. Move the largest/);
  });

  test('gets a warning when a parameter decides whether it fits', () => {
    const nearlyFull = (stack) => 'x'.repeat(room - 100) + new CfnParameter(stack, 'Mine').valueAsString;
    expect(warnings(withVariable(nearlyFull), 'environment may take')).toHaveLength(1);
  });
});

test('a web ACL that blocks requests without a User-Agent gets a warning', () => {
  const ruleActionOverrides = [{ name: 'SizeRestrictions_BODY', actionToUse: { count: {} } }];
  const made = receiverStack((stack) => ({ webAcl: webAcl(stack, { ruleActionOverrides }) }));
  expect(warnings(made, 'Override NoUserAgent_HEADER')).toHaveLength(1);
});
