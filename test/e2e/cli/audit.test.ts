import { ManagedPolicy, PolicyStatement } from 'aws-cdk-lib/aws-iam';
import { gvhook } from '../../support/processes';
import { receiverStack, role, skipTemplateValidation } from '../../support/stacks';

skipTemplateValidation();

const allow = (grantee, action, resource) =>
  grantee.grantPrincipal.addToPrincipalPolicy(new PolicyStatement({ actions: [action], resources: [resource] }));

function assemblyWith(change, props) {
  const made = receiverStack(props);
  change({ ...made, part: (id) => made.webhooks.node.findChild(id) });
  return made.app.synth().directory;
}

test('it lists each role and each reader as a table, Markdown or JSON, and says that it sees only the template', async () => {
  const app = assemblyWith(({ stack, webhooks }) => webhooks.grantReadEvents(role(stack, 'Support')));
  const print = async (format) => (await gvhook(['audit', '--check', '--app', app, '--format', format])).stdout;
  expect(await print('table')).toMatch(/sees only the template.*Allow +dynamodb:PutItem +WebhooksQuarantine/s);
  expect(await print('markdown')).toMatch(/\| Support\w+ \| grantReadEvents or grantOperate \| WebhooksInbox/);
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
