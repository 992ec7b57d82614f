import { CfnParameter, Stack } from 'aws-cdk-lib';
import { PolicyStatement } from 'aws-cdk-lib/aws-iam';
import { Alias, Key } from 'aws-cdk-lib/aws-kms';
import { Secret } from 'aws-cdk-lib/aws-secretsmanager';
import { AwsSolutionsChecks } from 'cdk-nag';
import { addContextStacks } from '../../../lib/config/context-stacks';
import { gvhook } from '../../support/processes';
import { allowed, newApp, ofType, receiverStack, SANDBOX, skipTemplateValidation, spell } from '../../support/stacks';

skipTemplateValidation();

const url = 'https://example.com/goodvision';
const HERE = 'arn:AWS::Partition:secretsmanager:AWS::Region:AWS::AccountId:secret:';
const THERE = 'arn:aws:secretsmanager:eu-west-1:111122223333:secret:';
const KEY = 'arn:aws:kms:eu-west-1:111122223333:key/1234abcd-12ab-34cd-56ef-1234567890ab';

function fromContext(headersSecret, env) {
  const app = newApp({ goodvision: { test: { ...SANDBOX, env, forwardTo: { url, headersSecret } } } });
  addContextStacks(app);
  return app;
}
const fromProps = (make) => receiverStack((stack) => ({ forwardTo: { url, headersSecret: make(stack) } })).app;
const findingsOf = async (app) =>
  JSON.parse((await gvhook(['audit', '--json', '--app', app.synth().directory])).stdout).stacks[0].findings;

const read = (resource) => `secretsmanager:GetSecretValue on ${resource}`;

test.each([
  // With a partial ARN, Secrets Manager would take "-access" for the random end.
  ['a name in cdk.json', () => fromContext('cf-access'), 'cf-access', [read(`${HERE}cf-access-??????`)]],
  [
    'a full ARN in cdk.json',
    () => fromContext(`${THERE}gate-AbC123`),
    `${THERE}gate-AbC123`,
    [read(`${THERE}gate-AbC123`)],
  ],
  [
    'a partial ARN and a key in cdk.json',
    () => fromContext({ secret: `${THERE}gate`, encryptionKey: KEY }),
    `${THERE}gate`,
    [`kms:Decrypt on ${KEY}`, read(`${THERE}gate-??????`)],
  ],
  [
    'a name that only a deploy knows',
    () => fromProps((stack) => Secret.fromSecretNameV2(stack, 'Gate', new CfnParameter(stack, 'Name').valueAsString)),
    'Name',
    [read(`${HERE}Name-??????`)],
  ],
  [
    'a secret of the stack with its own key',
    () => fromProps((stack) => new Secret(stack, 'Gate', { encryptionKey: new Key(stack, 'Key') })),
    'Gate',
    ['kms:Decrypt on Key', read('Gate')],
  ],
])('with %s, the processor alone may read it, and cdk-nag and audit find nothing', async (_, make, id, grants) => {
  const app = make();
  const { violations } = new AwsSolutionsChecks(app).validateScope(app);
  // A rotation of the secret and of its key is the user's to set up.
  expect(violations.filter(({ ruleName }) => !/SMG4|KMS5/.test(ruleName))).toEqual([]);
  const { template } = app.synth().getStackByName('test');
  const settings = ofType(template, 'Lambda::Function').flatMap(
    (each) => each.Environment.Variables.GVHOOK_FORWARD_TO ?? [],
  );
  expect(JSON.parse(spell(settings[0])).headersSecret).toBe(id);
  const added = (role) => allowed(template, role).filter((grant) => !/ on Webhooks/.test(grant));
  expect(['Processor', 'Receiver', 'Sweeper'].map((name) => added(`Webhooks${name}Role`))).toEqual([grants, [], []]);
  expect(await findingsOf(app)).toEqual([]);
});

test('a secret from another stack is referred to, and makes no cycle', () => {
  const app = newApp();
  const other = new Stack(app, 'other');
  const headersSecret = new Secret(other, 'Gate', { encryptionKey: new Key(other, 'Key') });
  receiverStack({ forwardTo: { url, headersSecret } }, app);
  const { dependencies } = app.synth().getStackByName('test');
  expect(dependencies.map(({ id }) => id)).toContain('other');
});

test('audit still reports a wider pattern with the same end', async () => {
  const { app, webhooks } = receiverStack();
  const Resource = `${THERE}gate*-??????`;
  webhooks.processor.addToRolePolicy(PolicyStatement.fromJson({ Action: 'secretsmanager:GetSecretValue', Resource }));
  expect(await findingsOf(app)).toEqual([expect.stringContaining('has a wildcard')]);
});

test.each([
  ['headersSecret must be a secretsmanager.ISecret', () => fromContext({ Authorization: 'Bearer TOKEN' })],
  ['headersSecret must be a secretsmanager.ISecret', () => fromContext('{"Authorization":"Bearer TOKEN"}')],
  ['headersSecret must be a secretsmanager.ISecret', () => fromProps(() => 'TOKEN')],
  ['headersSecret is in eu-west-1', () => fromContext(`${THERE}gate`, { region: 'us-east-1' })],
  ['headersSecret.encryptionKey must be a kms.IKey', () => fromContext({ secret: 'gate', encryptionKey: 'TOKEN' })],
  [
    'headersSecret.encryptionKey must be a key',
    () =>
      fromProps((stack) => new Secret(stack, 'Gate', { encryptionKey: Alias.fromAliasName(stack, 'A', 'alias/a') })),
  ],
])('synth says: forwardTo.%s', (message, make) => {
  expect(make).toThrow(new RegExp(`^(?![^]*TOKEN)[^]*forwardTo.${message}`));
});
