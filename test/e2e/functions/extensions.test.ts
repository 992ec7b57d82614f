// Issued schemas, callbacks, the event bus, a second application and the REST API.
import { from } from '../../support/aws-proxy';
import { closeAll, Dev } from '../../support/dev';
import { untilRow } from '../../support/inbox';
import { CALLBACK, challenge, event, GUIDE_BODY, post, signed, unique } from '../../support/platform';
import { fixture, saved, until } from '../../support/processes';

const files = { handlers: fixture('handlers.ts'), schemas: fixture('schemas'), callbacks: fixture('callbacks.ts') };
const invoice = (data) => ({ ...event({ event_type: 'oem.invoice.paid.v2', schema_version: '2' }), data });

describe('on an HTTP API', () => {
  let dev;
  afterAll(closeAll);
  const PROPS = { ...files, eventBus: true, second: true };
  beforeAll(async () => {
    dev = await Dev.start(PROPS);
  });
  const first = ['--receiver', 'Webhooks'];

  test("under a closed issued schema, the guide's example passes", async () => {
    expect(await dev.send(JSON.parse(GUIDE_BODY.toString()), { plaintext: GUIDE_BODY })).toBe(204);
  });

  test.each([
    ['data.seats is not in the issued schema', event({ data: { seats: 3 } })],
    ['data.created_at must match format "date-time"', event({ data: { created_at: 'yesterday' } })],
    ['data.total.currency is not in the issued schema', invoice({ total: { cents: 5, currency: 'x' } })],
    ['data.total is missing', invoice({})],
  ])('an event is 422 and quarantined because %s', async (reason, sample) => {
    expect(await dev.send(sample)).toBe(422);
    expect(await dev.json('events', 'show', sample.event_id, ...first)).toMatchObject({
      state: 'quarantined',
      reason: `invalid_event: ${reason}`,
    });
  });

  test('the log names no field below the second level, where a key may be customer data', async () => {
    const sample = invoice({ total: { cents: 5, 'ann@example.com': 1 } });
    expect(await dev.send(sample)).toBe(422);
    expect((await dev.reached('refused', sample)).reason).toBe('data.total.… is not in the issued schema');
  });

  test('an amount in whole cents is 204 under multipleOf 0.01, and any other is 422', async () => {
    const statuses = [19.99, 4.35, 19.995].map((tax) => dev.send(invoice({ total: { cents: 5 }, tax })));
    expect(await Promise.all(statuses)).toEqual([204, 204, 422]);
  });

  test('an issued schema adds a type, and the built-in ones cover the rest', async () => {
    const paid = invoice({ total: { cents: 5 } });
    await dev.deliver(paid, event({ version: 1, data: { seats: 3 } }));
    await dev.reached('processed', paid);
    expect(dev.handled(paid.resource_id)).toMatchObject([{ handler: 'on', value: paid }]);
  });

  describe('a callback', () => {
    const request = (action) => signed({ event_id: unique('evt'), event_type: CALLBACK, action });

    test('answers with its result, and is neither stored nor queued', async () => {
      const start = dev.aws.calls.length;
      expect(await dev.post(request('greet'))).toMatchObject({ status: 200, text: '{"done":"greet"}' });
      expect(Object.keys(dev.handled('greet')[0].value)).toEqual(['event_id', 'event_type', 'action']);
      const writes = dev.aws.calls
        .slice(start)
        .filter((call) => from('receiver', call) && /Put|Send/.test(call.action));
      expect(writes.map(({ input }) => input.TableName)).toEqual([expect.stringContaining('Nonces')]);
    });

    test.each([
      ['hang', 504],
      ['throw', 502],
      ['kill', 502],
      ['misshape', 502],
    ])('that does %s is %i, and is invoked once', async (action, status) => {
      dev.misbehave({ [action]: action });
      expect((await dev.post(request(action))).status).toBe(status);
      expect(dev.handled(action)).toHaveLength(1);
      if (action === 'hang')
        await until(() =>
          dev.logs.some(({ reason }) => reason?.includes('unknown outcome (lambda:InvokeFunction failed: Timeout')),
        );
    });

    test('is not invoked again when the reply is lost', async () => {
      const reply = await dev.aws.during(
        (call) => call.action === 'lambda:InvokeFunction' && 'lost reply',
        () => dev.post(request('once')),
      );
      expect([reply.status, dev.handled('once').length]).toEqual([502, 1]);
    });

    test('that does not fit its schema is 422, and runs nothing', async () => {
      expect((await dev.post(request(7))).status).toBe(422);
      expect(dev.handled(7)).toEqual([]);
    });

    test('can be sent with gvhook send', async () => {
      const sent = await dev.json('send', saved('request.json', '{"action":"cli"}'), '--callback', ...first);
      expect(sent).toMatchObject([{ status: 200, answer: '{"done":"cli"}' }]);
    });
  });

  test('a bus that does not exist is not published to, and one that may not be described is', async () => {
    const sample = event();
    const published = () => dev.aws.calls.some(({ input }) => input.Entries?.[0].Detail?.includes(sample.event_id));
    const describing =
      (__type) =>
      ({ action }) =>
        action === 'events:DescribeEventBus' && { status: 400, body: { __type } };
    await dev.aws.during(describing('ResourceNotFoundException'), async () => {
      // New instances, which have not seen the bus.
      await dev.redeploy(PROPS);
      await dev.deliver(sample);
      await dev.reached('processed', sample);
      await dev.hasten(sample, 5000);
    });
    expect(dev.logs.find(({ eventId, PublishErrors }) => eventId === sample.event_id && PublishErrors)).toMatchObject({
      error: 'events:DescribeEventBus failed: ResourceNotFoundException',
    });
    expect(published()).toBe(false);
    await dev.aws.during(describing('AccessDeniedException'), () => until(published));
  });

  test('an event that the bus refuses inside a 200 is published again, without its handler and holding up nothing', async () => {
    const id = unique('sub');
    const [refused, next] = [event({ id }), event({ id, version: 3 })];
    const published = () => dev.aws.calls.filter(({ input }) => input.Entries?.[0].Detail?.includes(refused.event_id));
    const partial = { status: 200, body: { FailedEntryCount: 1, Entries: [{ ErrorCode: 'InternalFailure' }] } };
    await dev.aws.during(
      ({ action }) => action === 'events:PutEvents' && partial,
      async () => {
        await dev.deliver(refused, next);
        await dev.reached('processed', next);
        await dev.hasten(refused, 5000);
      },
    );
    await untilRow(dev, refused, (row) => !row.unpublished);
    expect((await dev.json('events', 'show', refused.event_id, ...first)).reason).toBeFalsy();
    expect(published().length).toBeGreaterThan(1);
    const [{ Detail, ...entry }] = published().at(-1).input.Entries;
    expect([entry, JSON.parse(Detail)]).toMatchObject([
      { Source: 'goodvision-webhooks', DetailType: refused.event_type },
      refused,
    ]);
    expect(dev.versionsChanged(id)).toEqual([2, 3]);
  });

  test('a delivery signed for one application is 401 at the other', async () => {
    await dev.cli(['secrets', 'set', 'signing-secret', '--receiver', 'Second'], { input: 'second-secret' });
    await dev.cli(['secrets', 'retire', '--receiver', 'Second']);
    const theirs = event({ data: { open_platform_application_id: 'app_second' } });
    const status = async (url, sample, options) => (await post(url, signed(sample, options))).status;
    expect(await status(dev.urls.Second, theirs, { secret: 'second-secret' })).toBe(204);
    expect(await status(dev.urls.Webhooks, theirs, { secret: 'second-secret' })).toBe(401);
    expect(await status(dev.urls.Second, event())).toBe(401);
    expect(await dev.json('events', 'list', '--receiver', 'Second')).toMatchObject([{ eventId: theirs.event_id }]);
    expect((await dev.cli(['events', 'list'])).stderr).toBe(
      'gvhook: Say which receiver with --receiver: Webhooks or Second.\n',
    );
  });
});

describe('on a REST API', () => {
  let dev;
  afterAll(closeAll);
  beforeAll(async () => {
    dev = await Dev.start({ webAcl: 'arn:aws:wafv2:us-east-1:111111111111:regional/webacl/test/1' }, { direct: true });
  });

  test('a 9 KB event is taken, with its header names in any case', async () => {
    const { headers, body } = signed(event({ data: { reason_code: '基'.repeat(3000) } }));
    const lower = Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
    expect((await dev.post({ headers: lower, body })).status).toBe(204);
    expect(await dev.send(event())).toBe(204);
    expect((await dev.post(challenge('c'))).status).toBe(200);
  });

  test('a header sent twice is 401', async () => {
    expect(await dev.send(event(), { headers: { 'X-GV-Delivery-ID': ['a', 'b'] } })).toBe(401);
  });
});
