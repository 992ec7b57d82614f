// Nobody waits longer than the fault lasts. No test here sweeps.
import { groupOf } from '../../../core/store/queue';
import { drain } from '../../../core/stream/drain';
import { gate, MemoryStack, MINUTE, v } from '../../support/memory-stack';
import { range } from '../../support/processes';

const SECOND = 1000;

/** When each try of `onChange` starts, in seconds from now. */
function timeTries(stack, outcome) {
  const [start, times] = [stack.time, []];
  stack.inHandler = ({ handler, version }) => {
    if (handler !== 'onChange') return undefined;
    times.push(Math.round((stack.time - start) / SECOND));
    return outcome(version);
  };
  return times;
}

test('each wait of under a minute ends on time, and a longer one is left to the sweeper', async () => {
  const stack = new MemoryStack();
  const tries = timeTries(stack, () => Promise.reject(new Error('down')));
  await stack.deliver(v(2));
  await stack.wait(10 * MINUTE);
  expect(tries).toEqual([0, 5, 10, 20, 40, 80]);
});

test('a twin that fails in the invocation of another event is retried on time too', async () => {
  const stack = new MemoryStack();
  await stack.deliver(v(2));
  await stack.store(v(2, { event_id: 'twin' }), { rings: false });
  stack.inHandler = ({ context }) => context.eventId === 'twin' && context.attempt === 1 && Promise.reject(new Error());
  await stack.deliver(v(3));
  await stack.wait(5 * SECOND);
  expect(stack.reacted()).toEqual(['v2', 'v3', 'twin']);
});

test('a gapWindow of under a minute ends on time', async () => {
  const stack = new MemoryStack({ gapWindow: 20 * SECOND, onGap: 'apply' });
  await stack.deliver(v(2), v(4));
  await stack.wait(20 * SECOND);
  expect(stack.changed()).toEqual([2, 4]);
});

test("an event whose ring meets another run's lease runs soon after that run", async () => {
  const stack = new MemoryStack();
  const slow = gate();
  stack.inHandler = slow.wait;
  await stack.store(v(2), { rings: false });
  const running = stack.handle('v2');
  await slow.reached;
  await stack.deliver(v(3));
  slow.open();
  await running;
  await stack.wait(3 * SECOND);
  expect(stack.changed()).toEqual([2, 3]);
});

test('with a time-out of 10 s, a held version does not start in what is left after a run of 4 s', async () => {
  const stack = new MemoryStack();
  await stack.deliver(v(2), v(4));
  await stack.store(v(3), { rings: false });
  timeTries(stack, (version) => {
    stack.time += { 3: 4 * SECOND, 4: 8 * SECOND }[version];
  });
  await stack.handle('v3', 10 * SECOND);
  expect(stack.changed()).toEqual([2, 3]);
  await stack.handle(stack.queue.shift(), 10 * SECOND);
  expect([stack.changed(), stack.metric('HandlerErrors')]).toEqual([[2, 3, 4], 0]);
});

test('a chain of rings ends before Lambda would cut it', async () => {
  const stack = new MemoryStack();
  await stack.deliver(v(2), ...range(4, 30).map((version) => v(version)));
  await stack.store(v(3), { rings: false });
  timeTries(stack, () => {
    stack.time += 4 * SECOND;
  });
  const rings = [{ eventId: 'v3' }];
  const doorbell = { ring: async ({ eventId }, { hops }) => void rings.push({ eventId, hops }) };
  for (const ring of rings) await drain({ ...stack.processor, doorbell }, ring, stack.time + 30 * SECOND);
  expect(rings).toHaveLength(15);
  expect(stack.row('v18').dueAt).toBeLessThanOrEqual(stack.time + 10 * SECOND);
});

test('a ring that cannot be sent fails no invocation, and leaves the retry to the sweeper', async () => {
  const stack = new MemoryStack();
  stack.processor.retries.ring = () => Promise.reject(new Error('the queue is down'));
  stack.inHandler = ({ context }) => context.attempt === 1 && Promise.reject(new Error('down'));
  await stack.deliver(v(2));
  await stack.pass(MINUTE);
  expect([stack.changed(), stack.logs.filter(({ message }) => message === 'ring failed').length]).toEqual([[2], 1]);
});

test("a customer's 40 subscriptions share two groups, which no other customer is in", () => {
  const groupsOf = (organizationId) => range(0, 40).map((at) => groupOf({ resourceId: `sub${at}`, organizationId }, 2));
  expect(new Set(groupsOf('org_a')).size).toBe(2);
  expect(new Set([...groupsOf('org_a'), ...groupsOf('org_b')]).size).toBe(4);
});
