import { createCallbacks, createProcessor } from 'goodvision-webhooks/runtime';
import { subscriptionEvent, testProcessor } from 'goodvision-webhooks/testing';
import { reply } from '../support/backend';
import { gate, MemoryStack, MINUTE, v } from '../support/memory-stack';
import { ACTIVATED, CALLBACK, CHANGED } from '../support/platform';
import { forwarding } from './forwarding/forwarding-stack';

let told;
const onError = (error, context) => void told.push({ error, ...context });
const throwing = (error) => () => {
  throw error;
};
beforeEach(() => {
  told = [];
});

describe('in testProcessor', () => {
  const sample = subscriptionEvent({ version: 2, event_type: ACTIVATED, correlation_id: 'req_1' });
  const ids = { eventId: sample.event_id, deliveryId: expect.stringMatching(/^delivery_/), correlationId: 'req_1' };

  test.each([
    ['onChange', new Error('no'), (fail) => ({ onChange: fail })],
    ['on', 'a string', (fail) => ({ on: { [ACTIVATED]: fail } })],
    ['onEvent', undefined, (fail) => ({ onEvent: async () => fail() })],
  ])('onError gets the very thing that %s throws, at each try', async (source, error, handlers) => {
    const processor = testProcessor(createProcessor({ ...handlers(throwing(error)), onError }));
    await expect(processor.deliver(sample)).rejects.toBe(error);
    await expect(processor.advance(5)).rejects.toBe(error);
    const { id: subscriptionId, organization_id: organizationId } = sample.data;
    const context = { source, ...ids, eventType: ACTIVATED, subscriptionId, organizationId };
    expect(told).toEqual([1, 2].map((attempt) => ({ error, ...context, attempt })));
    expect(told[0].error).toBe(error);
  });

  test.each([
    ['throws', throwing(new RangeError('down')), 'RangeError'],
    ['returns what is no summary', () => ({ id: 7 }), 'ReconcileAnswerError'],
  ])('onError hears of a reconcile that %s, with the held event', async (_, reconcile, name) => {
    const processor = testProcessor(createProcessor({ reconcile, onError }), { gapWindow: 10 });
    const held = subscriptionEvent({ version: 5, event_type: CHANGED });
    await processor.deliver(sample, held);
    await expect(processor.advance(11)).rejects.toMatchObject({ name });
    expect(told).toMatchObject([{ error: { name }, source: 'reconcile', eventId: held.event_id }]);
  });

  test("context has the Console's ids, and a resync has none", async () => {
    const onChange = jest.fn();
    const processor = testProcessor(createProcessor({ onChange, onError }));
    await processor.deliver(sample);
    await processor.resync(sample.data.id);
    const contexts = onChange.mock.calls.map(([, context]) => context);
    expect(contexts).toMatchObject([ids, { deliveryId: undefined, correlationId: undefined }]);
    expect(told).toEqual([]);
  });
});

describe('the stored failure and its retry are the same', () => {
  async function afterFailure(handlers) {
    const stack = new MemoryStack({}, { onChange: throwing(new Error('no')), ...handlers });
    await stack.store(v(2));
    await stack.handle('v2', 100);
    const { state, error, dueAt, retry } = await stack.processor.inbox.get('v2');
    return { stored: [state, error, dueAt, retry.tries, retry.deaths, stack.delayed], logs: stack.logs };
  }

  test.each([
    ['throws', throwing(new Error('private')), 'onError failed'],
    ['hangs', () => new Promise(() => {}), 'onError timed out'],
    ['changes the error', (error) => Object.assign(error, { message: 'other' }), 'event'],
  ])('if onError %s', async (_, own, message) => {
    const { stored, logs } = await afterFailure({ onError: own });
    expect(stored).toEqual((await afterFailure({})).stored);
    expect(logs.at(-1)).toMatchObject({ message, eventId: 'v2' });
    expect(JSON.stringify(logs)).not.toContain('private');
  });
});

test('onError hears of a failure that could not be stored', async () => {
  const stack = new MemoryStack({}, { onError });
  stack.inHandler = () => {
    stack.fail(() => true, Infinity);
    throw new Error('no');
  };
  await expect(stack.deliver(v(2))).rejects.toThrow('the store is down');
  expect(told).toMatchObject([{ error: { message: 'no' } }]);
});

test('onError hears once of a handler that ran out of time, when its lease has ended', async () => {
  const stack = new MemoryStack({}, { onError });
  const stuck = gate();
  stack.inHandler = stuck.wait;
  await stack.store(v(2), { rings: false });
  void stack.handle('v2');
  await stuck.reached;
  stack.inHandler = () => {};
  await stack.pass(3 * MINUTE);
  expect(told).toMatchObject([{ error: { name: 'ProcessDied' }, source: 'process', eventId: 'v2', attempt: 1 }]);
});

describe('with forwardTo, onError hears of', () => {
  test('a broken connection, with its cause', async () => {
    const { stack, backend } = await forwarding({ handlers: { onError } });
    backend.answer = (_, response) => response.destroy();
    await stack.deliver(v(2));
    expect(told).toMatchObject([{ source: 'forwardTo', eventId: 'v2', error: { cause: { code: 'ECONNRESET' } } }]);
  });

  test('a failure of reconcileUrl', async () => {
    const { stack, backend } = await forwarding({
      handlers: { onError },
      reconciles: true,
      settings: { gapWindow: MINUTE },
    });
    await stack.deliver(v(2), v(5));
    backend.answer = reply(500, 'down');
    await stack.pass(MINUTE + 1000);
    expect(told).toMatchObject([{ source: 'reconcileUrl', eventId: 'v5', error: { name: 'BackendError' } }]);
  });

  test('a key that cannot be read', async () => {
    const { stack, secret } = await forwarding({ handlers: { onError } });
    secret.error = new Error('denied');
    await expect(stack.deliver(v(2))).rejects.toBe(secret.error);
    expect(told).toMatchObject([{ source: 'forwardTo', eventId: 'v2', error: secret.error }]);
  });
});

describe('createCallbacks', () => {
  const invocation = { type: CALLBACK, request: {} };

  test('gives a late result all the same, and tells onError that it is late', async () => {
    const reported = gate();
    const handler = createCallbacks({
      [CALLBACK]: () => reported.wait().then(() => 'late'),
      onError: (...parameters) => reported.open(onError(...parameters)),
    });
    expect(await handler({ ...invocation, answerBy: Date.now() })).toBe('late');
    expect(told).toMatchObject([{ source: 'callback', error: { name: 'CallbackTimeoutError' } }]);
  });

  test('tells onError nothing of a result in time', async () => {
    expect(await createCallbacks({ [CALLBACK]: () => 'done', onError })(invocation)).toBe('done');
    expect(told).toEqual([]);
  });
});

test.each([
  [() => createProcessor({ onError: 'log' }), '"onError" must be a function'],
  [() => createCallbacks({ [CALLBACK]: () => {}, onError: 'log' }), 'onError must be a function'],
  [() => createCallbacks({ [CALLBACK]: () => {}, onerror: onError }), 'not "onerror"'],
])('a wrong onError is refused at load (%#)', (create, message) => expect(create).toThrow(message));
