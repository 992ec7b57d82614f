// What a governed account asks of the template.
import { CfnDynamicReference, CfnDynamicReferenceService, Stack } from 'aws-cdk-lib';
import { SecurityGroup, Vpc } from 'aws-cdk-lib/aws-ec2';
import { Group, PolicyStatement, Role, User } from 'aws-cdk-lib/aws-iam';
import { Key } from 'aws-cdk-lib/aws-kms';
import {
  AwsSolutionsChecks,
  HIPAASecurityChecks,
  NIST80053R4Checks,
  NIST80053R5Checks,
  PCIDSS321Checks,
} from 'cdk-nag';
import { WebhookReceiver } from 'goodvision-webhooks';
import { GovernedStack } from '../../../examples/governed/stack';
import { fixture, gvhook, range } from '../../support/processes';
import {
  allowed,
  newApp,
  ofType,
  receiverStack,
  role,
  SANDBOX,
  skipTemplateValidation,
  spell,
  webAcl,
} from '../../support/stacks';

skipTemplateValidation();

const PACKS = [AwsSolutionsChecks, HIPAASecurityChecks, NIST80053R4Checks, NIST80053R5Checks, PCIDSS321Checks];
const templateOf = (app, name = 'test') => app.synth().getStackByName(name).template;
const newVpc = (stack, id = 'Vpc') => new Vpc(stack, id, { restrictDefaultSecurityGroup: false });

/** Each as "rule at path". The synth runs the aspects. */
function findings(app) {
  app.synth();
  return PACKS.flatMap((Pack) => new Pack(app).validateScope(app).violations).flatMap(
    ({ ruleName, violatingResources }) =>
      violatingResources.map(({ constructPath }) => `${ruleName} at ${constructPath}`),
  );
}

test("examples/governed passes cdk-nag's five packs and audit --check", async () => {
  const app = newApp();
  new GovernedStack(app, 'governed');
  expect(findings(app)).toEqual([]);
  expect(await gvhook(['audit', '--check', '--app', app.outdir])).toMatchObject({ code: 0 });
});

test('a REST API with tracing has no finding of its own either', () => {
  const { app } = receiverStack((stack) => ({
    webAcl: webAcl(stack, { scopeDownStatement: { geoMatchStatement: { countryCodes: ['SE'] } } }),
    tracing: true,
  }));
  expect(findings(app).filter((finding) => finding.includes('/RestApi'))).toEqual([]);
  expect(ofType(templateOf(app), 'ApiGateway::Stage')).toMatchObject([{ TracingEnabled: true }]);
});

test("no acknowledgement covers a statement of the user's", () => {
  const { app, webhooks } = receiverStack((stack) => ({ vpc: newVpc(stack), tracing: true }));
  webhooks.processor.addToRolePolicy(new PolicyStatement({ actions: ['s3:GetObject'], resources: ['*'] }));
  const policy = 'at test/Webhooks/ProcessorRole/DefaultPolicy/Resource';
  expect(findings(app).filter((finding) => /^(Aws|HIPAA).*IAM/.test(finding))).toEqual([
    `AwsSolutions-IAM5[Resource::*] ${policy}`,
    `HIPAA.Security-IAMNoInlinePolicy ${policy}`,
  ]);
});

