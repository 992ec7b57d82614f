// What needs hours or 100,000 rows: the real processor and sweeper, on tables in memory and a clock of the test's own.

import { PROCESSOR_DEFAULTS } from '../../core/settings';
import { INBOX_LAYOUT, Inbox } from '../../core/store/inbox';
import { newRow } from '../../core/store/inbox-row';
import { MemoryTable } from '../../core/store/memory-table';
import { SUBSCRIPTIONS_LAYOUT, Subscriptions } from '../../core/store/subscriptions';
import { drain } from '../../core/stream/drain';
import { sweep } from '../../core/stream/sweep';
import { event } from '../support/platform';
import { range } from '../support/processes';

const HOUR = 3_600_000;

function setUp(settings = {}) {
  const table = new MemoryTable(INBOX_LAYOUT);
  const streams = new MemoryTable(SUBSCRIPTIONS_LAYOUT);
  const world = { time: 1000 * HOUR, queue: [], changed: [], table, streams, reports: [] };
  const ring = async ({ eventId }) => world.queue.push({ eventId, sentAt: world.time, redelivered: false });
  const parts = {
    settings: { ...PROCESSOR_DEFAULTS, ...settings },
    handlers: { onChange: ({ resource_version }) => world.changed.push(resource_version) },
    inbox: new Inbox(table),
    subscriptions: new Subscriptions(streams),
    doorbell: { ringAll: async (rows) => rows.forEach(ring), depth: async () => world.queue.length },
    report: (_message, _fields, metrics) => world.reports.push(metrics),
    now: () => world.time,
  };
  return Object.assign(world, {
    async store(version, { rings = true, ...fields } = {}) {
      const value = event({ id: 'sub', version, event_id: `v${version}`, ...fields });
      const { row } = await parts.inbox.admit(newRow({ value, text: JSON.stringify(value) }, 'delivery', world.time));
      if (rings) await ring(row);
    },
    async work(hasTime = () => true) {
      while (world.queue.length > 0) await drain(parts, world.queue.shift(), hasTime);
    },
    sweep: () => sweep(parts),
    states: () => Object.fromEntries(table.rows().map(({ eventId, state }) => [eventId, state])),
  });
}

test.each([true, false])(
  'a long backlog: nothing becomes failed untried, and no gap closes because of time spent in the queue (3 rang: %s)',
  async (rings) => {
    const world = setUp({ onGap: 'apply' });
    await world.store(2);
    await world.store(4);
    await world.work();
    // 5 is ahead of 3 in the queue, and neither comes out for longer than gapWindow and retryFor.
    await world.store(5);
    await world.store(3, { rings });
    world.time += 48 * HOUR;
    await world.sweep();
    await world.work();
    expect(world.changed).toEqual([2, 3, 4, 5]);
    expect(new Set(Object.values(world.states()))).toEqual(new Set(['processed']));
  },
);

test('version 3 commits and the process dies while 4 is held: 4 still runs, and 3 does not run again', async () => {
  // Each write after the commit is the last one in turn, and the message is lost with the process.
  for (const survivingWrites of range(0, 3)) {
    const world = setUp();
    await world.store(2);
    await world.store(4);
    await world.work();
    await world.store(3);
    let left = survivingWrites;
    const spies = [world.table, world.streams].map((table) => {
      const replace = table.replace.bind(table);
      return jest.spyOn(table, 'replace').mockImplementation((...args) => {
        const committed = world.streams.rows().some(({ lastCommit }) => lastCommit?.eventId === 'v3');
        return committed && left-- <= 0 ? Promise.reject(new Error('died')) : replace(...args);
      });
    });
    await expect(world.work()).rejects.toThrow('died');
    for (const spy of spies) spy.mockRestore();

    world.time += 11_000;
    await world.sweep();
    await world.work();
    expect(world.states()).toEqual({ v2: 'processed', v3: 'processed', v4: 'processed' });
    expect(world.changed.filter((version) => version < 4)).toEqual([2, 3]);
    expect(world.changed.at(-1)).toBe(4);
  }
});

test('a drain that runs out of time is carried on by the sweeper', async () => {
  const world = setUp();
  for (const version of [2, 4, 5, 6]) await world.store(version);
  await world.work();
  await world.store(3);
  await world.work(() => false);
  expect(world.changed).toEqual([2, 3]);
  world.time += 11_000;
  await world.sweep();
  await world.work();
  expect(world.changed).toEqual([2, 3, 4, 5, 6]);
});

test('draining held versions takes store calls in proportion to their number', async () => {
  const callsFor = async (count) => {
    const world = setUp();
    for (const version of [2, ...range(4, count)]) await world.store(version);
    await world.work();
    const spies = [world.table, world.streams].flatMap((table) =>
      ['get', 'replace', 'delete', 'query'].map((name) => jest.spyOn(table, name)),
    );
    await world.store(3);
    await world.work();
    expect(world.changed).toEqual(range(2, count + 2));
    expect(spies.at(-1).mock.calls.every(([, { limit }]) => limit <= 3)).toBe(true);
    return spies.reduce((sum, spy) => sum + spy.mock.calls.length, 0);
  };
  expect(await callsFor(300)).toBeLessThanOrEqual(10 * (await callsFor(30)));
});

test("100,000 rows are due: the sweeper's work per run is bounded, and the oldest go first", async () => {
  const world = setUp();
  const inbox = new Inbox(world.table);
  for (const at of range(0, 100_000)) {
    const age = (at * 7919) % 100_000;
    await inbox.save(undefined, {
      eventId: `age${age}`,
      resourceId: `sub${at}`,
      state: 'pending',
      dueAt: world.time - age,
    });
  }
  const query = jest.spyOn(world.table, 'query');
  await world.sweep();
  expect(world.queue.map(({ eventId }) => eventId)).toEqual(range(0, 5000).map((at) => `age${99_999 - at}`));
  const rowsRead = (await Promise.all(query.mock.results.map(({ value }) => value))).flat();
  expect(rowsRead.length).toBeLessThanOrEqual(11_000);

  await world.sweep();
  expect(world.queue).toHaveLength(5000);
  expect(world.reports.at(-1)).toMatchObject({ OldestDueAge: 99.999 });
});
