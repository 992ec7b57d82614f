// Erased content never returns, and what was erased leaves no gap.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { carryOutErase, planErase } from '../../../core/operations/erase';
import { readmit } from '../../../core/operations/readmit';
import { findEvents } from '../../../core/queries/find-events';
import { gate, MemoryStack, MINUTE, OPERATOR, v } from '../../support/memory-stack';

/** In every summary, and in no id. */
const CONTENT = v(2).data.payment_reference;
const readmitAll = readmit(async () => undefined);

/** Where an erase is once it has emptied the events. */
const beforeItsHeads = ({ actor, table, method }) =>
  actor === 'operator' && table === 'subscriptions' && method === 'getMany';

function expectNothingLeft(stack) {
  expect(JSON.stringify(Object.values(stack.tables).map((table) => table.rows()))).not.toContain(CONTENT);
}

describe('while reconcile is in flight', () => {
  test.each([3, 4, 9])('its answer at version %i is dropped, and onChange does not get it', async (version) => {
    const asking = gate();
    const stack = new MemoryStack({}, { reconcile: () => asking.wait().then(() => v(version).data) });
    await stack.deliver(v(2), v(4));
    stack.time += 6 * MINUTE;
    const running = stack.handle('v4');
    await asking.reached;
    const erasing = stack.erase();
    await nextTurn();
    asking.open();
    await Promise.all([running, erasing]);
    await stack.pass(10 * MINUTE);
    expectNothingLeft(stack);
    expect(stack.changed()).toEqual([2]);
  });

  test('an answer that is just being stored is erased too', async () => {
    const stack = new MemoryStack({}, { reconcile: () => v(9).data });
    await stack.deliver(v(2), v(4));
    stack.time += 6 * MINUTE;
    const storing = stack.pause(({ method, args }) => method === 'replace' && args[1].version === 9);
    const running = stack.handle('v4');
    await storing.reached;
    const erasing = stack.erase().then(() => stack.calls.length);
    await nextTurn();
    storing.open();
    const [callsWhenErased] = await Promise.all([erasing, running]);
    await stack.pass(10 * MINUTE);
    expectNothingLeft(stack);
    expect(stack.calls).toHaveLength(callsWhenErased);
  });
});

test('erase waits for a running handler, and drops the summary that it commits', async () => {
  const stack = new MemoryStack();
  const slow = gate();
  stack.inHandler = slow.wait;
  const running = stack.deliver(v(2));
  await slow.reached;
  const erasing = stack.erase();
  await nextTurn();
  slow.open();
  await Promise.all([running, erasing]);
  expectNothingLeft(stack);
});

describe('a readmit', () => {
  test("that lands between erase's scan and its writes is erased before it runs", async () => {
    const stack = new MemoryStack();
    await stack.quarantine(v(2));
    const plan = await planErase(stack.operator, 'org_customer_demo');
    const { choices } = await readmitAll.plan(stack.operator, { ids: ['v2'] });
    await readmitAll.carryOut(stack.operator, choices, OPERATOR);
    await carryOutErase(stack.operator, plan, OPERATOR);
    await stack.pass(MINUTE);
    expectNothingLeft(stack);
    expect(stack.calls).toEqual([]);
  });

  test("that lands and runs between erase's scan and its writes leaves no summary", async () => {
    const stack = new MemoryStack();
    await stack.quarantine(v(2));
    const plan = await planErase(stack.operator, 'org_customer_demo');
    await stack.act(readmitAll, ['v2']);
    expect(stack.head().summary).toContain(CONTENT);
    await carryOutErase(stack.operator, plan, OPERATOR);
    expectNothingLeft(stack);
  });

  test('that read the event before the erase, and writes after it, is refused', async () => {
    const stack = new MemoryStack();
    await stack.quarantine(v(2));
    const admitting = stack.pause(({ table, method }) => table === 'inbox' && method === 'replace');
    const readmitting = stack.act(readmitAll, ['v2']);
    await admitting.reached;
    await stack.erase();
    admitting.open();
    expect((await readmitting).refused).toEqual({ v2: expect.stringContaining('was erased') });
    expectNothingLeft(stack);
    expect(stack.calls).toEqual([]);
  });
});

test.each([
  ['pending', (stack) => stack.store(v(3), { rings: false }), 4],
  ['failing', (stack) => stack.deliver(v(3)), 4],
  ['held', (stack) => stack.deliver(v(4)), 5],
  ['quarantined', (stack) => stack.quarantine(v(3)), 4],
])('a version that is erased while %s leaves no gap: the next one runs at once', async (_, arrange, next) => {
  const stack = new MemoryStack();
  stack.inHandler = ({ version }) => version === 3 && Promise.reject(new Error('no account'));
  await stack.deliver(v(2));
  await arrange(stack);
  await stack.erase();
  await stack.deliver(v(next));
  expect(stack.changed()).toEqual([2, next]);
});

