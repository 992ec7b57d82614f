// How many AWS calls replay and import make for many items, and that sharing calls misses no change.
import { planImport } from '../../core/operations/import';
import { replay } from '../../core/operations/replay';
import { Queue } from '../../core/store/queue';
import { MemoryStack, MINUTE, OPERATOR, v } from '../support/memory-stack';
import { range } from '../support/processes';

const of = (id, version) => v(version, { id, event_id: `${id}.${version}` });
const firstOfEach = (count, version = 2) => range(0, count).map((at) => of(`sub${at}`, version));

/** The operator's calls from now on, by method. Its rings are counted as SQS would get them. */
function countCalls(stack) {
  const calls = {};
  const count = (name) => {
    calls[name] = (calls[name] ?? 0) + 1;
  };
  stack.beforeStoreCall = ({ actor, method }) => actor === 'operator' && count(method);
  const send = async ({ input: { Entries, ...single } }) => {
    count('send');
    stack.queue.push(...(Entries ?? [single]).map(({ MessageBody }) => MessageBody));
    return {};
  };
  stack.operator.doorbell = new Queue({ send }, 'queue');
  return calls;
}

describe('replay', () => {
  test.each([
    ['one subscription', range(2, 40).map((version) => v(version))],
    ['as many subscriptions', firstOfEach(40)],
  ])('of 40 events of %s writes each once, and reads and rings ten at a time', async (_, samples) => {
    const stack = new MemoryStack();
    await stack.deliver(...samples);
    const ids = samples.map(({ event_id }) => event_id);
    const calls = countCalls(stack);
    await stack.act(replay, ids);
    expect(calls).toEqual({ getMany: 4 + 4, replace: 40, send: 4 });
    expect(stack.reacted().slice(40).sort()).toEqual(ids.toSorted());
  });

  /** Replays v2 and v3. `meanwhile` runs when both are read and neither is written. */
  async function overtaken(stack, meanwhile) {
    const { choices } = await replay.plan(stack.operator, { ids: ['v2', 'v3'] });
    const write = stack.pause(({ actor, method }) => actor === 'operator' && method === 'replace');
    const replaying = replay.carryOut(stack.operator, choices, OPERATOR);
    await write.reached;
    await meanwhile();
    write.open();
    const done = await replaying;
    await stack.work();
    return done.map(({ objection }) => objection);
  }

  test('does not run an event again that finished after it was read', async () => {
    const stack = new MemoryStack();
    for (const version of [2, 3]) await stack.store(v(version));
    expect(await overtaken(stack, () => stack.work())).toEqual(Array(2).fill('it is no longer pending'));
    expect(stack.reacted()).toEqual(['v2', 'v3']);
  });

  test('does not bring back an event that was erased after it was read', async () => {
    const stack = new MemoryStack();
    await stack.deliver(v(2), v(3));
    expect(await overtaken(stack, () => stack.erase())).toEqual(Array(2).fill(expect.any(String)));
    expect([stack.row('v2').event, stack.row('v3').event, stack.reacted()]).toEqual([
      undefined,
      undefined,
      ['v2', 'v3'],
    ]);
  });
});

describe('a large import', () => {
  test('looks at each subscription for the plan and again to write it', async () => {
    const stack = new MemoryStack();
    await stack.deliver(...firstOfEach(10));
    const calls = countCalls(stack);
    await stack.import(firstOfEach(100, 5));
    // A look reads the head, the entries and any rows. The writes are the row, its entry, the commit and the row again.
    expect(calls).toEqual({ getMany: 2 * (100 + 10), query: 2 * 100, replace: 4 * 100 });
  });

  test('names the pending, held and failed events that it passes over, as a small one does', async () => {
    const stack = new MemoryStack({ retryFor: 1000 });
    await stack.deliver(of('sub0', 2), of('sub0', 4));
    stack.inHandler = () => Promise.reject(new Error('no account'));
    await stack.deliver(of('sub1', 2));
    await stack.pass(2 * MINUTE);
    await stack.store(of('sub2', 2), { rings: false });
    expect(stack.states()).toMatchObject({ 'sub0.4': 'held', 'sub1.2': 'failed', 'sub2.2': 'pending' });
    for (const size of [3, 100]) {
      const summaries = firstOfEach(size, 9).map(({ data }) => ({ value: data, text: JSON.stringify(data) }));
      const plan = await planImport(stack.operator, { summaries });
      expect(plan.flatMap(({ passesOver }) => passesOver)).toEqual(['sub0.4', 'sub1.2', 'sub2.2']);
    }
  });
});
