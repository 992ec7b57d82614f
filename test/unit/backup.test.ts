import { carryOutPause, carryOutResume } from '../../core/operations/pause';
import { replay } from '../../core/operations/replay';
import { skip } from '../../core/operations/skip';
import { stored } from '../fixtures/releases/0.1.0';
import { exportLines, ORIGIN, restoreLines } from '../support/backup';
import { DAY, HOUR, MemoryStack, MINUTE, OPERATOR, v } from '../support/memory-stack';

const pause = (stack) => carryOutPause(stack.operator, HOUR, OPERATOR);
const failAt = (stack, version) => {
  stack.inHandler = (call) => {
    if (call.version === version) throw new Error('not now');
  };
};
const everything = (stack) => JSON.stringify(Object.values(stack.tables).map((table) => table.rows()));

let from;
let to;
beforeEach(() => {
  from = new MemoryStack();
  to = new MemoryStack();
});

async function move() {
  to.time = Math.max(to.time, from.time);
  const result = await restoreLines(to.operator, await exportLines(from.operator));
  await to.work();
  return result;
}

test('finished events stay duplicates, and unfinished ones go on in order', async () => {
  await from.deliver(v(2), v(3), v(5));
  await from.store(v(4));
  expect(await move()).toMatchObject({ restored: 5, conflicts: 0, paused: false });
  await to.deliver(v(2), v(3));
  expect(to.reacted()).toEqual(['v4', 'v5']);
  expect(await move()).toMatchObject({ restored: 0, unchanged: 5 });
  expect([to.head().version, to.changed()]).toEqual([5, [4, 5]]);
});

test('an event that was committed and not yet marked does not run again', async () => {
  await from.deliver(v(2));
  from.fail(({ actor, table, method }) => actor === 'processor' && table === 'inbox' && method === 'replace');
  await from.deliver(v(3)).catch(() => {});
  expect([from.head().version, from.row('v3').state]).toEqual([3, 'pending']);
  await move();
  await to.pass(MINUTE);
  expect([to.row('v3').state, to.calls]).toEqual(['processed', []]);
});

test('events that both got end finished, and the one that waited behind them runs', async () => {
  await from.deliver(v(2), v(3), v(4));
  await to.deliver(v(3), v(4), v(5));
  await move();
  expect(to.reacted()).toEqual(['v5']);
  expect(Object.values(to.states())).toEqual(Array(4).fill('processed'));
});

test('a month in the file fails no retrying event and closes no gap', async () => {
  const other = (version) => v(version, { id: 'other', event_id: `other${version}` });
  failAt(from, 3);
  await from.deliver(v(2), v(3), other(2), other(5));
  to = new MemoryStack({ onGap: 'apply' });
  to.time += 30 * DAY;
  failAt(to, 3);
  await move();
  await to.pass(MINUTE);
  expect(to.states()).toMatchObject({ v3: 'pending', other5: 'held' });
  expect((await to.doctor('retrying')).level).toBe('fail');
  await to.pass(5 * MINUTE);
  expect(to.row('other5').state).toBe('processed');
});

test('a failed event keeps later ones waiting until it is replayed', async () => {
  from = new MemoryStack({ retryFor: 1000 });
  failAt(from, 3);
  await from.deliver(v(2), v(3), v(4));
  await from.pass(MINUTE);
  await move();
  expect([to.states(), to.head().offered]).toEqual([{ v2: 'processed', v3: 'failed', v4: 'held' }, 3]);
  await to.act(replay, ['v3']);
  expect(to.changed()).toEqual([3, 4]);
});

test('doctor still warns of a state that onChange has not seen', async () => {
  failAt(from, 3);
  await from.deliver(v(2), v(3));
  await from.act(skip, ['v3']);
  await move();
  expect((await to.doctor('unseen')).level).toBe('warn');
});

test('a restore that is stopped at any write runs nothing until it is run again', async () => {
  await from.deliver(v(2), v(3));
  await from.store(v(4));
  await from.store(v(5));
  await from.quarantine(v(9));
  const lines = await exportLines(from.operator);
  let writes = 1;
  for (; writes < 100; writes++) {
    to = new MemoryStack();
    await to.deliver(v(3), v(6));
    let left = writes;
    to.fail(({ actor, method }) => actor === 'operator' && method === 'replace' && left-- <= 0, Infinity);
    if (await restoreLines(to.operator, lines).catch(() => false)) break;
    to.beforeStoreCall = () => {};
    await to.pass(10 * MINUTE);
    await expect(carryOutResume(to.operator)).rejects.toThrow('A restore has not finished');
    expect(to.calls).toEqual([]);
    await restoreLines(to.operator, lines);
    await to.work();
    expect(to.reacted()).toEqual(['v4', 'v5', 'v6']);
  }
  expect(writes).toBeGreaterThan(10);
  expect(writes).toBeLessThan(100);
});

test.each([
  ['running', /: gvhook restore FILE --local; /, 'ok'],
  ['paused', /: gvhook restore FILE --local, then gvhook resume --local; /, 'warn'],
])('doctor says how to finish a restore that was stopped on a %s receiver', async (was, fix, levelAfter) => {
  await from.deliver(v(2));
  if (was === 'paused') await pause(to);
  to.fail(({ table, method }) => table === 'inbox' && method === 'replace');
  await expect(move()).rejects.toThrow('the store is down');
  expect(await to.doctor('pause')).toMatchObject({
    level: 'fail',
    detail: expect.stringContaining('A restore has not finished'),
    fix: expect.stringMatching(fix),
  });
  await move();
  expect(await to.doctor('pause')).toMatchObject({ level: levelAfter, detail: expect.not.stringContaining('restore') });
});

