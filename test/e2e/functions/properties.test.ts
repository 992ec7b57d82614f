import fc from 'fast-check';
import { Dev } from '../../support/dev';
import { DEMO, event, GUIDE_BODY, withRaw } from '../../support/platform';
import { until } from '../../support/processes';

let dev;
beforeAll(async () => {
  dev = await Dev.start({}, { direct: true });
});

const digits = fc.stringMatching(/^[1-9]\d{0,30}$/);
const number = fc.oneof(
  fc.constantFrom('-0', '1.0', '1e400', '9007199254740993', '0.1000000000000000055'),
  fc
    .tuple(fc.constantFrom('', '-'), digits, fc.constantFrom('', '.50', 'E+7', '.1e-400'))
    .map((parts) => parts.join('')),
);
const text = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.constantFrom('\ud800', '\\"1.0', '\0', '__proto__', 'constructor', 'toJSON', 'verification_token'),
);
// Compact JSON text, so that "intact" can be plain equality. No key is an array index, which JavaScript would move.
const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(number, text.map(JSON.stringify), fc.constantFrom('null', 'true', 'false')),
    fc.array(tie('json'), { maxLength: 4 }).map((items) => `[${items}]`),
    fc
      .uniqueArray(
        fc.tuple(
          text.filter((key) => !/^\d+$/.test(key)),
          tie('json'),
        ),
        { maxLength: 4, selector: ([key]) => key },
      )
      .map((members) => `{${members.map(([key, value]) => `${JSON.stringify(key)}:${value}`)}}`),
  ),
}));

test('whatever JSON an event carries in an unknown field comes out of the inbox intact', async () => {
  const expected = new Map();
  for (const raw of fc.sample(json, { seed: 2, numRuns: 200 })) {
    const sample = event();
    expect(await dev.send(sample, { plaintext: withRaw(sample, raw) })).toBe(204);
    expected.set(sample.event_id, `${JSON.stringify(sample).slice(0, -1)},"extra":${raw}}`);
  }
  const stored = (await dev.rows('inbox')).filter((row) => expected.has(row.eventId.S));
  expect(new Map(stored.map((row) => [row.eventId.S, row.event.S]))).toEqual(expected);
});

test('numbers keep their digits in show --json, for the event and for the subscription', async () => {
  const sample = event({ data: { seats: 'RAW' } });
  const plaintext = JSON.stringify({ ...sample, verification_token: DEMO.token }).replace(
    '"RAW"',
    '12345678901234567890.10',
  );
  expect(await dev.send(sample, { plaintext })).toBe(204);
  await dev.reached('processed', sample);
  for (const command of [
    ['events', 'show', sample.event_id],
    ['subscriptions', 'show', sample.resource_id],
  ]) {
    expect((await dev.cli([...command, '--json'])).stdout).toContain('"seats": 12345678901234567890.10');
  }
});

test('no bytes, signed or not, make the receiver throw', async () => {
  const sample = event();
  const paths = [...Object.keys(sample), ...Object.keys(sample.data).map((key) => `data.${key}`)];
  const mistyped = fc.tuple(fc.constantFrom(...paths), json).map(([path, raw]) => {
    const [key, inner] = path.split('.');
    const changed = {
      ...sample,
      verification_token: DEMO.token,
      [key]: inner ? { ...sample.data, [inner]: 'RAW' } : 'RAW',
    };
    return JSON.stringify(changed).replace('"RAW"', () => raw);
  });
  const flipped = fc
    .tuple(fc.nat(GUIDE_BODY.length - 1), fc.nat(255))
    .map(([at, byte]) => Buffer.from(GUIDE_BODY).fill(byte, at, at + 1));
  const bytes = fc.oneof(fc.uint8Array(), json, mistyped, mistyped, flipped);
  const headers = fc.constantFrom(
    {},
    {},
    { 'Content-Type': 'x/y' },
    { 'X-GV-Webhook-Verification': 'url_verification' },
  );
  const secret = fc.constantFrom(DEMO.secret, DEMO.secret, DEMO.secret, 'other');
  await fc.assert(
    fc.asyncProperty(fc.record({ plaintext: bytes, headers, secret }), async (options) => {
      expect([204, 400, 401, 422]).toContain(await dev.send(sample, options));
    }),
    { seed: 3, numRuns: 600 },
  );
  await until(async () => (await dev.json('events', 'list', '--state', 'pending,failed')).length === 0);
});
