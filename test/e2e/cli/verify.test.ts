import { Dev } from '../../support/dev';
import { DEMO, DEMO_KEY, GUIDE_BODY, signed } from '../../support/platform';
import { gvhook, saved } from '../../support/processes';

const SAMPLE = JSON.parse(GUIDE_BODY.toString());

function request(options = {}, change = (body) => body) {
  const { headers, body } = signed(SAMPLE, { plaintext: GUIDE_BODY, ...options });
  const fields = Object.entries({ ...headers, 'Content-Length': body.length }).map(
    ([name, value]) => `${name}: ${value}\n`,
  );
  return `POST /webhooks/goodvision HTTP/1.1\n${fields.join('')}\n${change(body.toString())}`;
}

async function verify(content, args = [], env = {}) {
  const { code, stdout } = await gvhook(['verify', saved('request.http', content), '--json', ...args], { env });
  return { exit: code, ...JSON.parse(stdout) };
}

test.each([
  ['as it was sent', request()],
  ['with a byte-order mark and blank lines around it', `\ufeff\r\n\r\n${request()}\n\n`],
  ['with CRLF in its headers', request().replace(/^.*?\n\n/s, (head) => head.replaceAll('\n', '\r\n'))],
  ['without its request line', request().replace(/.*\n/, '')],
])('a request passes %s', async (_, content) => {
  expect(await verify(content)).toMatchObject({ exit: 0, ok: true });
});

test.each(
  [
    ['line ends were converted', 3, request().replaceAll('\n', '\r\n')],
    ['last line feed was lost', 3, request({}, (body) => body.trimEnd())],
    ['reformatted', 3, request({}, (body) => JSON.stringify(JSON.parse(body)))],
    ['space or line end in the secret', 3, request({ secret: `${DEMO.secret} ` })],
    ['HMAC Secret is not the one', 3, request({ secret: 'other', timestamp: 1 })],
    ['The clock: it was signed', 2, request({ timestamp: 1_791_244_800 })],
    ['looks like milliseconds', 2, request({ timestamp: Date.now() })],
    ['Wrong mode: the body is encrypted', 5, request({ key: DEMO_KEY })],
    ['Wrong mode: the body is plaintext', 5, request(), '--encrypted'],
    ['Encrypt Key is not the one', 5, request({ key: 'other' }), '--encrypted'],
    ['Verification Token is not the one', 6, request({ plaintext: undefined, token: 'other' })],
  ].map(([cause, step, content, ...args]) => ({ cause, step, content, args })),
)('names step $step, and says: $cause', async ({ cause, step, content, args }) => {
  expect(await verify(content, args)).toMatchObject({
    exit: 1,
    ok: false,
    step,
    cause: expect.stringContaining(cause),
  });
});

test("the guide's request passes at the time it was signed", async () => {
  const content = request({ timestamp: 1_791_244_800, nonce: 'nonce_demo_activation_001' });
  expect(content).toContain('675ba54e260ff141');
  expect((await verify(content, ['--at', '2026-10-06T00:00Z'])).exit).toBe(0);
});

test('a space in the secret that it is given is ignored, and pointed out', async () => {
  const { exit, notes } = await verify(request({ secret: 'mine' }), [], { GOODVISION_SIGNING_SECRET: 'mine ' });
  expect([exit, notes]).toEqual([
    0,
    expect.arrayContaining([expect.stringContaining('space or line end in the signing-secret')]),
  ]);
});

test.each([[[]], [['--encrypted']], [['--challenge']]])('what send --print %s writes passes', async (flags) => {
  const { stdout } = await gvhook(['send', '--print', ...flags]);
  expect(
    (
      await verify(
        stdout,
        flags.filter((flag) => flag === '--encrypted'),
      )
    ).exit,
  ).toBe(0);
});

test('with a running receiver, it also checks the scope', async () => {
  const dev = await Dev.start({ productCodes: ['other'] });
  expect(await verify(request(), ['--local', dev.data])).toMatchObject({
    exit: 1,
    step: 7,
    code: 'out_of_scope',
    problem: 'data.product_code does not match the productCodes prop',
  });
});

test('a body without its headers is not a request', async () => {
  expect((await gvhook(['verify', saved('body.json', GUIDE_BODY)])).stderr).toContain('not a saved HTTP request');
});
