// `--stack` against one loopback server, which plays STS, CloudFormation and a proxy.

import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { DEPLOYMENT_KEY, describeUrlOutput } from '../../../core/deployment-pointer';
import { RELEASE } from '../../../core/settings';
import { certificate } from '../../support/certificate';
import { gvhook, saved, scratch } from '../../support/processes';
import { atTerminal } from '../../support/terminal';

const CONFIG = `
[default]
region = eu-north-1
[profile work]
region = eu-west-2
aws_access_key_id = WORK
aws_secret_access_key = x
[profile bare]
aws_access_key_id = BARE
aws_secret_access_key = x
[profile role]
role_arn = arn:aws:iam::111111111111:role/operator
source_profile = work
[profile mfa]
role_arn = arn:aws:iam::111111111111:role/operator
source_profile = work
mfa_serial = arn:aws:iam::111111111111:mfa/device
`;
const DEPLOYMENT = {
  release: RELEASE,
  id: 'Webhooks',
  settings: {},
  secrets: { 'signing-secret': 'arn' },
  tables: { nonces: 'nonces' },
};
const NO_KEYS = { AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined };
const tag = (name, ...content) => `<${name}>${content.join('')}</${name}>`;

let calls;
async function answer(request, response) {
  const [, key, region, service] = /Credential=([^/]+)\/\d+\/([^/]+)\/([^/]+)/.exec(request.headers.authorization);
  const query = new URLSearchParams(await text(request));
  calls.push({ key, region, service, code: query.get('TokenCode'), proxied: request.url.startsWith('http:') });
  const action = query.get('Action');
  if (!action) return response.end('{}');
  const expiration = tag('Expiration', new Date(Date.now() + 3_600_000).toISOString());
  const output = tag('member', tag('Description', describeUrlOutput('Schedule')));
  const metadata = JSON.stringify({ [DEPLOYMENT_KEY]: JSON.stringify(DEPLOYMENT) });
  const result =
    {
      DescribeStacks: tag('Stacks', tag('member', tag('Outputs', output))),
      DescribeStackResource: tag('StackResourceDetail', tag('Metadata', metadata)),
    }[action] ?? tag('Credentials', tag('AccessKeyId', 'ASSUMED'), tag('SecretAccessKey', 'x'), expiration);
  response.end(tag(`${action}Response`, tag(`${action}Result`, result)));
}

const servers = [];
async function listen(server) {
  servers.push(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `127.0.0.1:${server.address().port}`;
}

let base;
beforeAll(async () => {
  const url = `http://${await listen(createServer(answer))}`;
  base = { AWS_ENDPOINT_URL: url, AWS_REGION: undefined, AWS_CONFIG_FILE: saved('config', CONFIG), HOME: scratch() };
});
beforeEach(() => {
  calls = [];
});
afterAll(() => {
  for (const server of servers) server.close();
});

const STATUS = ['secrets', 'status', '--stack', 'test'];
const status = (args, env, cwd = scratch()) => gvhook([...STATUS, ...args], { env: { ...base, ...env }, cwd });
const signers = () => [...new Set(calls.map(({ key, region }) => `${key} ${region}`))];

test.each([
  ['--profile before keys in the environment', ['--profile', 'work'], {}, 'WORK eu-west-2'],
  ['keys in the environment before AWS_PROFILE', [], { AWS_PROFILE: 'work' }, 'offline eu-west-2'],
  ['AWS_DEFAULT_PROFILE', [], { ...NO_KEYS, AWS_DEFAULT_PROFILE: 'work' }, 'WORK eu-west-2'],
  [
    'AWS_DEFAULT_REGION before the profile',
    ['--profile', 'work'],
    { AWS_DEFAULT_REGION: 'sa-east-1' },
    'WORK sa-east-1',
  ],
  ["the default profile's region for one without", ['--profile', 'bare'], {}, 'BARE eu-north-1'],
  ['us-east-1 where no region is set', [], { AWS_CONFIG_FILE: '/dev/null' }, 'offline us-east-1'],
])('--stack takes %s', async (_, args, env, signer) => {
  expect(await status(args, env)).toMatchObject({ code: 0, stderr: '' });
  expect(signers()).toEqual([signer]);
});

test('the profile and region in cdk.json count', async () => {
  const folder = scratch();
  writeFileSync(join(folder, 'cdk.json'), '{ "profile": "work", "region": "ca-central-1" }');
  await status([], {}, folder);
  expect(signers()).toEqual(['WORK ca-central-1']);
});

test('a role is assumed once for all clients, and every call goes through the proxy', async () => {
  const env = { HTTP_PROXY: base.AWS_ENDPOINT_URL };
  expect(await status(['--profile', 'role'], env)).toMatchObject({ code: 0, stderr: '' });
  const [first, ...rest] = calls;
  expect(first).toMatchObject({ service: 'sts', key: 'WORK', proxied: true });
  expect(new Set(rest.map(({ service }) => service))).toEqual(
    new Set(['cloudformation', 'dynamodb', 'secretsmanager']),
  );
  expect(rest.filter(({ key, proxied }) => key !== 'ASSUMED' || !proxied)).toEqual([]);
});

test('an MFA code is asked for once at a terminal', async () => {
  const typing = { prompt: 'MFA code', answer: '123456\r', env: base };
  expect((await atTerminal(`${STATUS.join(' ')} --profile mfa`, typing)).code).toBe(0);
  expect(calls.filter(({ service }) => service === 'sts')).toMatchObject([{ code: '123456' }]);
});

test.each([
  ['a mistyped --profile', ['--profile', 'wrok'], {}, /no AWS profile "wrok".*work/],
  ['a mistyped AWS_PROFILE', [], { ...NO_KEYS, AWS_PROFILE: 'wrok' }, /no AWS profile "wrok"/],
  ['MFA without a terminal', ['--profile', 'mfa'], {}, /MFA code for .*device.*no terminal/],
])('%s is named as such', async (_, args, env, said) => {
  expect(await status(args, env)).toMatchObject({ code: 1, stderr: expect.stringMatching(said) });
  expect(calls).toEqual([]);
});

test('a certificate is trusted only with AWS_CA_BUNDLE', async () => {
  const { key, cert, path } = await certificate();
  const server = createTlsServer({ key, cert }, answer);
  const env = { AWS_ENDPOINT_URL: `https://${await listen(server)}` };
  expect(await status([], env)).toMatchObject({ code: 1, stderr: expect.stringContaining('set AWS_CA_BUNDLE') });
  expect(await status([], { ...env, AWS_CA_BUNDLE: path })).toMatchObject({ code: 0, stderr: '' });
});
