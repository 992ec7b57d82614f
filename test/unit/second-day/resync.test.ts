import { replay } from '../../../core/operations/replay';
import { skip } from '../../../core/operations/skip';
import { HOUR, MemoryStack, MINUTE, v } from '../../support/memory-stack';

const refuse = () => Promise.reject(new Error('connection refused'));
const of = (id, data) => v(7, { id, event_id: id, data });

test('onChange is given each stored summary, imported ones too, as a replay, and no reaction runs', async () => {
  const stack = new MemoryStack();
  const published = jest.fn();
  await stack.deliver(v(2), v(3));
  await stack.import([of('imported')]);
  stack.processor.publish = published;
  stack.calls.length = 0;
  expect(await stack.resync()).toMatchObject({ resynced: 2, failing: [] });
  const context = { replay: true, stale: false, eventType: 'gvhook.resync', missedVersions: [] };
  expect(stack.calls.sort((a, b) => a.version - b.version)).toMatchObject([
    { handler: 'onChange', value: v(3).data, context },
    { handler: 'onChange', value: of('imported').data, context },
  ]);
  expect([published.mock.calls, stack.head().version]).toEqual([[], 3]);
});

test('subscriptions are chosen by id or by organization, and in one way only', async () => {
  const stack = new MemoryStack();
  await stack.import([of('a'), of('b', { organization_id: 'org_other' })]);
  await stack.resync({ organization: 'org_other' });
  await stack.sweep();
  await stack.resync({ organization: 'org_other' });
  await stack.resync({ ids: ['a', 'a'] });
  expect(stack.calls.map(({ value }) => value.id)).toEqual(['b', 'b', 'a']);
  await expect(stack.resync({ ids: ['a'], all: true })).rejects.toThrow('in one way');
  await expect(stack.resync({ ids: ['c'] })).rejects.toThrow('There is no subscription c');
});

test('an erased subscription is left out of all, and refused by name', async () => {
  const stack = new MemoryStack();
  await stack.import([v(2)]);
  await stack.erase();
  expect(await stack.resync()).toMatchObject({ resynced: 0, refused: [] });
  expect((await stack.resync({ ids: ['sub'] })).refused).toEqual([{ subscriptionId: 'sub', reason: 'it was erased' }]);
  expect(stack.calls).toEqual([]);
});

test.each([
  ['is being retried', 0],
  ['has failed', 2 * HOUR],
])('onChange does not go back from a later version that %s', async (_state, wait) => {
  const stack = new MemoryStack({ retryFor: HOUR });
  await stack.deliver(v(2));
  stack.inHandler = ({ handler }) => handler === 'on' && refuse();
  await stack.deliver(v(3));
  await stack.pass(wait);
  stack.calls.length = 0;
  expect(await stack.resync()).toMatchObject({ resynced: 1 });
  expect([stack.changed(), stack.head().version]).toEqual([[3], 2]);
});

test('a resync neither releases a held event nor waits for it', async () => {
  const stack = new MemoryStack();
  await stack.deliver(v(2), v(4));
  await stack.resync();
  expect(stack.row('v4').state).toBe('held');
  await stack.deliver(v(3));
  expect(stack.changed()).toEqual([2, 2, 3, 4]);
});

test('a resync that throws is named, keeps no event waiting, and is retried with the state as it then stands', async () => {
  const stack = new MemoryStack();
  await stack.deliver(v(2));
  stack.inHandler = ({ context }) => context.replay && refuse();
  expect((await stack.resync()).failing).toMatchObject([{ reason: expect.stringContaining('connection refused') }]);
  await stack.deliver(v(3));
  stack.inHandler = () => undefined;
  await stack.pass(2 * MINUTE);
  expect(stack.changed()).toEqual([2, 3, 3]);
});

test.each([
  ['replayed', replay, [2, 2]],
  ['skipped', skip, [2]],
])('a resync that has failed can be %s', async (_name, action, changed) => {
  const stack = new MemoryStack({ retryFor: MINUTE });
  await stack.deliver(v(2));
  stack.inHandler = refuse;
  const [{ eventId }] = (await stack.resync()).failing;
  await stack.pass(5 * MINUTE);
  expect(stack.row(eventId).state).toBe('failed');
  stack.inHandler = () => undefined;
  expect((await stack.act(action, [eventId])).refused).toEqual({});
  expect([stack.changed(), stack.head().version]).toEqual([changed, 2]);
  expect(stack.row(eventId).state).not.toBe('failed');
});

test('a resync that is asked for in a pause runs after resume', async () => {
  const stack = new MemoryStack();
  await stack.import([v(2)]);
  await stack.pauseHandlers();
  expect(await stack.resync()).toMatchObject({ resynced: 0, waiting: 1 });
  expect(stack.calls).toEqual([]);
  await stack.resumeHandlers();
  expect(stack.changed()).toEqual([2]);
});

test("a resync clears doctor's warning of a state that onChange has not seen", async () => {
  const stack = new MemoryStack();
  stack.inHandler = refuse;
  await stack.deliver(v(2));
  await stack.act(skip, ['v2']);
  stack.inHandler = () => undefined;
  expect((await stack.doctor('unseen')).fix).toContain('gvhook subscriptions resync sub --local');
  await stack.resync({ ids: ['sub'] });
  expect([(await stack.doctor('unseen')).fix, stack.reacted()]).toEqual([undefined, []]);
});

test('each resync has its own id, so a handler that skips known ids still runs', async () => {
  const stack = new MemoryStack();
  await stack.import([v(2)]);
  await stack.resync();
  await stack.resync();
  expect(new Set(stack.calls.map(({ context }) => context.eventId)).size).toBe(2);
});
