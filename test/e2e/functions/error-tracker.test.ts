// Sentry's own SDK in `onError`, sending to a server on loopback.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { reply, TestBackend } from '../../support/backend';
import { Dev } from '../../support/dev';
import { CALLBACK, event, signed, unique } from '../../support/platform';
import { fixture, until } from '../../support/processes';

const captured = [];
const sentry = createServer(async (request, response) => {
  const body = await buffer(request).catch(() => '');
  const lines = String(request.headers['content-encoding'] && body ? gunzipSync(body) : body).split('\n');
  captured.push(...lines.flatMap((line) => (line.includes('"exception"') ? JSON.parse(line) : [])));
  response.end('{}');
});

/** The first that Sentry got for the event. Its `errors` start with the deepest cause. */
async function tracked({ event_id }) {
  const { tags, exception } = await until(() => captured.find((each) => each.tags?.eventId === event_id));
  return { tags, errors: exception.values };
}

let dev;
let backend;
beforeAll(async () => {
  backend = await TestBackend.start();
  await once(sentry.listen(0, '127.0.0.1'), 'listening');
  dev = await Dev.create();
  const environment = { TEST_FOLDER: dev.folder, SENTRY_DSN: `http://key@127.0.0.1:${sentry.address().port}/1` };
  const props = {
    handlers: fixture('sentry/handlers.ts'),
    callbacks: fixture('sentry/callbacks.ts'),
    schemas: fixture('schemas'),
    forwardTo: { url: backend.url },
    processorProps: { environment },
    callbackProps: { environment },
  };
  await dev.boot(props, { direct: true });
});
afterAll(() => sentry.close().closeAllConnections());

describe('the tracker gets', () => {
  async function failing(trouble, id = unique('sub')) {
    const sample = event({ id, correlation_id: 'req_1' });
    dev.misbehave({ [id]: trouble });
    await dev.deliver(sample);
    return sample;
  }

  test("what onChange throws, with the Console's ids and the user's file", async () => {
    const sample = await failing('throw');
    const { tags, errors } = await tracked(sample);
    const deliveryId = signed(sample).headers['X-GV-Delivery-ID'];
    expect(tags).toMatchObject({ source: 'onChange', deliveryId, correlationId: 'req_1', attempt: 1 });
    expect(errors).toMatchObject([{ type: 'RangeError', value: expect.stringContaining('no account') }]);
    expect(JSON.stringify(errors[0].stacktrace)).toContain('fixtures/script.ts');
  });

  test("the network's error behind a failed forwarding, whose request has the Console's ids", async () => {
    backend.answer = (_, response) => response.destroy();
    const sample = await failing();
    const { tags, errors } = await tracked(sample);
    backend.answer = reply(204);
    expect(tags.source).toBe('forwardTo');
    expect(dev.thrown.flatMap(({ frames }) => frames).join()).not.toContain('drainer');
    expect(errors).toMatchObject([{ value: 'socket hang up' }, { type: 'BackendError' }]);
    const { context } = backend.bodies().find((body) => body.context.eventId === sample.event_id);
    expect(context).toMatchObject({ deliveryId: tags.deliveryId, correlationId: 'req_1' });
  });

  test('a failure from an onError whose own stray errors end no process', async () => {
    await failing('throw', unique('sub_careless'));
    await until(() => dev.logs.filter(({ message }) => message === 'onError failed').length >= 2);
    expect(dev.logs.filter(({ message }) => message === 'processor crashed')).toEqual([]);
  });

  test('an error that a handler does not await, and the event is still not committed', async () => {
    const sample = await failing('stray');
    expect(await tracked(sample)).toMatchObject({ tags: { source: 'onChange' }, errors: [{ type: 'RangeError' }] });
    await until(() => dev.logs.some(({ text }) => text === 'The process exited during an invocation.'));
    expect(await dev.json('events', 'show', sample.event_id)).toMatchObject({ state: 'pending' });
  });
});

describe('a callback', () => {
  async function call(action, trouble, correlation_id = 'req_2') {
    dev.misbehave({ [action]: trouble });
    const request = { event_id: unique('evt'), event_type: CALLBACK, correlation_id, action };
    const { status } = await dev.post(signed(request));
    return { request, status };
  }

  test("gets the Console's ids", async () => {
    await call('warm');
    const { request, status } = await call('greet');
    const deliveryId = signed(request).headers['X-GV-Delivery-ID'];
    expect([status, dev.handled('greet')[0].context]).toEqual([
      200,
      { eventId: request.event_id, eventType: CALLBACK, deliveryId, correlationId: 'req_2' },
    ]);
  });

  test.each([
    ['throw', 502, 'RangeError', 'no account'],
    ['misshape', 502, 'CallbackResultError', "In the callback's result, done must be string."],
    ['bigint', 502, 'CallbackCrashError', 'Runtime.JSONStringifyError'],
    ['kill', 502, 'CallbackCrashError', 'Runtime.ExitError'],
    ['hang', 504, 'CallbackTimeoutError', 'in time'],
  ])('that does %s is %i, runs once, and is tracked as %s', async (action, expected, type, words) => {
    const { request, status } = await call(action, action);
    expect(await tracked(request)).toMatchObject({
      tags: { source: 'callback', correlationId: 'req_2' },
      errors: [{ type, value: expect.stringContaining(words) }],
    });
    expect([status, dev.handled(action).length]).toEqual([expected, 1]);
  });

  test('that throws is 502 although onError hangs', async () => {
    expect((await call('stuck', 'throw', 'req_stuck')).status).toBe(502);
    await until(() => dev.logs.some(({ message }) => message === 'onError timed out'));
  });
});