test('an erased twin does not close the gap below its own version', async () => {
  const stack = new MemoryStack();
  await stack.deliver(v(2), { ...v(4), event_id: 'twin' });
  await stack.erase();
  stack.time += 1;
  await stack.deliver(v(4));
  await stack.deliver(v(3));
  expect(stack.changed()).toEqual([2, 3, 4]);
});

test.each([
  ['before the processor has seen it', (stack) => stack.store(v(4), { rings: false })],
  ['in the quarantine', (stack) => stack.quarantine(v(4))],
])('an event that is erased %s is still listed under its customer', async (_, arrange) => {
  const stack = new MemoryStack();
  await stack.sweep();
  await arrange(stack);
  await stack.erase();
  const found = [];
  for await (const row of findEvents(stack.operator, { organization: 'org_customer_demo' })) found.push(row);
  expect(found).toMatchObject([{ eventId: 'v4', state: 'superseded' }]);
});

test('an erase that is stopped after the event in the way leaves the stream moving', async () => {
  const stack = new MemoryStack();
  stack.inHandler = ({ version }) => version === 3 && Promise.reject(new Error('no account'));
  await stack.deliver(v(2), v(3));
  const plan = await planErase(stack.operator, 'org_customer_demo');
  await stack.deliver(v(4));
  stack.fail(beforeItsHeads);
  await expect(carryOutErase(stack.operator, plan, OPERATOR)).rejects.toThrow('the store is down');
  await stack.pass(MINUTE);
  expect(stack.changed()).toEqual([2, 4]);
});

test('an event that is held behind one just as that is erased goes on, although the erase is then stopped', async () => {
  const stack = new MemoryStack();
  stack.inHandler = ({ version }) => version === 3 && Promise.reject(new Error('no account'));
  await stack.deliver(v(2), v(3));
  const plan = await planErase(stack.operator, 'org_customer_demo');
  const emptying = stack.pause(({ actor, args }) => actor === 'operator' && args[1]?.state === 'superseded');
  const erasing = carryOutErase(stack.operator, plan, OPERATOR);
  await emptying.reached;
  await stack.deliver(v(4));
  stack.fail(beforeItsHeads);
  emptying.open();
  await expect(erasing).rejects.toThrow('the store is down');
  await stack.pass(MINUTE);
  expect([stack.changed(), stack.row('v3').dueAt]).toEqual([[2, 4], undefined]);
});

test('an erase that is run again waits for a handler whose event the first one erased', async () => {
  const stack = new MemoryStack();
  const handling = gate();
  stack.inHandler = () => handling.wait();
  await stack.store(v(2), { rings: false });
  const running = stack.handle('v2');
  await handling.reached;
  stack.fail(beforeItsHeads);
  await expect(stack.erase()).rejects.toThrow('the store is down');
  const planning = planErase(stack.operator, 'org_customer_demo');
  await nextTurn();
  handling.open();
  const [plan] = await Promise.all([planning, running]);
  expect(plan.subscriptions).toHaveLength(1);
  await carryOutErase(stack.operator, plan, OPERATOR);
  expectNothingLeft(stack);
});

describe('a refused delivery that reaches the quarantine only after the last scan', () => {
  /** `late` is quarantined while erase waits. */
  async function eraseWith(late) {
    const stack = new MemoryStack();
    await stack.deliver(v(2));
    const { sleep } = stack.operator;
    stack.operator.sleep = (milliseconds) => stack.quarantine(late).then(() => sleep(milliseconds));
    await stack.erase();
    expect(stack.tables.quarantine.rows()).toHaveLength(1);
    return stack;
  }

  test('is erased if it is a copy of an erased event', async () => {
    expectNothingLeft(await eraseWith(v(2)));
  });

  test('is kept if it is new', async () => {
    expect((await eraseWith(v(3))).tables.quarantine.rows()[0].event).toContain(CONTENT);
  });

  test('is not waited for if the customer has had no event lately', async () => {
    const stack = new MemoryStack();
    await stack.deliver(v(2));
    stack.time += 2 * MINUTE;
    const before = stack.time;
    await stack.erase();
    expect(stack.time).toBe(before);
  });
});

test('an import that is overtaken tries again with the same row, so an erase of that row leaves nothing', async () => {
  const stack = new MemoryStack();
  const commit = stack.pause(({ method, args }) => method === 'replace' && args[1].lastCommit?.moved);
  const importing = stack.import([v(5)]);
  await commit.reached;
  await stack.pass(MINUTE);
  commit.open();
  await importing;
  expect([stack.head().version, stack.states()]).toEqual([5, { [stack.head().lastCommit.eventId]: 'processed' }]);
});
