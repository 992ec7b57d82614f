import { CfnParameter, Duration, RemovalPolicy } from 'aws-cdk-lib';
import { Vpc } from 'aws-cdk-lib/aws-ec2';
import { PolicyStatement } from 'aws-cdk-lib/aws-iam';
import { Key } from 'aws-cdk-lib/aws-kms';
import { AwsSolutionsChecks } from 'cdk-nag';
import { addContextStacks } from '../../../lib/config/context-stacks';
import { gvhook } from '../../support/processes';
import {
  allowed,
  newApp,
  ofType,
  receiverStack,
  role,
  SANDBOX,
  skipTemplateValidation,
  spell,
} from '../../support/stacks';

skipTemplateValidation();

const url = 'https://example.com/goodvision';
const templateOf = ({ app }) => app.synth().getStackByName('test').template;
const keyIn = (template) => ofType(template, 'SecretsManager::Secret').find(({ id }) => id.includes('Forwarding'));
const settingsIn = (template) =>
  JSON.parse(
    spell(
      ofType(template, 'Lambda::Function')
        .map((each) => each.Environment.Variables.GVHOOK_FORWARD_TO)
        .find(Boolean),
    ),
  );
const token = (stack) => new CfnParameter(stack, 'Name').valueAsString;

describe('in cdk.json', () => {
  let app;
  beforeAll(() => {
    app = newApp({ goodvision: { test: { ...SANDBOX, forwardTo: { url, reconcileUrl: `${url}/gaps`, timeout: 5 } } } });
    addContextStacks(app);
  });

  test('it passes cdk-nag', () => {
    expect(new AwsSolutionsChecks(app).validateScope(app).violations).toEqual([]);
  });

  test('the time-out is in seconds', () => {
    expect(settingsIn(templateOf({ app }))).toEqual({ url, reconcileUrl: `${url}/gaps`, timeout: 5000, inVpc: false });
  });

  test("the key's logical id and recipe are pinned, since a change would replace every deployed key", () => {
    const { id, GenerateSecretString, DeletionPolicy } = keyIn(templateOf({ app }));
    expect([id, GenerateSecretString, DeletionPolicy]).toEqual([
      'WebhooksForwardingSecret5C1EF29A',
      { ExcludePunctuation: true, PasswordLength: 44 },
      'RetainExceptOnCreate',
    ]);
  });
});

describe('with a private service, a key of your own and secretReaders', () => {
  let made;
  let template;
  beforeAll(() => {
    made = receiverStack((stack) => ({
      forwardTo: {
        url: `http://${token(stack)}:${new CfnParameter(stack, 'Port', { type: 'Number' }).valueAsNumber}/in`,
      },
      processorProps: { vpc: new Vpc(stack, 'Vpc', { restrictDefaultSecurityGroup: false }) },
      encryptionKey: new Key(stack, 'Key'),
      secretReaders: [],
      removalPolicy: RemovalPolicy.DESTROY,
    }));
    made.webhooks.grantOperate(role(made.stack, 'Operator'));
    made.webhooks.grantReadForwardingSecret(role(made.stack, 'Backend'));
    const Resource = made.webhooks.node.findChild('ForwardingSecret').ref;
    role(made.stack, 'Stranger').addToPolicy(
      PolicyStatement.fromJson({ Action: 'secretsmanager:GetSecretValue', Resource }),
    );
    template = templateOf(made);
  });

  test('the URL is filled in by the deploy', () => {
    expect(settingsIn(template)).toEqual({ url: 'http://Name:Port/in', timeout: 10_000, inVpc: true });
  });

  test('the key is encrypted and removed as the other secrets are, and no policy refuses the processor', () => {
    const { KmsKeyId, DeletionPolicy } = keyIn(template);
    expect([spell(KmsKeyId), DeletionPolicy]).toEqual(['Key', 'Delete']);
    const restricted = ofType(template, 'SecretsManager::ResourcePolicy').map(({ SecretId }) => spell(SecretId));
    expect(restricted.sort()).toEqual(['WebhooksSigningSecret', 'WebhooksVerificationToken']);
  });

  test.each(['WebhooksProcessorRole', 'Backend'])('%s reads and decrypts that secret alone', (name) => {
    expect(allowed(template, name).filter((grant) => grant.startsWith('secretsmanager'))).toEqual([
      'secretsmanager:GetSecretValue on WebhooksForwardingSecret',
    ]);
    const policies = ofType(template, 'IAM::Policy').filter(({ Roles }) => spell(Roles[0]) === name);
    expect(JSON.stringify(policies)).toMatch(/"kms:ViaService":[^}]*"secretsmanager\./);
  });

  test('an operator can replace the key, and not read it', () => {
    expect(allowed(template, 'Operator').filter((grant) => grant.includes('Forwarding'))).toEqual([
      'secretsmanager:PutSecretValue on WebhooksForwardingSecret',
    ]);
  });

  test('audit expects the processor and the grantee to read it, and nobody else', async () => {
    const [{ readers, findings }] = JSON.parse(
      (await gvhook(['audit', '--json', '--app', made.app.outdir])).stdout,
    ).stacks;
    const ofKey = readers.secrets.filter(({ of }) => of.some((id) => id.includes('Forwarding')));
    expect(ofKey.map(({ expectedAs }) => expectedAs).sort()).toEqual([
      'grantReadForwardingSecret',
      'the processor',
      undefined,
    ]);
    expect(findings).toEqual([expect.stringMatching(/^Stranger\w+ can read the secrets: WebhooksForwardingSecret/)]);
  });
});

test.each([
  ['a whole URL', (name) => name],
  ['a host', (name) => `https://${name}/in`],
  ['a dynamic reference', () => 'https://{{resolve:ssm:/backend/host}}/in'],
])('%s may be unknown until the deploy', (_, make) => {
  expect(() => receiverStack((stack) => ({ forwardTo: { url: make(token(stack)) } }))).not.toThrow();
});

test.each([
  ['forwardTo must be like { url', () => url],
  ['forwardTo.url must be a full URL', () => ({})],
  ['forwardTo.url must be https', (name) => ({ url: `http://${name}/in` })],
  ['forwardTo.url may hold no user or password', (name) => ({ url: `https://me:${name}@example.com` })],
  ['forwardTo.reconcileUrl must be https', () => ({ url, reconcileUrl: 'ftp://example.com' })],
  ['forwardTo.timeout must be 27 seconds or less', () => ({ url, timeout: Duration.seconds(28) })],
  ['forwardTo.timeout must be a fixed Duration', () => ({ url, timeout: 5 })],
  ['forwardTo.headers is unknown', () => ({ url, headers: {} })],
])('synth says: %s', (message, make) => {
  expect(() => receiverStack((stack) => ({ forwardTo: make(token(stack)) }))).toThrow(message);
});

test('grantReadForwardingSecret without forwardTo says what to add', () => {
  const { stack, webhooks } = receiverStack();
  expect(() => webhooks.grantReadForwardingSecret(role(stack, 'Backend'))).toThrow('Give it the forwardTo prop');
});
