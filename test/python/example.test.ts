// examples/python under `gvhook dev`, with its own cdk.json but for the port, a short gapWindow and the gate.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Webhook } from 'standardwebhooks';
import { reply, TestBackend } from '../support/backend';
import { Dev } from '../support/dev';
import { ACTIVATED, event, post } from '../support/platform';
import { ROOT, run, scratch, until } from '../support/processes';

const EXAMPLE = join(ROOT, 'examples/python');
const DATABASE = join(scratch(), 'accounts.sqlite');
const SQL = `import json, sqlite3, sys
with sqlite3.connect(sys.argv[1]) as database: print(json.dumps(database.execute(sys.argv[2], sys.argv[3:]).fetchall()))`;

const sql = async (...args) => JSON.parse((await run('python3', ['-c', SQL, DATABASE, ...args])).stdout);
const account = (id) => sql('SELECT paid, version FROM accounts WHERE subscription_id = ?', id);
const mails = ({ event_id }) => sql('SELECT mail FROM outbox WHERE event_id = ?', event_id);

let dev;
let python;
let secret;
let statusService;
let url;

beforeAll(async () => {
  statusService = await TestBackend.start();
  statusService.answer = reply(404);
  // The stack needs the backend's port, and the backend the stack's key, so the port is held until then.
  const placeholder = await TestBackend.start();
  url = placeholder.url;
  const config = readFileSync(join(EXAMPLE, 'cdk.json'), 'utf8').replaceAll('http://127.0.0.1:8000', url);
  const { app, context } = JSON.parse(config);
  context.goodvision['relaydesk-python'].gapWindow = 3;
  context.goodvision['relaydesk-python'].forwardTo.headersSecret = 'backend-gate';
  const args = ['-c', `goodvision=${JSON.stringify(context.goodvision)}`];
  args.push('--value', 'secret:backend-gate={"X-Gate-Token": "local-token"}');
  dev = await Dev.start({}, { app, args, cwd: EXAMPLE, direct: true, validate: true });
  ({ secret } = await dev.json('forwarding', 'secret'));
  await placeholder.close();
  const env = {
    FORWARDING_SECRET: secret,
    PORT: new URL(url).port,
    DATABASE,
    STATUS_URL: statusService.url,
    GATE_TOKEN: 'local-token',
  };
  python = spawn('python3', ['backend.py'], { cwd: EXAMPLE, env: { ...process.env, ...env, no_proxy: '127.0.0.1' } });
  let errors = '';
  python.stderr.on('data', (chunk) => {
    errors += chunk;
  });
  await Promise.race([once(python.stdout, 'data'), once(python, 'close')]);
  if (python.exitCode !== null) throw new Error(`backend.py failed: ${errors}`);
});
afterAll(() => python?.kill());

test('an activation makes a paid account, and a cancellation ends it', async () => {
  const activated = event({ id: 'sub_a' });
  const cancelled = event({ id: 'sub_a', version: 3, data: { status: 'cancelled' } });
  await dev.deliver(activated);
  await dev.reached('processed', activated);
  expect(await account('sub_a')).toEqual([[1, 2]]);
  await dev.deliver(cancelled);
  await dev.reached('processed', cancelled);
  expect(await account('sub_a')).toEqual([[0, 3]]);
});

test('a replay repairs an account at the same version, and welcomes nobody twice', async () => {
  const activated = event({ id: 'sub_b' });
  await dev.deliver(activated);
  await dev.reached('processed', activated);
  await sql("UPDATE accounts SET paid = 0 WHERE subscription_id = 'sub_b'");
  await dev.json('events', 'replay', activated.event_id, '--yes');
  await until(async () => (await account('sub_b'))[0][0] === 1);
  expect(await mails(activated)).toEqual([['welcome']]);
});

test('the version guard keeps an account that is at a later version', async () => {
  await sql("INSERT INTO accounts VALUES ('sub_c', 'org', 0, 9)");
  const activated = event({ id: 'sub_c' });
  await dev.deliver(activated);
  await dev.reached('processed', activated);
  expect(await account('sub_c')).toEqual([[0, 9]]);
});

test('a gap is answered "later" until the status service knows the subscription, and then with its summary', async () => {
  const [activated, held] = [event({ id: 'sub_d' }), event({ id: 'sub_d', version: 4 })];
  await dev.deliver(activated, held);
  await until(() => statusService.requests.length > 1);
  const shown = await dev.json('events', 'show', held.event_id);
  expect([shown.state, shown.error ?? undefined]).toEqual(['held', undefined]);
  expect(statusService.requests[0].path).toBe('/sub_d');
  statusService.answer = reply(200, event({ id: 'sub_d', version: 5, data: { status: 'cancelled' } }).data);
  await until(async () => (await account('sub_d'))[0][1] === 5);
  expect(await account('sub_d')).toEqual([[0, 5]]);
});

test.each([
  ["the stock library's signature", 204, {}],
  ['another token for the gate', 403, { headers: { 'x-gate-token': 'other' } }],
  ['another key', 401, { key: 'whsec_b3RoZXIga2V5' }],
  ['an old timestamp', 401, { age: 400 }],
  ['a timestamp in the future', 401, { age: -400 }],
  ['a changed body', 401, { added: ' ' }],
  ['a signature that is no ASCII', 401, { headers: { 'webhook-signature': 'v1,é' } }],
  ['a timestamp that is no number', 401, { headers: { 'webhook-timestamp': 'nan' } }],
])('a request with %s gets %i', async (_, status, { key = secret, age = 0, added = '', headers = {} }) => {
  const sample = event();
  const context = { eventId: sample.event_id, stale: false };
  const body = JSON.stringify({ type: ACTIVATED, event: sample, subscription: sample.data, context });
  const timestamp = Math.floor(Date.now() / 1000) - age;
  const signature = new Webhook(key).sign('msg_1', new Date(timestamp * 1000), body);
  const signed = { 'webhook-id': 'msg_1', 'webhook-timestamp': timestamp, 'webhook-signature': signature };
  const answer = await post(`${url}/goodvision/events`, {
    headers: { ...signed, 'x-gate-token': 'local-token', ...headers },
    body: body + added,
  });
  expect([answer.status, await account(sample.resource_id)]).toEqual([status, status === 204 ? [[1, 2]] : []]);
});