describe('with a VPC, tracing and a key', () => {
  const callbacks = { callbacks: fixture('callbacks.ts'), schemas: fixture('schemas') };
  const { app, webhooks } = receiverStack((stack) => {
    const vpc = newVpc(stack);
    const group = (id) => [new SecurityGroup(stack, id, { vpc })];
    const own = { processorProps: { securityGroups: group('Own') }, callbackProps: { vpc: newVpc(stack, 'Other') } };
    return {
      ...callbacks,
      ...own,
      vpc,
      securityGroups: group('Shared'),
      tracing: true,
      encryptionKey: new Key(stack, 'Key'),
    };
  });
  const template = templateOf(app);

  test('every function has them, and the processor and the callbacks may differ', () => {
    const functions = ofType(template, 'Lambda::Function').map(({ id, VpcConfig, TracingConfig, KmsKeyArn }) =>
      [{ Ref: id }, VpcConfig.SubnetIds[0], VpcConfig.SecurityGroupIds[0], TracingConfig.Mode, KmsKeyArn]
        .map(spell)
        .join(' '),
    );
    expect(functions).toEqual([
      'WebhooksCallbacks OtherPrivateSubnet1Subnet WebhooksCallbacksSecurityGroup Active Key',
      'WebhooksReceiver VpcPrivateSubnet1Subnet Shared Active Key',
      'WebhooksProcessor VpcPrivateSubnet1Subnet Own Active Key',
      'WebhooksSweeper VpcPrivateSubnet1Subnet Shared Active Key',
    ]);
  });

  test.each(['Receiver', 'Processor', 'Sweeper', 'Callbacks'])('the %s gets only what AWS needs for them', (name) => {
    const plain = allowed(templateOf(receiverStack(callbacks).app), `Webhooks${name}Role`);
    const added = allowed(template, `Webhooks${name}Role`).filter((grant) => !plain.includes(grant));
    expect(added.filter((grant) => !/^kms:\w+ on Key$/.test(grant)).sort()).toEqual([
      'ec2:AssignPrivateIpAddresses on *',
      'ec2:CreateNetworkInterface on *',
      'ec2:DeleteNetworkInterface on *',
      'ec2:DescribeNetworkInterfaces on *',
      'ec2:DescribeSubnets on *',
      'ec2:UnassignPrivateIpAddresses on *',
      'xray:PutTelemetryRecords on *',
      'xray:PutTraceSegments on *',
    ]);
  });

  test('the members reach every function, table, queue, secret and log group', () => {
    const { functions, tables, queues, secrets, logGroups } = webhooks;
    const types = ['Lambda::Function', 'DynamoDB::Table', 'SQS::Queue', 'SecretsManager::Secret', 'Logs::LogGroup'];
    expect([functions, tables, queues, secrets, logGroups].map((member) => Object.values(member).length)).toEqual(
      types.map((type) => ofType(template, type).length),
    );
  });
});

test("every grant of five receivers fits IAM's limits for a user, a group and a role, in any stack", () => {
  const app = newApp();
  const [stack, people] = ['test', 'people'].map((name) => new Stack(app, name));
  const grantees = [
    new User(stack, 'User'),
    new Group(people, 'Group'),
    role(people, 'Role'),
    Role.fromRoleName(stack, 'Imported', 'imported'),
  ];
  const encryptionKey = new Key(stack, 'Key');
  for (const at of range(0, 5)) {
    const props = { ...SANDBOX, encrypted: true, encryptionKey, forwardTo: { url: 'https://example.com/' } };
    const webhooks = new WebhookReceiver(stack, `Webhooks${at}`, props);
    for (const grant of ['ReadSubscriptions', 'ReadEvents', 'Operate', 'ReadForwardingSecret'])
      for (const grantee of grantees) webhooks[`grant${grant}`](grantee);
  }
  // As long as a table's ARN in a stack with a name of 30 characters.
  const withArns = (_, value) =>
    value?.Ref || value?.['Fn::GetAtt'] || value?.['Fn::ImportValue'] ? 'x'.repeat(125) : value;
  const flat = (key, value) =>
    value?.['Fn::Join'] ? JSON.parse(JSON.stringify(value['Fn::Join'][1], withArns)).join('') : withArns(key, value);
  const size = ({ PolicyDocument }) => JSON.stringify(PolicyDocument, flat).length;
  const policiesOf = (type, name) =>
    ['test', 'people']
      .flatMap((each) => ofType(templateOf(app, each), type))
      .filter(({ Users = [], Groups = [], Roles = [] }) => [...Users, ...Groups, ...Roles].map(spell).includes(name));
  for (const [name, inlineLimit] of Object.entries({ User: 2048, Group: 5120, Role: 10_240, imported: 10_240 })) {
    const managed = policiesOf('IAM::ManagedPolicy', name);
    expect(policiesOf('IAM::Policy', name).reduce((sum, policy) => sum + size(policy), 0)).toBeLessThan(inlineLimit);
    expect(managed.length).toBeGreaterThan(0);
    expect(managed.length).toBeLessThanOrEqual(10);
    expect(Math.max(...managed.map(size))).toBeLessThan(6144);
  }
});

test('a value from SSM is read from where AWS resolves it, and not from metadata or an output', () => {
  const fromSsm = (name) => new CfnDynamicReference(CfnDynamicReferenceService.SSM, name).toString();
  const template = templateOf(
    receiverStack({ applicationId: fromSsm('/app'), productCodes: ['a', fromSsm('/product')] }).app,
  );
  const elsewhere = [template.Outputs, Object.values(template.Resources).map(({ Metadata }) => Metadata)];
  expect(JSON.stringify(elsewhere)).not.toContain('{{resolve:');
  expect(ofType(template, 'SSM::Parameter').map(({ Value }) => Value)).toEqual([
    '{{resolve:ssm:/app}}',
    '{{resolve:ssm:/product}}',
  ]);
  expect(ofType(templateOf(receiverStack().app), 'SSM::Parameter')).toEqual([]);
});
