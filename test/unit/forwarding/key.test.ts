import { newStoredKey, printedKey } from '../../../core/forwarding/signature';
import { carryOutRotation } from '../../../core/operations/rotate-forwarding';
import { reply, verifies } from '../../support/backend';
import { MINUTE, v } from '../../support/memory-stack';
import { forwarding } from './forwarding-stack';

const accepting = (key) => (request, response) =>
  reply(verifies(printedKey(key), request) ? 204 : 401)(request, response);

test('the key is read once for many events, and again after five minutes', async () => {
  const { stack, secret } = await forwarding();
  await stack.deliver(v(2), v(3), v(4));
  expect(secret.reads).toBe(1);
  stack.time += 5 * MINUTE;
  await stack.deliver(v(5));
  expect(secret.reads).toBe(2);
});

test.each([
  ['cannot be read', { error: new Error('denied') }, 'denied'],
  ['has no value', { value: undefined }, 'gvhook forwarding rotate'],
])('a key that %s fails the invocation, and does not count against the event', async (_, trouble, message) => {
  const onChange = jest.fn();
  const { stack, backend, secret } = await forwarding({ handlers: { onChange } });
  Object.assign(secret, trouble);
  await expect(stack.deliver(v(2))).rejects.toThrow(message);
  expect([stack.row('v2').retry, stack.head()?.lease, onChange.mock.calls]).toEqual([undefined, undefined, []]);
  Object.assign(secret, { error: undefined, value: newStoredKey() });
  await stack.pass(MINUTE);
  expect([stack.row('v2').state, backend.bodies().map(({ context }) => context.attempt)]).toEqual(['processed', [1]]);
});

test('after a rotation the old key signs nothing, and what the backend refuses meanwhile is retried', async () => {
  const { stack, backend, secret } = await forwarding();
  backend.answer = accepting(secret.value);
  await stack.deliver(v(2));
  await carryOutRotation(stack.operator, async (key) => {
    secret.value = key;
  });
  await stack.deliver(v(3), v(4));
  expect(stack.states()).toEqual({ v2: 'processed', v3: 'pending', v4: 'held' });
  backend.answer = accepting(secret.value);
  await stack.pass(MINUTE);
  expect(stack.states()).toEqual({ v2: 'processed', v3: 'processed', v4: 'processed' });
});

test('an old value that Secrets Manager gives just after a rotation is not kept', async () => {
  const { stack, backend, secret } = await forwarding();
  await stack.operator.control.set('forwardingRotatedAt', stack.time);
  await stack.deliver(v(2));
  secret.value = newStoredKey();
  await stack.deliver(v(3));
  expect(verifies(printedKey(secret.value), backend.requests[1])).toBe(true);
});

test('a key that was changed by hand is read after the first refusal', async () => {
  const { stack, backend, secret } = await forwarding();
  await stack.deliver(v(2));
  secret.value = newStoredKey();
  backend.answer = accepting(secret.value);
  await stack.deliver(v(3));
  await stack.pass(MINUTE);
  expect([stack.row('v3').state, backend.requests.length]).toEqual(['processed', 3]);
});
