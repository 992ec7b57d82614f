// What the processor makes of a backend's answer, or of none.
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { reply } from '../../support/backend';
import { MINUTE, v } from '../../support/memory-stack';
import { forwarding } from './forwarding-stack';

async function answeredWith(answer, options) {
  const { stack, backend } = await forwarding(options);
  backend.answer = answer;
  await stack.deliver(v(2));
  return { stack, backend, row: stack.row('v2') };
}

const drip = (start, drop) => (_request, response) => {
  response.socket.write(start);
  const timer = setInterval(() => response.socket?.write(drop), 10);
  response.on('close', () => clearInterval(timer));
};

test.each([200, 202, 204, 299])('%i commits', async (status) => {
  expect((await answeredWith(reply(status))).row.state).toBe('processed');
});

test.each([304, 400, 401, 409, 410, 429, 500, 503])('%i commits nothing, and is retried', async (status) => {
  const { stack, backend, row } = await answeredWith(reply(status));
  expect(row).toMatchObject({ state: 'pending', error: expect.stringContaining(`answered ${status}`) });
  expect(stack.head().version).toBeUndefined();
  backend.answer = reply(204);
  await stack.pass(MINUTE);
  expect(stack.row('v2').state).toBe('processed');
});

test.each([301, 302, 307, 308])('the redirect %i is not followed', async (status) => {
  const { backend, row } = await answeredWith(reply(status, '', { location: '/elsewhere' }));
  expect(backend.requests.map(({ path }) => path)).toEqual(['/events']);
  expect(row).toMatchObject({ state: 'pending', error: expect.stringContaining('a redirect, which is not followed') });
});

describe('a 2xx', () => {
  const HTML = { 'content-type': 'text/html; charset=utf-8' };
  const PAGE = `<!DOCTYPE html><html><head><style>${'a{}'.repeat(2000)}</style><title>Relaydesk</title></head><body><h1>Sign in</h1></body></html>`;
  const packed = (encoding, bytes) => (_request, response) =>
    response.writeHead(200, { ...HTML, 'content-encoding': encoding }).end(bytes);

  test.each([
    ['a whole page', reply(200, PAGE, HTML)],
    ['a page with no label', reply(202, PAGE)],
    [
      'a short page after a byte-order mark and a comment',
      reply(200, '\ufeff<!-- a > b -->\n<HTML lang="en">Relaydesk Sign in</HTML>', HTML),
    ],
    ['a page with no html tag', reply(200, `<title>Relaydesk</title><p>Sign in${'<br>'.repeat(200)}`, HTML)],
    ['a page of a megabyte', reply(200, `${PAGE}<script>${'x'.repeat(1_000_000)}`, HTML)],
    ['a page in gzip', packed('gzip', gzipSync(PAGE))],
    ['a page in Brotli', packed('br', brotliCompressSync(PAGE))],
  ])('with %s commits nothing, and the reason says so', async (_, answer) => {
    const { stack, backend, row } = await answeredWith(answer);
    expect(row.state).toBe('pending');
    expect(row.error).toMatch(/with an HTML page\. A catch-all .* forwardTo\.url.* It said: Relaydesk Sign in$/);
    expect([stack.head().version, stack.metric('HandlerErrors')]).toEqual([undefined, 1]);
    expect(JSON.stringify(stack.logs)).not.toContain('Sign in');
    backend.answer = reply(204);
    await stack.pass(MINUTE);
    expect(stack.row('v2').state).toBe('processed');
  });

  test.each([
    ['OK', reply(200, 'OK', HTML)],
    ['nothing', reply(200, '', HTML)],
    ['a short fragment', reply(200, '<p>OK</p>', HTML)],
    ['OK in gzip', packed('gzip', gzipSync('OK'))],
    ['JSON that quotes a page', reply(200, { echoed: PAGE }, HTML)],
  ])('with %s, labelled text/html, commits', async (_, answer) => {
    expect((await answeredWith(answer)).row.state).toBe('processed');
  });
});

test.each([
  [
    'a redirect',
    reply(308, '', { location: 'https://me:secret@example.com/events/?token=secret' }),
    'to https://example.com/events/. Put the final URL in forwardTo.url',
  ],
  ['an empty 401', reply(401), 'gvhook forwarding secret'],
  ['a 403 page', reply(403, '<html><style>p{}</style><p>CSRF token missing</p></html>'), 'It said: CSRF token missing'],
  ['a 404', reply(404), 'forwardTo.url names a route that takes a POST'],
  ['a 413', reply(413), 'a body of 1 MiB'],
  ['an empty 500', reply(500), 'Look in its log'],
  ['a closed connection', (_request, response) => response.socket.destroy(), 'closed the connection without an answer'],
  ['another protocol', (_request, response) => response.socket.end('220 mail ready\r\n'), 'is not HTTP'],
])('the reason for %s says what to look at', async (_, answer, reason) => {
  expect((await answeredWith(answer)).row.error).toContain(reason);
});

