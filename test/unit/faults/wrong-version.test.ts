// A stored version that is too high: the alarm that shows it, and `import --replace`, which undoes it.
import { replay } from '../../../core/operations/replay';
import { gate, MemoryStack, MINUTE, OPERATOR, v } from '../../support/memory-stack';

const onDay = (day) => ({ updated_at: `2026-10-${day}T00:00:00Z` });
/** As GoodVision sends it: a later version has a later `updated_at`. */
const real = (version) => v(version, { data: onDay(10 + version) });
const REPLACE = { replace: true };

describe('after an import of version 22 for a subscription at 2', () => {
  async function importedTooHigh() {
    const stack = new MemoryStack({}, { on: {} });
    await stack.deliver(real(2));
    await stack.import([v(22, { data: onDay(12) })]);
    await stack.deliver(real(3), real(4));
    return stack;
  }

  test('each real event raises the alarm, though it has no reaction, and doctor warns until the replace', async () => {
    const stack = await importedTooHigh();
    expect(stack.states()).toMatchObject({ v3: 'superseded', v4: 'superseded' });
    expect(stack.metric('Contradictions')).toBe(2);
    expect(await stack.doctor('contradictions')).toMatchObject({
      level: 'warn',
      detail: expect.stringContaining('v3 of sub'),
    });
    await stack.import([real(2)], REPLACE);
    expect((await stack.doctor('contradictions')).level).toBe('ok');
  });

  test('only --replace sets the lower version, and it records who did it', async () => {
    const stack = await importedTooHigh();
    expect(await stack.import([real(2)])).toEqual([]);
    expect(stack.head().version).toBe(22);
    expect(await stack.import([real(2)], REPLACE)).toEqual([
      { subscriptionId: 'sub', from: 22, to: 2, passesOver: [], toReplay: ['v3', 'v4'], seenByOnChange: undefined },
    ]);
    expect(stack.head()).toMatchObject({ version: 2, replaced: { by: OPERATOR, version: 22 } });
    expect(JSON.parse(stack.head().summary)).toEqual(real(2).data);
    expect(stack.changed()).toEqual([2]);
  });
});

test('after a replace, a replay of the superseded events runs them in full and in order', async () => {
  const stack = new MemoryStack();
  await stack.deliver(real(2));
  await stack.import([v(22)]);
  await stack.deliver(real(4), real(3));
  await stack.import([real(2)], REPLACE);
  await stack.act(replay, { state: ['superseded'], subscription: 'sub' });
  await stack.deliver(real(5));
  expect(stack.changed()).toEqual([2, 3, 4, 5]);
  expect(stack.reacted()).toEqual(['v2', 'v3', 'v4', 'v5']);
  expect(stack.calls.some(({ context }) => context.stale)).toBe(false);
});

describe.each([
  ['has taken', () => {}],
  ['throws on', ({ version }) => version === 22 && Promise.reject(new Error('broken'))],
])('after reconcile has answered too high, and onChange %s the answer', (_, inHandler) => {
  async function replaced() {
    const stack = new MemoryStack({}, { reconcile: () => stack.answer });
    stack.answer = v(22, { data: { status: 'wrong' } }).data;
    stack.inHandler = inHandler;
    await stack.deliver(real(2), real(4));
    await stack.pass(6 * MINUTE);
    const [plan] = await stack.import([real(4)], REPLACE);
    stack.inHandler = () => {};
    stack.calls.length = 0;
    return { stack, plan };
  }

  test('the plan says which version onChange has seen', async () => {
    expect((await replaced()).plan).toMatchObject({ to: 4, seenByOnChange: 22 });
  });

  test('the wrong answer never runs again, and covers no later gap', async () => {
    const { stack } = await replaced();
    await stack.act(replay, { type: 'gvhook.reconciled' });
    await stack.pass(20 * MINUTE);
    await stack.deliver(real(5), real(7));
    expect(stack.changed()).toEqual([5]);
    expect(stack.row('v7').state).toBe('held');
  });

  test.each([9, 22])('a later answer at version %i reaches onChange', async (version) => {
    const { stack } = await replaced();
    stack.answer = v(version, { data: { status: 'right' } }).data;
    await stack.deliver(real(7));
    await stack.pass(6 * MINUTE);
    expect(stack.changed()).toEqual([7, version]);
    expect(JSON.parse(stack.head().summary)).toEqual(stack.answer);
  });
});

