import { chooseToPull } from '../../core/operations/pull/choose';
import { copyEvents } from '../../core/operations/pull/copy';
import { cursorAtEnd, pullNew } from '../../core/operations/pull/follow';
import { readmit } from '../../core/operations/readmit';
import { release } from '../../core/operations/release';
import { DAY, MemoryStack, MINUTE, OPERATOR, v } from '../support/memory-stack';

let source;
let local;
beforeEach(async () => {
  [source, local] = [new MemoryStack(), new MemoryStack()];
  await source.pass(2 * MINUTE);
});

async function pull(...ids) {
  const results = await copyEvents(local.operator, await chooseToPull(source.operator, { ids }), { by: OPERATOR });
  await local.work();
  return results;
}

async function follower(options = {}) {
  let cursor = await cursorAtEnd(source.operator);
  const ends = { source: source.operator, local: local.operator, filter: {}, by: OPERATOR, onPulled() {}, ...options };
  return async () => {
    cursor = JSON.parse(JSON.stringify(await pullNew(ends, cursor)));
    await local.work();
  };
}

test('pulled events run in full: without their predecessors, a second time, and below the local state', async () => {
  await source.deliver(v(2), v(3), v(4), v(5), v(6));
  await pull('v6', 'v4');
  expect(await pull('v6')).toMatchObject([{ outcome: 'again' }]);
  expect(await pull('v3')).toMatchObject([{ outcome: 'copied', note: expect.stringContaining('was at version 6') }]);
  expect([local.changed(), local.reacted()]).toEqual([
    [4, 6, 6, 3],
    ['v4', 'v6', 'v6', 'v3'],
  ]);
});

test('erased content, a refused event and other local content are reported, and change no state', async () => {
  await source.deliver(v(2));
  await source.erase();
  await source.deliver(v(3));
  await source.quarantine(v(4));
  await local.deliver(v(2), v(3, { data: { status: 'other' } }));
  const notes = Object.fromEntries((await pull('v2', 'v3', 'v4')).map(({ eventId, note }) => [eventId, note]));
  expect(notes).toEqual({
    v2: expect.stringContaining('erased'),
    v3: expect.stringContaining('other content'),
    v4: expect.stringContaining('refused'),
  });
  expect([local.changed(), local.head().version]).toEqual([[2, 3], 3]);
});

describe('following', () => {
  test('takes only new events, each once, across a failure and a long sleep', async () => {
    await source.deliver(v(2));
    const look = await follower();
    await source.deliver(v(3), v(4));
    local.fail(({ table, method }) => table === 'subscriptions' && method === 'replace');
    await expect(look()).rejects.toThrow('the store is down');
    await look();
    await source.deliver(v(5));
    await source.pass(DAY, DAY);
    await source.deliver(v(6));
    await look();
    await look();
    expect(local.reacted()).toEqual(['v3', 'v4', 'v5', 'v6']);
  });

  test('takes a readmitted event, although the clock that dated it is behind', async () => {
    await source.quarantine(v(2));
    await source.pass(30 * MINUTE);
    const look = await follower();
    await source.deliver(v(2, { id: 'other', event_id: 'newest' }));
    await look();
    source.time -= 10 * MINUTE;
    await source.act(
      readmit(async () => undefined),
      ['v2'],
    );
    await look();
    expect(local.reacted()).toEqual(['newest', 'v2']);
  });

  test('holds what the source holds, until the missing version comes or the source releases it', async () => {
    await source.deliver(v(2));
    const look = await follower();
    for (const version of [4, 3, 6]) {
      await source.deliver(v(version));
      await look();
    }
    expect(local.changed()).toEqual([3, 4]);
    await source.act(release, ['v6']);
    await look();
    await source.deliver(v(5));
    await look();
    expect([local.changed(), local.reacted()]).toEqual([
      [3, 4, 6],
      ['v3', 'v4', 'v6', 'v5'],
    ]);
  });

  test('runs the events behind one that fails at the source', async () => {
    const look = await follower();
    source.inHandler = () => Promise.reject(new Error('a bug'));
    await source.deliver(v(2), v(3), v(4));
    await look();
    expect(local.changed()).toEqual([2, 3, 4]);
  });
});