test('unfinished events are exported once each, highest version first, and no read holds two versions', async () => {
  const versions = [9, 10, 100, ...Array(101).fill(2)];
  for (const [at, version] of versions.entries()) await from.store(v(version, { event_id: `${at}é` }));
  const reads = [];
  from.beforeStoreCall = ({ method, args }) => method === 'getMany' && reads.push(args[0]);
  const events = (await exportLines(from.operator))
    .map((line) => JSON.parse(line))
    .filter(({ kind }) => kind === 'event');
  expect(events.map(({ version }) => version)).toEqual(versions.toSorted((a, b) => b - a));
  expect(new Set(events.map(({ eventId }) => eventId)).size).toBe(versions.length);
  // Each batch is read before its heads, and again after them.
  expect(reads.map((keys) => keys.length)).toEqual([1, 1, 1, 1, 1, 1, 100, 100, 1, 1]);
});

test('a receiver that was paused stays paused', async () => {
  await from.store(v(2));
  await pause(to);
  expect(await move()).toMatchObject({ paused: true });
  expect(to.calls).toEqual([]);
  await carryOutResume(to.operator);
  await to.work();
  expect(to.changed()).toEqual([2]);
});

test.each([1, 2, 3, 4, 5, 6, 7])(
  'events that run before read %i of an export are not held or superseded',
  async (at) => {
    await from.deliver(v(2));
    for (const version of [3, 4]) await from.store(v(version));
    let reads = 0;
    from.beforeStoreCall = ({ actor }) => actor === 'operator' && reads++ === at && from.work();
    await move();
    await to.deliver(v(5));
    expect([to.head().version, Object.values(to.states())]).toEqual([5, Array(4).fill('processed')]);
  },
);

test('other content under a known id is named and left out', async () => {
  await from.deliver(v(2));
  await to.deliver(v(2, { data: { plan_code: 'ours' } }));
  expect(await move()).toMatchObject({ conflicts: 1, conflictIds: ['v2'] });
  expect([to.row('v2').event, to.head().summary]).toEqual(Array(2).fill(expect.stringContaining('ours')));
});

test('a state that was replaced as wrong does not come back', async () => {
  await to.import([v(99)]);
  const lines = await exportLines(to.operator);
  to.time += MINUTE;
  await to.import([v(3)], { replace: true });
  await restoreLines(to.operator, lines);
  expect(to.head().version).toBe(3);
});

test('retention applies to restored events', async () => {
  await from.deliver(v(2));
  to = new MemoryStack({ retention: DAY });
  to.time += 2 * DAY;
  await move();
  expect([to.row('v2').state, to.row('v2').event]).toEqual(['processed', undefined]);
});

describe('erasures', () => {
  const old = (version) => v(version, { data: { plan_code: 'private' } });

  test('one that the receiver recorded with nothing stored drops older content from the file', async () => {
    await from.deliver(old(2), old(4));
    await from.quarantine(old(3));
    to.time = from.time;
    await to.erase();
    await move();
    expect(everything(to)).not.toContain('private');
    await to.deliver(old(3), v(5));
    expect(to.reacted()).toEqual(['v5']);
  });

  test("the file's apply to the receiver, spare later content, and are remembered", async () => {
    await to.deliver(old(2));
    await to.quarantine(old(7));
    const earlier = await exportLines(to.operator);
    from.time += MINUTE;
    await from.erase();
    from.time += MINUTE;
    await from.deliver(v(2, { id: 'later', event_id: 'later' }));
    await move();
    await restoreLines(to.operator, earlier);
    expect(everything(to)).not.toContain('private');
    expect([to.row('later').event, to.head('later').summary]).toEqual(Array(2).fill(expect.stringContaining('later')));
  });
});

test('a file that is cut, changed or from elsewhere is refused, and nothing is written', async () => {
  await from.deliver(v(2), v(3));
  const lines = await exportLines(from.operator);
  const damaged = lines.flatMap((line, at) => [
    lines.slice(0, at),
    lines.toSpliced(at, 1),
    lines.toSpliced(at, 0, line),
    lines.with(at, line.slice(0, -5)),
  ]);
  for (const file of [...damaged, lines.map((line) => line.replace('"version":3', '"version":4'))]) {
    await expect(restoreLines(to.operator, file)).rejects.toThrow(/^the file(, line \d+:| is empty)/);
  }
  await expect(restoreLines(to.operator, lines, { ...ORIGIN, environment: 'production' })).rejects.toThrow('sandbox');
  expect(everything(to)).toBe('[[],[],[]]');
});

test.each([
  ['2', 'Upgrade goodvision-webhooks'],
  ['"1"', 'The file is damaged'],
])('a header with the version %s is refused with "%s"', async (version, advice) => {
  const [header, ...rest] = await exportLines(from.operator);
  const lines = [header.replace('"version":1', `"version":${version}`), ...rest];
  await expect(restoreLines(to.operator, lines)).rejects.toThrow(advice);
});

test('tables that release 0.1.0 wrote are restored whole', async () => {
  for (const [name, table] of Object.entries(from.tables)) {
    for (const row of stored(name)) await table.replace(undefined, row);
  }
  await pause(to);
  await move();
  const contents = (stack) => stack.tables.inbox.rows().map(({ eventId, event, digest }) => [eventId, event, digest]);
  expect(contents(to).sort()).toEqual(contents(from).sort());
  for (const { position, stream, version, summary } of stored('subscriptions')) {
    if (position !== '#') continue;
    const head = await to.operator.subscriptions.head(stream);
    expect([stream, head?.version, head?.summary]).toEqual([stream, version, summary]);
  }
});
