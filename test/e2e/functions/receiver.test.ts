import { from, onTable } from '../../support/aws-proxy';
import { Dev } from '../../support/dev';
import {
  CALLBACK,
  challenge,
  DEMO,
  DEMO_KEY,
  event,
  GUIDE_BODY,
  MEMBERSHIP,
  signed,
  unique,
  withRaw,
} from '../../support/platform';
import { fixture, range, until } from '../../support/processes';

let dev;
beforeAll(async () => {
  dev = await Dev.start({ handlers: fixture('handlers.ts') });
});

const now = () => Math.floor(Date.now() / 1000);
const writes = () => dev.aws.calls.filter((call) => from('receiver', call) && /Put|Send/.test(call.action));
const answer = async (request) => {
  const { status, text } = await dev.post(request);
  return [status, text && JSON.parse(text).error];
};
const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);

describe('the challenge', () => {
  test('is echoed alone on a cold start, with no AWS call, while every service is down', async () => {
    const reply = await dev.aws.during(
      () => 'down',
      () => dev.post(challenge('"<é>\\')),
    );
    expect(reply).toMatchObject({ status: 200, headers: { 'content-type': 'application/json' } });
    expect(JSON.parse(reply.text)).toEqual({ challenge: '"<é>\\' });
    expect(dev.aws.calls.filter((call) => from('receiver', call))).toEqual([]);
  });

  test.each([
    ['is no string', challenge(7)],
    ['would make an answer over 64 KiB', challenge('x'.repeat(65_521))],
    ['is not JSON', { ...challenge(''), body: '{' }],
    ['is null', { ...challenge(''), body: 'null' }],
    ['has another type', { ...challenge(''), body: '{"type":"other","challenge":"c"}' }],
  ])('is 400 if it %s', async (_, request) => {
    expect(await answer(request)).toEqual([400, 'invalid_challenge']);
  });
});

describe('a request without a valid signature is 401 and writes nothing', () => {
  const headers = ['Delivery-ID', 'Event-ID', 'Event-Type', 'Request-Timestamp', 'Request-Nonce', 'Signature'];
  test.each([
    ...headers.map((name) => [
      `no X-GV-${name}`,
      { secret: 'other', headers: { [`X-GV-${name}`]: undefined } },
      'invalid_header',
    ]),
    ['a timestamp with a fraction', { timestamp: `${now()}.5` }, 'invalid_header'],
    ['an old timestamp', { timestamp: now() - 310 }, 'stale_timestamp'],
    ['a timestamp from the future', { timestamp: now() + 3600 }, 'stale_timestamp'],
    ['another secret', { secret: 'other' }, 'invalid_signature'],
    ['a short signature', { headers: { 'X-GV-Signature': 'sha256=ab' } }, 'invalid_signature'],
  ])('%s', async (_, options, code) => {
    const before = writes().length;
    expect(await answer(signed(event(), options))).toEqual([401, code]);
    expect(writes()).toHaveLength(before);
  });
});

describe('a signed request is refused, and recorded as dropped without its content, for', () => {
  test.each([
    ['a body over 256 KiB', { plaintext: 'é'.repeat(131_073) }, 413, 'body_too_large'],
    ['no delivery id', { headers: { 'X-GV-Delivery-ID': undefined } }, 401, 'invalid_header'],
    ['a header sent twice', { headers: { 'X-GV-Delivery-ID': ['a', 'a'] } }, 401, 'invalid_header'],
    ['a header of 257 characters', { headers: { 'X-GV-Delivery-ID': 'd'.repeat(257) } }, 401, 'invalid_header'],
    ['a header that is not ASCII', { headers: { 'X-GV-Delivery-ID': 'é' } }, 401, 'invalid_header'],
    ['a body that is not JSON', { plaintext: '{"a":' }, 422, 'invalid_json'],
    ['a body that is not an object', { plaintext: '[]' }, 422, 'invalid_json'],
    [
      'bytes that are not UTF-8',
      { plaintext: Buffer.from('{"a":"\xff"}', 'latin1'), headers: { 'Content-Type': 'x/y' } },
      422,
      'invalid_json',
    ],
    ['nesting 65 deep', { plaintext: withRaw({}, nested(64)) }, 422, 'too_deep'],
    ['nesting 100,000 deep', { plaintext: withRaw({}, nested(100_000)) }, 422, 'too_deep'],
    ['an encrypted body', { key: DEMO_KEY }, 422, 'wrong_encryption_mode'],
    ['another token', { token: 'other' }, 401, 'invalid_token'],
    ['no token', { token: undefined }, 401, 'invalid_token'],
    ['a token that is no string', { token: [DEMO.token] }, 401, 'invalid_token'],
    ['a callback, without the callbacks prop', { headers: { 'X-GV-Event-Type': CALLBACK } }, 422, 'unknown_event_type'],
  ])('%s', async (_, options, status, code) => {
    const before = writes().length;
    const sample = event();
    expect(await answer(signed(sample, options))).toEqual([status, code]);
    const kept = writes()
      .slice(before)
      .filter((call) => !onTable('nonces', call));
    expect(kept.map((call) => onTable('quarantine', call))).toEqual([true]);
    const { Item } = kept[0].input;
    expect(Item).toMatchObject({
      eventId: { S: sample.event_id },
      state: { S: 'dropped' },
      reason: { S: expect.stringContaining(code) },
    });
    expect(Object.keys(Item)).not.toContain('event');
    expect(JSON.stringify(Item)).not.toMatch(/demo-|sha256=/);
  });
});

