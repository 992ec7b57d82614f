// What is stored runs in order, one handler at a time, whatever becomes of the rings.
import { release } from '../../../core/operations/release';
import { replay } from '../../../core/operations/replay';
import { received } from '../../../core/stream/transitions';
import { gate, HOUR, MemoryStack, MINUTE, v } from '../../support/memory-stack';
import { ACTIVATED, CANCELLED, MEMBERSHIP } from '../../support/platform';

describe('an acknowledged event whose ring does not arrive', () => {
  test('version 1 runs before the activation at 2', async () => {
    const stack = new MemoryStack();
    await stack.store(v(1), { rings: false });
    await stack.deliver(v(2));
    expect(stack.states()).toEqual({ v1: 'processed', v2: 'processed' });
    expect(stack.changed()).toEqual([1, 2]);
  });

  test('a twin gets its reaction before the next version runs', async () => {
    const stack = new MemoryStack();
    await stack.deliver(v(2), v(3));
    await stack.store(v(3, { event_id: 'twin' }), { rings: false });
    await stack.deliver(v(4));
    expect(stack.reacted()).toEqual(['v2', 'v3', 'twin', 'v4']);
    expect(stack.changed()).toEqual([2, 3, 4]);
  });

  test('after an outage that dead-letters every ring, a new event runs behind those that were stored', async () => {
    const stack = new MemoryStack();
    for (const sample of [v(1), v(2), v(2, { event_id: 'twin' }), v(3)]) await stack.store(sample);
    stack.time += 6 * HOUR;
    stack.queue.length = 0;
    await stack.deliver(v(4));
    expect(stack.reacted()).toEqual(['v1', 'v2', 'twin', 'v3', 'v4']);
  });

  test("with onGap: 'apply', a gap is not passed while its version waits in a backlog", async () => {
    const stack = new MemoryStack({ onGap: 'apply' });
    await stack.deliver(v(2), v(4));
    await stack.store(v(3), { rings: false });
    stack.time += HOUR;
    await stack.handle('v4');
    expect(stack.reacted()).toEqual(['v2', 'v3', 'v4']);
    expect(stack.calls.flatMap(({ context }) => context.missedVersions)).toEqual([]);
  });
});

describe('one message that is delivered twice at once, while a cancellation is held', () => {
  async function setUp() {
    const stack = new MemoryStack();
    await stack.deliver(v(2), v(4, { event_type: CANCELLED, data: { status: 'cancelled' } }));
    await stack.store(v(3), { rings: false });
    return stack;
  }

  test('the second delivery runs no handler while the first is in one', async () => {
    const stack = await setUp();
    const slow = gate();
    stack.inHandler = () => {
      stack.inHandler = () => {};
      return slow.wait();
    };
    const first = stack.handle('v3');
    await slow.reached;
    await stack.handle('v3');
    expect(stack.changed()).toEqual([2]);
    slow.open();
    await first;
    expect(stack.changed()).toEqual([2, 3, 4]);
  });

  test('a delivery that has read its event, and is overtaken, does not take onChange back', async () => {
    const stack = await setUp();
    const beforeLease = stack.pause(({ method, args }) => method === 'replace' && args[1].lease);
    const first = stack.handle('v3');
    await beforeLease.reached;
    await stack.handle('v3');
    beforeLease.open();
    await first;
    expect(stack.changed()).toEqual([2, 3, 4]);
    expect(JSON.parse(stack.head().summary).status).toBe('cancelled');
  });
});

describe('a replay of an old event whose reaction throws', () => {
  test.each([
    ['is being retried', 0, 'pending'],
    ['has failed', 10 * MINUTE, 'failed'],
  ])('keeps no later version waiting while it %s', async (_, wait, state) => {
    const stack = new MemoryStack({ retryFor: MINUTE });
    await stack.deliver(v(2), v(3));
    stack.inHandler = ({ version }) => version === 2 && Promise.reject(new Error('no mail'));
    await stack.act(replay, ['v2']);
    await stack.pass(wait);
    await stack.deliver(v(4, { event_type: CANCELLED }));
    expect(stack.states()).toEqual({ v2: state, v3: 'processed', v4: 'processed' });
    expect(stack.changed()).toEqual([2, 3, 4]);
  });

  test('does not stop the release of an event that waits for a gap', async () => {
    const stack = new MemoryStack();
    await stack.deliver(v(2), v(3), v(5));
    stack.inHandler = ({ version }) => version === 2 && Promise.reject(new Error('no mail'));
    await stack.act(replay, ['v2']);
    expect((await stack.act(release, ['v5'])).refused).toEqual({});
    expect(stack.changed()).toEqual([2, 3, 5]);
  });
});

test('a .v2 event that release 0.1.0 processed as a notice moves the state when it is replayed', async () => {
  const stack = new MemoryStack();
  const type = 'oem.subscription.changed.v2';
  await stack.deliver(v(2), v(5));
  for (const value of [v(3, { event_type: type }), v(4, { event_type: type })]) {
    const row = received({ value, text: JSON.stringify(value) }, 'delivery', stack.time++);
    await stack.tables.inbox.replace(undefined, { ...row, stream: 'notice#n', state: 'processed', dueAt: undefined });
  }
  await stack.pass(MINUTE);
  await stack.act(replay, { type });
  expect(stack.changed()).toEqual([2, 3, 4, 5]);
});

test('every version of a subscription type moves the state, and waits its turn', async () => {
  const stack = new MemoryStack();
  await stack.deliver(v(2), v(4, { event_type: 'oem.subscription.cancelled.v12' }));
  expect(stack.row('v4').state).toBe('held');
  await stack.deliver(v(3, { event_type: 'oem.subscription.changed.v2' }));
  expect(stack.changed()).toEqual([2, 3, 4]);
  expect(stack.head().version).toBe(4);
});

test('notices that fail alone do not hide the next in line, however many they are', async () => {
  const stack = new MemoryStack();
  const notice = (version) => v(version, { event_type: MEMBERSHIP });
  stack.inHandler = ({ value }) => value.resource_version < 7 && Promise.reject(new Error('down'));
  await stack.deliver(...[1, 2, 3, 4, 5, 6].map(notice));
  await stack.store(notice(8));
  await stack.store(notice(7));
  await stack.work();
  expect(stack.reacted()).toEqual(['v7', 'v8']);
});

test('a waiting activation passes the gap before it, however many lower versions are stored', async () => {
  const stack = new MemoryStack();
  for (const version of [1, 3, 4, 5, 6, 7, 8]) await stack.store(v(version));
  await stack.store(v(10, { event_type: ACTIVATED }));
  await stack.work();
  expect(stack.changed()).toEqual([1, 3, 4, 5, 6, 7, 8, 10]);
});
