// Where `dev` forwards to, and the commands for the key.
import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { Dev } from '../../support/dev';
import { event } from '../../support/platform';
import { until } from '../../support/processes';

const requests = [];
const server = createServer(async (request, response) => {
  requests.push({ path: request.url, headers: request.headers, body: await text(request) });
  response.writeHead(204).end();
});
let dev;
let origin;
let key;

async function forwarded() {
  const sample = event();
  await dev.deliver(sample);
  await dev.reached('processed', sample);
  return requests.find(({ body }) => body.includes(sample.event_id));
}

function isSignedWith(secret, { headers, body }) {
  const hmac = createHmac('sha256', Buffer.from(secret.replace('whsec_', ''), 'base64'));
  const signature = hmac.update(`${headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`).digest('base64');
  return headers['webhook-signature'] === `v1,${signature}`;
}

const printed = (part) => until(() => dev.logs.find((line) => line.function === 'forward' && line.text.includes(part)));

beforeAll(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  origin = `http://127.0.0.1:${server.address().port}`;
  dev = await Dev.start({}, { args: ['--forward-to', `${origin}/asked`] });
});
afterAll(() => server.close());

test('--forward-to works without the prop, and says that a deploy would forward nothing', async () => {
  key = (await dev.json('forwarding', 'secret')).secret;
  const request = await forwarded();
  expect(request.path).toBe('/asked');
  expect(isSignedWith(key, request)).toBe(true);
  await printed('until you add the prop forwardTo');
});

test('rotate asks first, prints no key, and a warm processor signs with the new one at once', async () => {
  expect((await dev.cli(['forwarding', 'rotate'])).stderr).toContain('Nothing was changed');
  expect((await dev.cli(['forwarding', 'secret'])).stdout).toBe(`${key}\n`);
  const old = key;
  const rotation = await dev.cli(['forwarding', 'rotate', '--yes']);
  const request = await forwarded();
  key = (await dev.json('forwarding', 'secret')).secret;
  expect(rotation.code).toBe(0);
  expect(JSON.stringify(rotation)).not.toContain(key.slice(6));
  expect([isSignedWith(old, request), isSignedWith(key, request)]).toEqual([false, true]);
});

describe('with a prop whose URL is not on loopback', () => {
  // 0.0.0.0 is not taken for loopback, yet a request sent there by mistake would reach only this file's server.
  beforeAll(() => {
    const url = `https://0.0.0.0:${server.address().port}`;
    return dev.redeploy({ forwardTo: { url, reconcileUrl: `${url}/gaps` }, gapWindow: 1 });
  });

  test('the key has survived the restart', async () => {
    expect(await dev.json('forwarding', 'secret')).toEqual({ secret: key });
  });

  test('dev prints what it would send, and commits', async () => {
    const sample = event();
    await dev.deliver(sample);
    await dev.reached('processed', sample);
    expect((await printed(sample.event_id)).text).toMatch(/^would send msg_\w+ \{"type":/);
  });

  test('dev prints a question about a gap, and answers "later"', async () => {
    const sample = event({ version: 5 });
    await dev.deliver(sample);
    await printed('gvhook.reconcile');
    expect((await dev.json('events', 'list', '--state', 'held')).map(({ eventId }) => eventId)).toEqual([
      sample.event_id,
    ]);
  });

  test("the key is none of GoodVision's secrets", async () => {
    expect(JSON.stringify(await dev.json('secrets', 'status'))).not.toMatch(/forwarding/i);
    expect((await dev.cli(['secrets', 'set', 'forwarding-secret'], { input: 'x' })).stderr).toContain('must be one of');
  });

  test('someone who may not read the key is told which grant they lack', async () => {
    const denied = { status: 400, body: { __type: 'AccessDeniedException' } };
    const { stderr } = await dev.aws.during(
      ({ caller, action }) => caller === 'Operator' && action === 'secretsmanager:GetSecretValue' && denied,
      () => dev.cliAs('Operator', ['forwarding', 'secret']),
    );
    expect(stderr).toContain('grantReadForwardingSecret');
  });

  test('doctor says whether the processor can read the key', async () => {
    expect((await dev.cli(['doctor'])).stdout).toMatch(/^ok +The processor can read the forwarding secret/m);
    const gone = { status: 400, body: { __type: 'ResourceNotFoundException' } };
    const { stdout } = await dev.aws.during(
      ({ input }) => /Forwarding/.test(input.SecretId ?? '') && gone,
      () => dev.cli(['doctor']),
    );
    expect(stdout).toMatch(/cannot read the forwarding secret.*\n +Fix: gvhook forwarding rotate --local/);
  });
});
