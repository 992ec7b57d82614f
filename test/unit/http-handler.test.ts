import { once } from 'node:events';
import { createServer } from 'node:http';
import { httpHandler } from '../../core/aws/http-handler';

let server;

/** A server that, like AWS after a function's long freeze, resets each connection made before `forget`. */
async function forgetfulServer(keepAlive) {
  let known = new WeakSet();
  server = createServer((request, response) =>
    known.has(request.socket) ? response.end() : request.socket.resetAndDestroy(),
  );
  server.on('connection', (socket) => known.add(socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { handle } = httpHandler(10_000, keepAlive);
  const request = {
    protocol: 'http:',
    hostname: '127.0.0.1',
    port: server.address().port,
    method: 'POST',
    path: '/',
    headers: { host: 'aws' },
  };
  const call = () =>
    handle(request).then(
      ({ response }) => response.statusCode,
      ({ code }) => code,
    );
  await Promise.all([call(), call(), call()]);
  await new Promise(setImmediate);
  known = new WeakSet();
  return call;
}

afterEach(() => {
  jest.restoreAllMocks();
  server.close();
  server.closeAllConnections();
});

test('after one dead socket, the retry gets a new one', async () => {
  const call = await forgetfulServer(true);
  expect([await call(), await call()]).toEqual(['ECONNRESET', 200]);
});

test('after a long freeze, even the first attempt gets a new socket', async () => {
  const call = await forgetfulServer(true);
  jest.spyOn(Date, 'now').mockReturnValue(Date.now() + 60_000);
  expect(await call()).toBe(200);
});

test('a call that may not be repeated always gets a new socket', async () => {
  expect(await (await forgetfulServer(false))()).toBe(200);
});
