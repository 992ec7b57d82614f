import { setImmediate as nextTurn } from 'node:timers/promises';
import { DAY, gate, HOUR, MemoryStack, MINUTE, v } from '../../support/memory-stack';
import { MEMBERSHIP } from '../../support/platform';

const refuse = () => Promise.reject(new Error('connection refused'));
const lastSweep = (stack) => stack.logs.findLast(({ message }) => message === 'sweep');

test('events are stored during a pause, and resume runs them in order without waiting for a sweep', async () => {
  const stack = new MemoryStack();
  await stack.pauseHandlers();
  await stack.deliver(v(4), v(2), v(3), v(1, { id: 'other', event_id: 'member', event_type: MEMBERSHIP }));
  await stack.pass(10 * MINUTE);
  expect(stack.calls).toEqual([]);
  await stack.resumeHandlers();
  expect(stack.changed()).toEqual([2, 3, 4]);
  expect(Object.values(stack.states())).toEqual(Array(4).fill('processed'));
});

test('pause returns only once the running handler has, and the next event does not start', async () => {
  const stack = new MemoryStack();
  const handler = gate();
  stack.inHandler = handler.wait;
  await stack.store(v(2));
  await stack.store(v(3));
  const working = stack.work();
  await handler.reached;
  let returned = false;
  const pausing = stack.pauseHandlers().then(() => {
    returned = true;
  });
  for (let turn = 0; turn < 50; turn++) await nextTurn();
  expect(returned).toBe(false);
  stack.time += 3000;
  handler.open();
  await Promise.all([working, pausing]);
  expect(stack.states()).toEqual({ v2: 'processed', v3: 'pending' });
});

test('a processor that was slow to take its lease runs nothing after pause has returned', async () => {
  const stack = new MemoryStack();
  const lease = stack.pause(({ method, args }) => method === 'replace' && JSON.stringify(args).includes('"lease":{'));
  const delivering = stack.deliver(v(2));
  await lease.reached;
  await stack.pauseHandlers();
  stack.time += 3000;
  lease.open();
  await delivering;
  expect(stack.calls).toEqual([]);
  await stack.resumeHandlers();
  expect(stack.calls[0].context.attempt).toBe(1);
  expect(stack.changed()).toEqual([2]);
});

test('retryFor does not run during a pause', async () => {
  const stack = new MemoryStack({ retryFor: HOUR });
  stack.inHandler = refuse;
  await stack.deliver(v(2));
  await stack.pass(10 * MINUTE);
  await stack.pauseHandlers();
  await stack.pass(DAY, HOUR);
  await stack.resumeHandlers();
  await stack.pass(49 * MINUTE);
  expect(stack.row('v2').state).toBe('pending');
  await stack.pass(2 * MINUTE);
  expect(stack.row('v2').state).toBe('failed');
});

test.each(['apply', 'hold'])('gapWindow does not run during a pause, with onGap %s', async (onGap) => {
  const stack = new MemoryStack({ onGap });
  const hasEnded = () => stack.changed().includes(4) || stack.metric('OverdueGaps') > 0;
  await stack.deliver(v(2), v(4));
  await stack.pass(2 * MINUTE);
  await stack.pauseHandlers();
  await stack.pass(HOUR);
  await stack.resumeHandlers();
  await stack.pass(2 * MINUTE);
  expect([hasEnded(), lastSweep(stack).OldestDueAge]).toEqual([false, 0]);
  await stack.pass(2 * MINUTE);
  expect(hasEnded()).toBe(true);
});

test('in a pause no invocation fails and the sweeper rings for nothing, so nothing dead-letters', async () => {
  const stack = new MemoryStack();
  await stack.pauseHandlers();
  await stack.store(v(2));
  await expect(stack.handle(stack.queue.shift())).resolves.toBeUndefined();
  stack.time += HOUR;
  await stack.sweep();
  expect(stack.queue).toEqual([]);
});

test('a pause that outlasts its time is reported, and never ends by itself', async () => {
  const stack = new MemoryStack();
  await stack.pauseHandlers(30 * MINUTE);
  await stack.deliver(v(2));
  await stack.pass(29 * MINUTE);
  expect(stack.metric('PauseOverdue')).toBe(0);
  await stack.pass(30 * DAY, DAY);
  expect([lastSweep(stack).PauseOverdue, stack.calls]).toEqual([1, []]);
  expect(await stack.doctor('pause')).toMatchObject({ fix: 'gvhook resume --local' });
});

test('pausing again moves the alarm and keeps the start', async () => {
  const stack = new MemoryStack();
  const first = await stack.pauseHandlers(MINUTE);
  await stack.pass(5 * MINUTE);
  const alarmAt = stack.time + HOUR;
  expect(await stack.pauseHandlers(HOUR)).toEqual({ ...first, alarmAt });
});

test('a resume that was stopped before it rang can be run again', async () => {
  const stack = new MemoryStack();
  await stack.pauseHandlers();
  await stack.deliver(v(2));
  stack.fail(({ actor, table }) => actor === 'operator' && table === 'inbox');
  await expect(stack.resumeHandlers()).rejects.toThrow('the store is down');
  await stack.resumeHandlers();
  expect(stack.changed()).toEqual([2]);
});

test("on a large table, pause stops looking for handlers once the processor's time-out has passed", async () => {
  const stack = new MemoryStack();
  for (let at = 0; at < 5000; at++) await stack.operator.subscriptions.saveHead(`subscription#${at}`, {}, {});
  stack.operator.processorTimeout = 30_000;
  stack.beforeStoreCall = ({ method }) => {
    if (method === 'scan') stack.time += 20_000;
  };
  await stack.pauseHandlers();
  expect(stack.rowsRead).toBeLessThan(2100);
});

test('the processor learns of a pause in the call that reads the head', async () => {
  const stack = new MemoryStack();
  let reads = 0;
  stack.beforeStoreCall = ({ actor, args }) => {
    if (actor === 'processor' && args[0]?.partition === 'control') reads++;
  };
  await stack.deliver(v(2), v(3));
  expect(reads).toBe(0);
  await stack.pauseHandlers();
  await stack.deliver(v(4));
  expect(stack.changed()).toEqual([2, 3]);
  await stack.resumeHandlers();
  expect(stack.changed()).toEqual([2, 3, 4]);
});

test('a warm processor sees a pause after its clock was set back', async () => {
  const stack = new MemoryStack();
  await stack.deliver(v(2));
  stack.time -= MINUTE;
  await stack.pauseHandlers();
  await stack.deliver(v(3));
  expect(stack.changed()).toEqual([2]);
});
