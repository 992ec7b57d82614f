// What needs hours or 100,000 rows: the real processor and sweeper, on tables in memory and a clock of the test's own.
import { HOUR, MemoryStack, MINUTE, TIMEOUT, v } from '../support/memory-stack';
import { range } from '../support/processes';

test.each([true, false])(
  'a long backlog: nothing becomes failed untried, and no gap closes because of time spent in the queue (3 rang: %s)',
  async (rings) => {
    const stack = new MemoryStack({ onGap: 'apply' });
    await stack.deliver(v(2), v(4));
    // 5 is ahead of 3 in the queue, and neither comes out for longer than gapWindow and retryFor.
    await stack.store(v(5));
    await stack.store(v(3), { rings });
    await stack.pass(48 * HOUR, 48 * HOUR);
    expect(stack.changed()).toEqual([2, 3, 4, 5]);
    expect(new Set(Object.values(stack.states()))).toEqual(new Set(['processed']));
  },
);

test.each(range(0, 4))(
  'version 3 commits while 4 is held, and the process dies %i writes later: 4 still runs, and 3 does not run again',
  async (survivingWrites) => {
    const stack = new MemoryStack();
    await stack.deliver(v(2), v(4));
    let left = survivingWrites;
    stack.fail(({ method }) => method === 'replace' && stack.head().version >= 3 && left-- <= 0, Infinity);
    await expect(stack.deliver(v(3))).rejects.toThrow('the store is down');

    stack.fail(() => false);
    await stack.pass(MINUTE);
    expect(stack.states()).toEqual({ v2: 'processed', v3: 'processed', v4: 'processed' });
    expect(stack.changed().filter((version) => version < 4)).toEqual([2, 3]);
    expect(stack.changed().at(-1)).toBe(4);
  },
);

test('a drain that runs out of time, and whose ring is lost, is carried on by the sweeper', async () => {
  const stack = new MemoryStack();
  await stack.deliver(v(2), v(4), v(5), v(6));
  stack.inHandler = ({ handler, version }) => {
    if (handler === 'onChange' && version === 3) stack.time += TIMEOUT / 2;
  };
  stack.processor.doorbell.ring = async () => {};
  await stack.deliver(v(3));
  expect(stack.changed()).toEqual([2, 3]);
  await stack.pass(11_000);
  expect(stack.changed()).toEqual([2, 3, 4, 5, 6]);
});

test('draining held versions reads rows in proportion to their number', async () => {
  const rowsReadFor = async (count) => {
    const stack = new MemoryStack();
    await stack.deliver(v(2), ...range(4, count).map((version) => v(version)));
    stack.rowsRead = 0;
    await stack.deliver(v(3));
    expect(stack.changed()).toEqual(range(2, count + 2));
    return stack.rowsRead;
  };
  expect(await rowsReadFor(300)).toBeLessThanOrEqual(11 * (await rowsReadFor(30)));
});

test("100,000 rows are due: the sweeper's work per run is bounded, and the oldest go first", async () => {
  const stack = new MemoryStack();
  await stack.sweep();
  for (const at of range(0, 100_000)) {
    const age = (at * 7919) % 100_000;
    const row = { eventId: `age${age}`, resourceId: `sub${at}`, state: 'pending', dueAt: stack.time - age };
    await stack.receiver.inbox.save(undefined, { ...row, timeShard: String(at % 16) });
  }
  stack.rowsRead = 0;
  await stack.sweep();
  expect(stack.queue).toEqual(range(0, 5000).map((at) => `age${99_999 - at}`));
  expect(stack.rowsRead).toBeLessThanOrEqual(11_000);

  await stack.sweep();
  expect(stack.queue).toHaveLength(5000);
  expect(stack.logs.at(-1)).toMatchObject({ OldestDueAge: 99.999 });
});

test('while as many retries wait as rows are due, a sweep rings only the oldest, so that none is starved', async () => {
  const stack = new MemoryStack();
  for (const at of range(0, 12)) await stack.store(v(2, { id: `sub${at}`, event_id: `e${at}` }), { rings: false });
  stack.sweeper.retries.depth = async () => 12;
  await stack.pass(MINUTE);
  expect(stack.reacted()).toEqual(['e0', 'e1', 'e2', 'e3', 'e4']);
  await stack.pass(2 * MINUTE);
  expect(stack.reacted()).toHaveLength(12);
});
