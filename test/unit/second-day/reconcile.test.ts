import { setImmediate as nextTurn } from 'node:timers/promises';
import { carryOutReconcile } from '../../../core/operations/reconcile';
import { gate, MemoryStack, MINUTE, OPERATOR, v } from '../../support/memory-stack';

async function setUp(answer, ...samples) {
  const reconcile = jest.fn(answer);
  const stack = new MemoryStack({}, { reconcile });
  await stack.deliver(...samples);
  return { stack, asked: () => reconcile.mock.calls.flat() };
}

test('with nothing held, reconcile is asked about the next version, and a newer answer goes to onChange', async () => {
  const { stack, asked } = await setUp(() => v(5).data, v(2));
  expect(await stack.reconcile()).toMatchObject({ updated: [{ subscriptionId: 'sub', version: 5 }], unsettled: [] });
  expect(asked()).toMatchObject([{ reason: 'operator', currentVersion: 2, heldVersion: 3, missingVersions: [] }]);
  expect([stack.changed(), stack.reacted()]).toEqual([[2, 5], ['v2']]);
});

test.each([
  [3, [2, 3, 4]],
  [4, [2, 4]],
  [6, [2, 4, 6]],
])('an answer at version %i lets a held event run in its place in the order', async (version, changed) => {
  const { stack, asked } = await setUp(() => v(version).data, v(2), v(4));
  expect(await stack.reconcile()).toMatchObject({ updated: [{ version }], unsettled: [] });
  expect(asked()).toMatchObject([{ heldVersion: 4, missingVersions: [3] }]);
  expect([stack.changed(), stack.reacted()]).toEqual([changed, ['v2', 'v4']]);
});

test('an answer at the stored version runs nothing', async () => {
  const { stack } = await setUp(() => v(2).data, v(2));
  expect(await stack.reconcile()).toMatchObject({ unchanged: 1, updated: [], unsettled: [] });
  expect(stack.changed()).toEqual([2]);
});

test('an answer at the stored version with another status is a contradiction, and is not called unchanged', async () => {
  const { stack } = await setUp(() => v(2, { data: { status: 'cancelled' } }).data, v(2));
  const result = await stack.reconcile();
  await stack.pass(MINUTE);
  expect([stack.metric('Contradictions'), stack.changed()]).toEqual([1, [2]]);
  expect(result).toMatchObject({ unchanged: 0, unsettled: [{ reason: expect.stringContaining('another status') }] });
});

test.each([
  ['no answer', () => undefined],
  ['older than the stored one', () => v(1).data],
  ['the API is down', () => Promise.reject(new Error('the API is down'))],
  ['another subscription', () => v(5, { id: 'other' }).data],
])('the operator is told "%s", and nothing changes', async (reason, answer) => {
  const { stack } = await setUp(answer, v(2));
  expect((await stack.reconcile()).unsettled).toEqual([
    { subscriptionId: 'sub', reason: expect.stringContaining(reason) },
  ]);
  expect(stack.changed()).toEqual([2]);
});

test('a newer answer on which onChange throws is not reported as applied', async () => {
  const { stack } = await setUp(() => v(5).data, v(2));
  stack.inHandler = () => Promise.reject(new Error('connection refused'));
  expect(await stack.reconcile()).toMatchObject({
    updated: [],
    unsettled: [{ reason: expect.stringContaining('connection refused') }],
  });
});

test('an erased subscription is never asked about, even if that was requested before the erasure', async () => {
  const { stack, asked } = await setUp(() => v(5).data, v(2));
  await stack.pauseHandlers();
  await stack.reconcile();
  await stack.erase();
  await stack.resumeHandlers();
  await stack.reconcile();
  expect((await stack.reconcile({ ids: ['sub'] })).refused).toMatchObject([{ reason: 'it was erased' }]);
  expect(asked()).toEqual([]);
});

test('the operator waits for held events that an answer has freed, however slow their handlers', async () => {
  const { stack } = await setUp(() => v(5).data, v(2), v(4), v(5));
  const slow = gate();
  stack.inHandler = slow.wait;
  const reconciling = carryOutReconcile(stack.operator, [{ subscriptionId: 'sub' }], OPERATOR);
  while (stack.queue.length === 0) await nextTurn();
  const working = stack.work();
  await slow.reached;
  for (let turn = 0; turn < 20; turn++) await nextTurn();
  slow.open();
  await working;
  expect(await reconciling).toMatchObject({ updated: [{ version: 5 }], unsettled: [] });
});

test('an answer that waits behind a failing event is reported at once, with that event', async () => {
  const { stack } = await setUp(() => v(5).data, v(2));
  stack.inHandler = () => Promise.reject(new Error('connection refused'));
  await stack.deliver(v(3));
  expect((await stack.reconcile()).unsettled).toMatchObject([
    { reason: 'version 5 waits for v3, which is pending: Error: connection refused' },
  ]);
});

test('a subscription that was erased before it had a state does not fail a reconcile of all', async () => {
  const { stack, asked } = await setUp(() => undefined, v(5));
  await stack.erase();
  expect([(await stack.reconcile()).unsettled, asked()]).toEqual([[], []]);
});
