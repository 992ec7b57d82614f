import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createTcpServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { httpHandler } from '../../lambda/aws/shortcuts/http-handler';
import { openEarly } from '../../lambda/aws/shortcuts/pool';
import { rehearse } from '../../lambda/aws/shortcuts/rehearse';
import { until } from '../support/processes';

let server;
let sockets;

async function listen(made) {
  server = made;
  sockets = [];
  server.on('connection', (socket) => sockets.push(socket.on('error', () => {})));
  await once(server.listen(0, '127.0.0.1'), 'listening');
}

function call(fields = {}, { timeout = 10_000, keepAlive = true } = {}) {
  const origin = { protocol: 'http:', hostname: '127.0.0.1', port: server.address().port };
  const request = { ...origin, method: 'POST', path: '/', headers: { host: 'aws' }, ...fields };
  return httpHandler(timeout, keepAlive)
    .handle(request)
    .then(
      ({ response }) => ({ ...response, body: response.body.toString() }),
      ({ code, name, message }) => ({ code, name, message }),
    );
}

/** Answers each request with these pieces, one write each. A null ends the connection. */
const answering = (...pieces) =>
  listen(
    createTcpServer({ noDelay: true }, (socket) =>
      socket.on('data', async () => {
        for (const piece of pieces) {
          if (piece === null) socket.end();
          else socket.write(piece);
          await sleep(1);
        }
      }),
    ),
  );

afterEach(() => {
  jest.restoreAllMocks();
  server.close();
  for (const socket of sockets) socket.destroy();
});

test.each([
  ['text', '基础版'],
  ['bytes', Buffer.from('基础版')],
  ['a megabyte', '基础版'.repeat(120_000)],
])("Node's own server reads the path, the query and a body of %s", async (_, body) => {
  await listen(createServer((request, response) => request.pipe(response.setHeader('X-Url', request.url))));
  expect(await call({ path: '/a%20b', query: { Qualifier: '$ &', b: ['1', '2'] }, body })).toMatchObject({
    statusCode: 200,
    headers: { 'x-url': '/a%20b?Qualifier=%24%20%26&b=1&b=2' },
    body: String(body),
  });
});

const SIZED = 'HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\né123';
const CHUNKED = 'HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n3\r\né1\r\n2\r\n23\r\n0\r\n\r\n';
const byteByByte = (text) => [...Buffer.from(text)].map((byte) => Buffer.of(byte));

test.each([
  ['a length', byteByByte(SIZED), 1],
  ['chunks', byteByByte(CHUNKED), 1],
  ['an interim reply first', ['HTTP/1.1 100 Continue\r\n\r\n', SIZED], 1],
  ['Connection: close', [SIZED.replace('OK', 'OK\r\nConnection: close')], 2],
  ['no length', ['HTTP/1.1 200 OK\r\n\r\né1', '23', null], 2],
])('a reply with %s is read whole, and its connection kept only if it may be', async (_, pieces, connections) => {
  await answering(...pieces);
  expect([await call(), await call()]).toMatchObject(Array(2).fill({ statusCode: 200, body: 'é123' }));
  expect(sockets).toHaveLength(connections);
});

test.each([
  ['in its head', 'HTTP/1.1 200 OK\r\nCont'],
  ['short of its length', SIZED.slice(0, -1)],
  ['before its last chunk', CHUNKED.slice(0, -5)],
])('a reply that is cut off %s is an error that the SDK retries', async (_, piece) => {
  await answering(piece, null);
  expect(await call()).toMatchObject({ code: 'ECONNRESET' });
});

test('a reply that comes too late is not taken for the answer to the next call', async () => {
  let calls = 0;
  await listen(
    createServer((_, response) =>
      ++calls === 1 ? setTimeout(() => response.end('late'), 100) : sleep(200).then(() => response.end('own')),
    ),
  );
  expect(await call({}, { timeout: 50 })).toMatchObject({ name: 'TimeoutError' });
  expect(await call()).toMatchObject({ body: 'own' });
});

test.each([
  ['has run out while it was idle', 300, 400],
  ['is still running', 300, 0],
  ['was set for longer', 60_000, 0],
])('a call times out on a connection whose last time-out %s', async (_, timeout, idle) => {
  let hangs = false;
  await listen(createServer((_, response) => hangs || response.end()));
  // On a slow machine a first call can itself time out.
  await until(async () => (await call({}, { timeout })).statusCode === 200);
  const connections = sockets.length;
  await sleep(idle);
  hangs = true;
  expect(await call({}, { timeout: 300 })).toMatchObject({ message: 'No answer in 300 ms' });
  expect(sockets).toHaveLength(connections);
});

const UNASKED = 'HTTP/1.1 408 Request Timeout\r\nContent-Length: 0\r\n\r\n';

test.each([
  ['later', [SIZED, UNASKED]],
  ['in the same packet', [SIZED + UNASKED]],
])('a reply that nothing asked for, and that comes %s, ends its connection', async (_, pieces) => {
  await answering(...pieces);
  await call();
  if (!sockets[0].destroyed) await once(sockets[0], 'close');
  expect(await call()).toMatchObject({ statusCode: 200 });
});

test('a header cannot start another', async () => {
  await answering(SIZED);
  expect(await call({ headers: { host: 'aws\r\nx-more: 1' } })).toMatchObject({
    message: expect.stringMatching(/ASCII/),
  });
  expect(sockets).toEqual([]);
});

test('a call uses the connection that was opened early', async () => {
  await answering(SIZED);
  jest.replaceProperty(process, 'env', { AWS_ENDPOINT_URL_SQS: `http://127.0.0.1:${server.address().port}` });
  await openEarly(['SQS']);
  expect(await call()).toMatchObject({ statusCode: 200 });
  expect(sockets).toHaveLength(1);
});

test("the processor's rehearsal runs an event to its end, and neither connects nor logs", async () => {
  await answering(SIZED);
  const AWS_ENDPOINT_URL = `http://127.0.0.1:${server.address().port}`;
  jest.replaceProperty(process, 'env', { ...process.env, AWS_REGION: 'us-east-1', AWS_ENDPOINT_URL });
  const write = jest.spyOn(process.stdout, 'write');
  expect(await rehearse()).toMatchObject({ state: 'processed' });
  expect([sockets, write.mock.calls]).toEqual([[], []]);
});

describe('when, as after a long freeze, the server has forgotten the kept connections', () => {
  async function forgetConnections(options) {
    let forgotten = [];
    await listen(
      createServer((request, response) =>
        forgotten.includes(request.socket) ? request.socket.resetAndDestroy() : response.end(),
      ),
    );
    await Promise.all([call({}, options), call({}, options), call({}, options)]);
    forgotten = [...sockets];
  }

  test('after one dead connection, the retry gets a new one', async () => {
    await forgetConnections();
    expect([await call(), await call()]).toMatchObject([{ code: 'ECONNRESET' }, { statusCode: 200 }]);
  });

  test('after a minute, even the first attempt gets a new one', async () => {
    await forgetConnections();
    jest.spyOn(Date, 'now').mockReturnValue(Date.now() + 60_000);
    expect(await call()).toMatchObject({ statusCode: 200 });
  });

  test('a call that may not be repeated always gets a new one', async () => {
    await forgetConnections();
    expect(await call({}, { keepAlive: false })).toMatchObject({ statusCode: 200 });
  });
});