test('the plan of any import has the jump, and the waiting events that it passes over', async () => {
  const stack = new MemoryStack();
  await stack.deliver(v(2), v(4), v(5), v(8));
  expect(await stack.import([v(7)])).toMatchObject([{ from: 2, to: 7, passesOver: ['v4', 'v5'] }]);
  expect(stack.states()).toMatchObject({ v4: 'superseded', v5: 'superseded', v8: 'processed' });
});

describe('for a subscription at 5', () => {
  const other = { tenant_id: 'org_other', data: { organization_id: 'org_other' } };
  async function receiving(sample) {
    const stack = new MemoryStack();
    await stack.import([real(5)]);
    await stack.deliver(sample, sample);
    await stack.pass(2 * MINUTE);
    return stack;
  }

  test.each([
    ['is superseded with a later updated_at', v(4, { data: onDay(20) }), 'updated_at', 'superseded'],
    ['has the stored version and another status', v(5, { data: { status: 'cancelled' } }), 'status', 'processed'],
    ['is next, and names another organization', v(6, other), 'another organization', 'processed'],
    ['is late, and names another organization', v(4, other), 'another organization', 'superseded'],
  ])('an event that %s raises the alarm once', async (_, sample, reason, state) => {
    const stack = await receiving(sample);
    expect(stack.logs.filter((line) => line.Contradictions)).toMatchObject([
      { eventId: sample.event_id, reason: expect.stringContaining(reason) },
    ]);
    expect(stack.row(sample.event_id).state).toBe(state);
  });

  test.each([
    ['is merely late', real(4)],
    ['is late, with the same updated_at', v(4, { data: onDay(15) })],
    ['is late, with no updated_at', v(4, { data: { updated_at: undefined } })],
    ['is a twin with the same status', real(5)],
    ['is next, with another status', v(6, { data: { status: 'cancelled' } })],
  ])('an event that %s raises none', async (_, sample) => {
    expect((await receiving(sample)).metric('Contradictions')).toBe(0);
  });
});

test("an import passes a failing event at once, although the processor puts that back to wait just before the import's write", async () => {
  const stack = new MemoryStack();
  stack.inHandler = ({ version }) => version === 3 && Promise.reject(new Error('no account'));
  await stack.deliver(v(2), v(3), v(5));
  await stack.pass(10 * MINUTE);
  let isRaced = false;
  stack.beforeStoreCall = async ({ actor, method, args }) => {
    if (isRaced || actor !== 'operator' || method !== 'replace' || args[1].position !== '#') return;
    isRaced = true;
    await stack.handle('v3');
  };
  // Its ring is lost, so only the sweeper can move the stream.
  stack.operator.doorbell.ring = async () => {};
  await stack.import([v(4)]);
  await stack.pass(20_000, 10_000);
  expect([isRaced, stack.states()]).toMatchObject([true, { v3: 'superseded', v5: 'processed' }]);
});

test('a death in reconcile does not hold an event again once an import has closed its gap', async () => {
  const asked = gate();
  const stack = new MemoryStack({}, { reconcile: asked.wait });
  await stack.deliver(v(2), v(4));
  stack.time += 6 * MINUTE;
  // This invocation never ends, so its lease runs out.
  void stack.handle('v4');
  await asked.reached;
  stack.time += MINUTE;
  await stack.import([v(3)]);
  expect([stack.changed(), stack.metric('OverdueGaps')]).toEqual([[2, 4], 0]);
});
