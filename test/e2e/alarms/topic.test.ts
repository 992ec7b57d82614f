import { Stack } from 'aws-cdk-lib';
import { ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { Alias, Key } from 'aws-cdk-lib/aws-kms';
import { Topic, TopicPolicy } from 'aws-cdk-lib/aws-sns';
import { WebhookReceiver } from 'goodvision-webhooks';
import { newApp, ofType, SANDBOX, skipTemplateValidation, spell } from '../../support/stacks';

skipTemplateValidation();

const ENV = { account: '111111111111', region: 'eu-west-1' };
const arn = (service, resource, region = ENV.region) => `arn:aws:${service}:${region}:${ENV.account}:${resource}`;

/** Two receivers, whose topic is in another stack. `afterwards` runs once they exist. */
function synth(makeTopic, { env = ENV, topicEnv = env, afterwards = (_topic) => {} } = {}) {
  const app = newApp({ '@aws-cdk/core:defaultCrossStackReferences': 'strong' });
  const alarmTopic = makeTopic(new Stack(app, 'shared', { env: topicEnv }));
  const stack = new Stack(app, 'test', { env });
  for (const id of ['Webhooks', 'Second']) new WebhookReceiver(stack, id, { ...SANDBOX, alarmTopic });
  afterwards(alarmTopic);
  const assembly = app.synth();
  const { template, messages } = assembly.getStackByName('test');
  const warnings = messages.filter(({ level }) => level === 'warning').map(({ entry }) => entry.data);
  return { template, warnings, shared: assembly.getStackByName('shared').template };
}

const plain = (stack) => new Topic(stack, 'Topic');
const forCloudWatch = ({ Statement }) =>
  Statement.filter(({ Principal }) => Principal.Service === 'cloudwatch.amazonaws.com');

test('a plain topic keeps the default policy', () => {
  const { shared, warnings } = synth(plain);
  expect([ofType(shared, 'SNS::TopicPolicy'), warnings]).toEqual([[], []]);
});

test("a topic with enforceSSL and a key admits this account's alarms, once for two receivers", () => {
  const { shared, warnings } = synth(
    (stack) => new Topic(stack, 'Topic', { enforceSSL: true, masterKey: new Key(stack, 'Key') }),
  );
  const [{ PolicyDocument }] = ofType(shared, 'SNS::TopicPolicy');
  const granted = [PolicyDocument, ofType(shared, 'KMS::Key')[0].KeyPolicy].flatMap(forCloudWatch);
  expect(granted.map(({ Action }) => Action)).toEqual(['sns:Publish', ['kms:Decrypt', 'kms:GenerateDataKey*']]);
  for (const { Condition } of granted) {
    expect(spell(Condition.ArnLike['aws:SourceArn'])).toMatch(/:cloudwatch:eu-west-1:111111111111:alarm:\*$/);
    expect(Condition.StringEquals).toEqual({ 'aws:SourceAccount': ENV.account });
  }
  expect([PolicyDocument.Statement.map(({ Effect }) => Effect), warnings]).toEqual([['Deny', 'Allow'], []]);
});

test.each([
  ['a later grant', (topic) => topic.grantPublish(new ServicePrincipal('events.amazonaws.com'))],
  ['a separate policy', (topic) => new TopicPolicy(topic.stack, 'Policy', { topics: [topic], enforceSSL: true })],
])('%s does not shut the alarms out', (_what, afterwards) => {
  const policies = ofType(synth(plain, { env: {}, afterwards }).shared, 'SNS::TopicPolicy');
  expect(policies.map(({ PolicyDocument }) => forCloudWatch(PolicyDocument).length)).toEqual([1]);
});

test.each([
  ['alarmTopic is imported', (stack) => Topic.fromTopicArn(stack, 'Topic', arn('sns', 'on-call'))],
  [
    'key is imported',
    (stack) => new Topic(stack, 'Topic', { masterKey: Key.fromKeyArn(stack, 'Key', arn('kms', 'key/1')) }),
  ],
])('synth warns that %s', (warning, makeTopic) => {
  expect(synth(makeTopic).warnings).toEqual(Array(2).fill(expect.stringContaining(warning)));
});

const elsewhere = (stack) => Topic.fromTopicArn(stack, 'Topic', arn('sns', 'on-call', 'us-east-1'));

test.each([
  ['is in us-east-1', elsewhere, {}],
  ['is in us-west-2', plain, { topicEnv: { ...ENV, region: 'us-west-2' } }],
  ['must be a standard topic', (stack) => new Topic(stack, 'Topic', { fifo: true }), {}],
  [
    'is encrypted with alias/aws/sns',
    (stack) => new Topic(stack, 'Topic', { masterKey: Alias.fromAliasName(stack, 'Key', 'alias/aws/sns') }),
    {},
  ],
])('a topic that %s is refused', (mistake, makeTopic, options) => {
  expect(() => synth(makeTopic, options)).toThrow(`alarmTopic ${mistake}`);
});

test("a stack without a region deploys only in its topic's", () => {
  const assertions = Object.values(synth(elsewhere, { env: {} }).template.Rules).flatMap(
    ({ Assertions }) => Assertions,
  );
  expect(assertions.map(({ Assert }) => Assert)).toContainEqual({
    'Fn::Equals': [{ Ref: 'AWS::Region' }, 'us-east-1'],
  });
});
