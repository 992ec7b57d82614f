// The deployed bundles over TLS, against a server that treats its connections badly.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { DEMO_CREDENTIALS } from '../../../core/protocol/example';
import { certificate } from '../../support/certificate';
import { gatewayEvent } from '../../support/lambda';
import { event, signed } from '../../support/platform';
import { ROOT, saved } from '../../support/processes';

/** Stands in for Lambda. `clockJump` is what a freeze does to the function's clock. */
const HOST = `
  const { handler } = await import(process.argv[2]);
  process.on('message', async ({ event, clockJump = 0 }) => {
    const { now } = Date;
    Date.now = () => now() + clockJump;
    const result = await handler(event, { getRemainingTimeInMillis: () => 60000 }).catch((error) => ({ error }));
    process.send({ status: result?.statusCode, failed: Boolean(result?.error) });
  });
  process.send('ready');`;

const SETTINGS = {
  applicationId: 'app_demo_saas',
  environment: 'sandbox',
  productCodes: ['relaydesk'],
  organizationIds: 'any',
  encrypted: false,
  groupsPerCustomer: 2,
};

const TROUBLES = {
  'resets a connection': (_, raw) => raw.resetAndDestroy(),
  'stalls before its answer': () => {},
  'stalls in the middle of its answer': (response) => response.writeHead(200, { 'content-length': 100 }).write('{'),
  'closes in the middle of its answer': (response) =>
    response.writeHead(200, { 'content-length': 100 }).write('{', () => response.socket.end()),
};

describe.each([
  ['receiver', 'receiver/index.cjs', () => gatewayEvent(signed(event())), { status: 204, failed: false }],
  ['processor', 'processor/index.mjs', () => ({ Records: [{ body: 'evt_unknown' }] }), { failed: false }],
])('the %s succeeds when the server', (_, bundle, sample, success) => {
  let server;
  let child;
  /** What happens to the next call of DynamoDB, once. */
  let trouble;
  /** The TCP sockets by port, and the ports of those that the server has forgotten: it never answers on them. */
  const sockets = new Map();
  const forgotten = new Set();
  let callsOnForgotten = 0;

  async function answer(request, response) {
    const { SecretId } = JSON.parse(await text(request));
    const { remotePort } = request.socket;
    if (forgotten.has(remotePort)) return callsOnForgotten++;
    if (trouble && request.headers['x-amz-target'].startsWith('DynamoDB')) {
      const act = trouble;
      trouble = undefined;
      return act(response, sockets.get(remotePort));
    }
    const secret = SecretId && { SecretString: DEMO_CREDENTIALS[SecretId], VersionId: 'v1', CreatedDate: 1 };
    // In chunks that cut a character in two.
    const reply = Buffer.from(JSON.stringify({ ...secret, Unknown: '基础版'.repeat(9) }));
    for (let at = 0; at < reply.length; at += 7) await nextTurn(response.write(reply.subarray(at, at + 7)));
    return response.end();
  }

  async function invoke(clockJump) {
    child.send({ event: sample(), clockJump });
    return (await once(child, 'message'))[0];
  }

  beforeAll(async () => {
    const own = await certificate();
    server = createServer({ ...own, keepAliveTimeout: 600_000 }, answer);
    server.on('connection', (socket) => sockets.set(socket.remotePort, socket));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const tables = ['nonces', 'inbox', 'subscriptions', 'quarantine'];
    const env = {
      ...process.env,
      ...Object.fromEntries(tables.map((name) => [`GVHOOK_${name.toUpperCase()}_TABLE`, name])),
      AWS_ENDPOINT_URL: `https://127.0.0.1:${server.address().port}`,
      NODE_EXTRA_CA_CERTS: own.path,
      GVHOOK_SETTINGS: JSON.stringify(SETTINGS),
      GVHOOK_QUEUE_URL: 'queue.fifo',
      GVHOOK_SIGNING_SECRET_ARN: 'signing-secret',
      GVHOOK_VERIFICATION_TOKEN_ARN: 'verification-token',
    };
    child = fork(saved('host.mjs', HOST), [join(ROOT, 'dist/functions', bundle)], {
      env,
      stdio: 'ignore',
      execArgv: [],
    });
    await once(child, 'message');
  });

  afterAll(() => {
    child.kill();
    server.close().closeAllConnections();
  });

  test('answers in chunks', async () => expect(await invoke()).toEqual(success));

  test.each(Object.keys(TROUBLES))('%s', async (name) => {
    trouble = TROUBLES[name];
    expect([await invoke(), trouble]).toEqual([success, undefined]);
  });

  test('has closed the idle connections while the function was frozen', async () => {
    child.kill('SIGSTOP');
    server.closeIdleConnections();
    const reply = invoke();
    child.kill('SIGCONT');
    expect(await reply).toEqual(success);
  });

  test('has forgotten every connection during a freeze of a minute', async () => {
    for (const port of sockets.keys()) forgotten.add(port);
    expect([await invoke(60_000), callsOnForgotten]).toEqual([success, 0]);
  });
});