describe('an authentic event is 422, and quarantined with the field at fault, for', () => {
  test.each(
    [
      ['event_type', event({ event_type: 'other.thing.v1' }), 'unknown_event_type'],
      ['schema_version', event({ schema_version: '2' }), 'invalid_event'],
      ['resource_version', event({ version: 2.5 }), 'invalid_event'],
      ['resource_id', event({ id: 's'.repeat(257) }), 'invalid_event'],
      ['data.status', event({ data: { status: null } }), 'invalid_event'],
      ['data.subject_id', event({ event_type: MEMBERSHIP }), 'invalid_event'],
      ['event_id', event(), 'header_mismatch', { 'X-GV-Event-ID': 'evt_other' }],
      ['event_type', event(), 'header_mismatch', { 'X-GV-Event-Type': 'oem.subscription.other.v1' }],
      ['resource_id', event({ resource_id: 'sub_other' }), 'resource_mismatch'],
      ['resource_version', event({ resource_version: 3 }), 'resource_mismatch'],
      ['data.open_platform_application_id', event({ data: { open_platform_application_id: 'x' } }), 'out_of_scope'],
      ['data.environment', event({ data: { environment: 'production' } }), 'out_of_scope'],
      [
        'data.product_code',
        event({ data: { product_code: 'webhook_test_product' } }),
        'out_of_scope',
        { 'X-GV-Test-Delivery': 'true' },
      ],
      ['data.organization_id', event({ data: { organization_id: 'x' } }), 'out_of_scope'],
      [
        'tenant_id',
        { ...event({ event_type: MEMBERSHIP, tenant_id: 'x' }), data: { subject_id: 'm' } },
        'out_of_scope',
      ],
    ].map(([field, sample, code, headers]) => ({ field, sample, code, headers })),
  )('$field: $code', async ({ field, sample, code, headers }) => {
    expect(await answer(signed(sample, { headers }))).toEqual([422, code]);
    const kept = await dev.json('events', 'show', sample.event_id);
    expect(kept).toMatchObject({ state: 'quarantined', reason: expect.stringContaining(`${code}: ${field} `) });
    expect(kept.event).toEqual(sample);
  });
});

test("the guide's own bytes are acknowledged with an empty 204, stored without the token, and processed", async () => {
  const { verification_token, ...sample } = JSON.parse(GUIDE_BODY.toString());
  expect(await answer(signed(sample, { plaintext: GUIDE_BODY }))).toEqual([204, '']);
  await dev.reached('processed', sample);
  const shown = await dev.json('events', 'show', sample.event_id);
  expect(shown).toMatchObject({
    state: 'processed',
    deliveryId: 'delivery_evt_demo_activated',
    correlationId: 'req_demo_activation',
  });
  expect(shown.event).toEqual(sample);
  expect(await dev.json('subscriptions', 'show', 'sub_demo_cancel')).toMatchObject({
    version: 2,
    subscription: sample.data,
  });
});

test('an event of exactly 256 KiB, 64 deep, is processed', async () => {
  const sample = event();
  const padding = 256 * 1024 - Buffer.byteLength(withRaw({ ...sample, pad: '' }, nested(63)));
  expect(await dev.send(sample, { plaintext: withRaw({ ...sample, pad: 'x'.repeat(padding) }, nested(63)) })).toBe(204);
  await dev.reached('processed', sample);
});

test('a nonce works once, and a forgery does not use it up', async () => {
  const nonce = unique('nonce');
  expect(await dev.send(event(), { nonce, secret: 'other' })).toBe(401);
  expect(await dev.send(event(), { nonce })).toBe(204);
  expect(await answer(signed(event(), { nonce }))).toEqual([401, 'replayed_nonce']);
});

test('a nonce whose row has expired, but is not yet deleted, is free again', async () => {
  const TableName = dev.tableName('nonces');
  const Item = { id: { S: 'nonce#expired' }, expiresAt: { N: String(now() - 1) }, revision: { S: 'old' } };
  await dev.engine('DynamoDB_20120810.PutItem', { TableName, Item });
  expect(await dev.send(event(), { nonce: 'expired' })).toBe(204);
  expect(await dev.send(event(), { nonce: 'expired' })).toBe(401);
});