test('an event that is refused until retryFor fails, and counts for the alarms', async () => {
  const { stack, backend } = await answeredWith(reply(500), { settings: { retryFor: 3 * MINUTE } });
  await stack.pass(5 * MINUTE);
  expect([stack.row('v2').state, stack.metric('HandlerErrors')]).toEqual(['failed', backend.requests.length]);
});

test('the status and the start of the reply are stored, and never logged', async () => {
  const page = `customer@example.com\n    at customer@example.com (a.js:1:1)\n${'x'.repeat(1_000_000)}`;
  const { stack, row } = await answeredWith(reply(500, page));
  expect(row.error).toBe(`BackendError: The backend answered 500: ${page.slice(0, 500)}`);
  expect(stack.logs).toContainEqual(expect.objectContaining({ outcome: 'retrying', error: 'BackendError' }));
  expect(JSON.stringify(stack.logs)).not.toMatch(/customer@|answered 500/);
});

test('a backend that is down is named as the cause', async () => {
  const { stack, backend } = await forwarding();
  await backend.close();
  await stack.deliver(v(2));
  expect(stack.row('v2').error).toMatch(/could not be reached.*ECONNREFUSED/);
});

test('a URL that proves to be plain http outside a VPC gets nothing', async () => {
  const { stack, backend, forwardTo } = await forwarding();
  forwardTo.url = backend.url.replace('127.0.0.1', '[::ffff:127.0.0.1]');
  await stack.deliver(v(2));
  expect([backend.requests, stack.row('v2').error]).toEqual([[], expect.stringContaining('must be https')]);
});

describe('the time-out', () => {
  test.each([
    ['never answers', () => {}],
    ['drips its headers', drip('HTTP/1.1 200 OK\r\nx-slow: ', 'a')],
  ])('ends a request to a backend that %s', async (_, answer) => {
    const { row } = await answeredWith(answer, { timeout: 200 });
    expect(row).toMatchObject({ state: 'pending', error: expect.stringContaining('did not answer within 200 ms') });
  });

  test.each([
    [200, 'processed'],
    [500, 'pending'],
  ])('ends a %i whose body drips, and the status stands', async (status, state) => {
    const answer = drip(`HTTP/1.1 ${status} X\r\ncontent-length: 99999\r\n\r\n`, 'a');
    const { row } = await answeredWith(answer, { timeout: 1000 });
    expect([row.state, row.error?.includes('answered 500: aa') ?? true]).toEqual([state, true]);
  });

  test('leaves the invocation time to record the failure', async () => {
    const { stack, backend } = await forwarding();
    backend.answer = () => {};
    await stack.store(v(2));
    await stack.handle('v2', 400);
    expect(stack.row('v2').error).toContain('did not answer within 200 ms');
  });

  test('is not needed for a backend that switches protocols', async () => {
    const { row } = await answeredWith(reply(101, '', { connection: 'upgrade', upgrade: 'websocket' }));
    expect(row).toMatchObject({ state: 'pending', error: expect.stringContaining('answered 101') });
  });
});

describe('Retry-After', () => {
  async function waitAfter(header, failingFor = 0) {
    const { stack, backend } = await answeredWith(reply(503));
    stack.time = Math.ceil((stack.time + failingFor + 5000) / 1000) * 1000;
    backend.answer = reply(503, '', { 'retry-after': header(stack.time) });
    await stack.handle('v2');
    return { stack, backend, seconds: Math.floor((stack.row('v2').retry.nextAt - stack.time) / 1000) };
  }

  test.each([
    ['in seconds is honoured', () => '120', 120],
    ['as a date is honoured', (now) => new Date(now + 90_000).toUTCString(), 90],
    ['is at least 5 seconds', () => '0', 5],
    ['is at most 15 minutes', () => '9'.repeat(400), 900],
  ])('%s', async (_, header, seconds) => {
    expect((await waitAfter(header)).seconds).toBe(seconds);
  });

  test.each(['soon', '-1', '1.5', 'in 5', ''])('"%s" leaves the backoff as it is', async (header) => {
    expect((await waitAfter(() => header, 10 * MINUTE)).seconds).toBe(605);
  });

  test('holds although the event is delivered again meanwhile', async () => {
    const { stack, backend } = await waitAfter(() => '600');
    await stack.deliver(v(2), v(3));
    await stack.pass(9 * MINUTE);
    expect(backend.requests).toHaveLength(2);
    await stack.pass(2 * MINUTE);
    expect(backend.requests).toHaveLength(3);
  });
});
