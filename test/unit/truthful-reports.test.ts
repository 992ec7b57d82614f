import { checkSweeper } from '../../core/health/sweeper';
import { withoutObjection } from '../../core/operations/event-action';
import { readmit } from '../../core/operations/readmit';
import { replay } from '../../core/operations/replay';
import { quarantineRow } from '../../core/store/quarantine';
import { handlerList } from '../../core/stream/handlers';
import { HOUR, MemoryStack, MINUTE, v } from '../support/memory-stack';
import { ACTIVATED, CANCELLED, CHANGED } from '../support/platform';

describe('a stored error', () => {
  async function stored(error) {
    const stack = new MemoryStack();
    stack.inHandler = () => Promise.reject(error);
    await stack.deliver(v(1));
    expect(JSON.stringify(stack.logs)).not.toContain('db.internal');
    return stack.row('v1').error;
  }
  const refused = (port) => Object.assign(new Error(`connect db.internal:${port}`), { code: 'ECONNREFUSED' });

  test("keeps its cause, an AggregateError's members and their codes, which the log does not", async () => {
    expect(await stored(new TypeError('fetch failed', { cause: new AggregateError([refused(1), refused(2)]) }))).toBe(
      'TypeError: fetch failed; caused by AggregateError [Error (ECONNREFUSED): connect db.internal:1; Error (ECONNREFUSED): connect db.internal:2]',
    );
  });

  test('keeps its cause behind a long message, and stays short however many there are', async () => {
    expect(await stored(new Error('x'.repeat(9000), { cause: refused(1) }))).toContain('ECONNREFUSED');
    let deep = refused(1);
    for (let at = 0; at < 1000; at++) deep = new AggregateError(Array(50).fill(deep), 'y'.repeat(900), { cause: deep });
    expect((await stored(deep)).length).toBeLessThanOrEqual(2000);
  });

  test('survives a cycle and getters that throw', async () => {
    const loop = new Error('loop');
    loop.cause = loop;
    expect(await stored(loop)).toBe('Error: loop; caused by (the same error)');
    const hostile = new Error();
    for (const key of ['stack', 'message', 'cause', 'code', 'errors'])
      Object.defineProperty(hostile, key, { get: () => JSON.parse('') });
    expect(await stored(hostile)).toBe('Error: (unreadable)');
  });
});

describe('doctor', () => {
  test('fails until the sweeper has run, and when it has stopped', async () => {
    const stack = new MemoryStack();
    const level = async () => (await checkSweeper(stack.operator.control, stack.time)).level;
    expect(await level()).toBe('fail');
    await stack.pass(MINUTE);
    expect(await level()).toBe('ok');
    stack.time += 4 * MINUTE;
    expect(await level()).toBe('fail');
  });
});

describe("replay's plan", () => {
  async function history() {
    const stack = new MemoryStack();
    delete stack.handlers.on[ACTIVATED];
    await stack.deliver(
      v(2, { event_type: ACTIVATED }),
      v(3, { event_type: CHANGED }),
      v(1, { event_type: CANCELLED }),
    );
    stack.calls.length = 0;
    return stack;
  }

  test('counts just the reactions that then run', async () => {
    const stack = await history();
    stack.operator.listHandlers = async () => handlerList(stack.handlers);
    expect(stack.row('v1').state).toBe('superseded');
    expect((await stack.act(replay, ['v1', 'v2', 'v3'])).notes).toEqual([
      '1 reaction will run again:',
      `  1 of ${CHANGED}`,
      '1 reaction will run for events that are not processed:',
      `  1 of ${CANCELLED}`,
    ]);
    const reacted = stack.calls.filter(({ handler }) => handler === 'on').map(({ value }) => value.event_type);
    expect(reacted.sort()).toEqual([CANCELLED, CHANGED].sort());
    expect((await stack.act(replay, ['v2'])).notes).toEqual([
      'No reaction will run, but onChange gets each state that is current or new.',
    ]);
  });

  test('says that it is unsure where the processor cannot be asked', async () => {
    const { notes } = await (await history()).act(replay, ['v2', 'v3']);
    expect(notes[0]).toBe('2 reactions will run again, where you have a handler for the type:');
  });
});

test('readmit counts only the events that it then admits', async () => {
  const stack = new MemoryStack({ retention: HOUR });
  const [expired, conflicting] = [v(1), v(1, { id: 'other', event_id: 'taken' })];
  await stack.pass(MINUTE);
  await stack.deliver(expired);
  await stack.pass(2 * HOUR, 2 * MINUTE);
  await stack.deliver(conflicting);
  const twin = v(2);
  for (const sample of [
    expired,
    { ...conflicting, producer: 'another' },
    twin,
    { ...twin, producer: 'another' },
    v(3, { event_id: 'refused' }),
  ])
    await stack.quarantine(sample);
  // Its header named another id than its body, under which it would be admitted.
  const renamed = { ...conflicting, producer: 'a third' };
  const header = { eventId: 'header', eventType: renamed.event_type, deliveryId: 'delivery' };
  await stack.receiver.quarantine.add(
    quarantineRow({ value: renamed, text: JSON.stringify(renamed) }, header, stack.time, {
      code: 'x',
      reason: 'x',
    }),
  );

  const action = readmit(async (text) => (text.includes('"refused"') ? { reason: 'out of scope' } : undefined));
  const { choices } = await action.plan(stack.operator, { ids: [], state: ['quarantined'] });
  const counted = withoutObjection(choices);
  expect([choices.length, counted.map(({ eventId }) => eventId)]).toEqual([6, ['v2']]);
  expect(withoutObjection(await action.carryOut(stack.operator, counted, 'operator'))).toHaveLength(1);
});