test('a known id is a duplicate whatever its key order and spacing, and a conflict with other content', async () => {
  const sample = event();
  await dev.deliver(sample);
  const reordered = Object.fromEntries(Object.entries({ ...sample, verification_token: DEMO.token }).reverse());
  expect(await dev.send(sample, { plaintext: JSON.stringify(reordered, undefined, 4) })).toBe(204);
  const other = { ...sample, data: { ...sample.data, plan_code: 'other' } };
  expect(await answer(signed(other))).toEqual([422, 'conflicting_event']);
  expect(await dev.json('events', 'show', sample.event_id)).toMatchObject({
    event: sample,
    alsoQuarantined: [{ event: other }],
  });
});

test('a test event, for any organization, is kept for 30 days where no handler sees it', async () => {
  const sample = event({
    event_id: unique('evt_webhook_test'),
    data: { product_code: 'webhook_test_product', organization_id: 'x' },
  });
  const before = writes().length;
  await dev.deliver(sample, sample);
  const kept = writes()
    .slice(before)
    .filter((call) => !onTable('nonces', call));
  const isItsEntry = ({ input }) => input.Item.position?.S.startsWith('quarantine#');
  expect(kept.every((call) => onTable('quarantine', call) || isItsEntry(call))).toBe(true);
  const row = kept.find((call) => onTable('quarantine', call));
  expect(Number(row.input.Item.expiresAt.N) - now()).toBeCloseTo(30 * 86_400, -3);
  expect(await dev.json('events', 'list', '--state', 'test')).toMatchObject([{ eventId: sample.event_id }]);
  const expiring = (await dev.rows('quarantine')).filter((row) => row.expiresAt && row.state.S !== 'dropped');
  expect(expiring.map((row) => row.eventId.S)).toEqual([sample.event_id]);
});

test('the same bytes are taken as a string and as base64, and refused without their last line feed', async () => {
  const sample = event();
  const plaintext = `${JSON.stringify({ ...sample, verification_token: DEMO.token })}\n`;
  expect(await dev.send(sample, { plaintext })).toBe(204);
  expect(await dev.send(sample, { plaintext, headers: { 'Content-Type': 'application/octet-stream' } })).toBe(204);
  const { headers, body } = signed(sample, { plaintext });
  expect(await answer({ headers, body: body.subarray(0, -1) })).toEqual([401, 'invalid_signature']);
});

test('emoji and Chinese text reach the handler unchanged, under headers in upper case', async () => {
  const sample = event({ id: '订阅 🚀', data: { plan_code: '基础版 🚀' } });
  const { headers, body } = signed(sample);
  const upper = Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toUpperCase(), value]));
  expect(await answer({ headers: upper, body })).toEqual([204, '']);
  await dev.reached('processed', sample);
  expect(dev.handled('订阅 🚀')).toMatchObject([{ value: sample.data }]);
});

test('many attempts at one event at once are all acknowledged, and the handler runs once', async () => {
  const sample = event();
  const next = event({ id: sample.resource_id, version: 3 });
  expect(await Promise.all(range(0, 24).map(() => dev.send(sample)))).toEqual(Array(24).fill(204));
  await dev.deliver(next);
  await dev.reached('processed', next);
  expect(dev.versionsChanged(sample.resource_id)).toEqual([2, 3]);
  const lines = () => dev.logs.filter(({ eventId, message }) => eventId === sample.event_id && message === 'delivery');
  await until(() => lines().length >= 24);
  expect(lines()).toHaveLength(24);
});

describe('when a store fails', () => {
  const failing = (table, how) => (call) => from('receiver', call) && onTable(table, call) && how;

  test.each([
    ['nonces', 'down', {}],
    ['nonces', 'slow', {}],
    ['inbox', 'down', {}],
    ['inbox', 'slow', {}],
    ['quarantine', 'down', { data: { product_code: 'other' } }],
    ['quarantine', 'down', { event_id: 'evt_webhook_test_down' }],
  ])('%s being %s is 503', async (table, how, fields) => {
    const reply = await dev.aws.during(failing(table, how), () => answer(signed(event(fields))));
    expect(reply).toEqual([503, 'store_unavailable']);
  });

  test('the queue being down is still 204, and the sweeper gets the event processed', async () => {
    const sample = event();
    await dev.aws.during(
      (call) => call.action === 'sqs:SendMessage' && 'down',
      () => dev.deliver(sample),
    );
    expect(await dev.reached('accepted', sample)).toMatchObject({
      ringError: expect.stringContaining('sqs:SendMessage'),
    });
    await dev.hasten(sample, 10_000);
    await dev.reached('processed', sample);
  });

  test.each(['nonces', 'inbox'])(
    'the %s write lands, its reply is lost, and the SDK retries: 204, and the event is processed',
    async (table) => {
      const sample = event();
      let attempts = 0;
      const loseFirst = (call) =>
        call.action === 'dynamodb:PutItem' && failing(table, true)(call) && ++attempts === 1 && 'lost reply';
      await dev.aws.during(loseFirst, () => dev.deliver(sample));
      expect(attempts).toBe(2);
      await dev.reached('processed', sample);
      expect(dev.versionsChanged(sample.resource_id)).toEqual([2]);
    },
  );
});
