import { release } from '../../../core/operations/release';
import { replay } from '../../../core/operations/replay';
import { skip } from '../../../core/operations/skip';
import { MemoryStack, MINUTE, OPERATOR, v } from '../../support/memory-stack';
import { MEMBERSHIP } from '../../support/platform';
import { range } from '../../support/processes';

const CANCELLATION = v(3, { data: { status: 'cancelled' } });

/** A subscription at 2, whose version 3 throws in `handler`. */
async function failingIn(handler) {
  const stack = new MemoryStack({ retryFor: MINUTE });
  stack.inHandler = (call) => call.version === 3 && call.handler === handler && Promise.reject(new Error('broken'));
  await stack.deliver(v(2), CANCELLATION);
  return stack;
}

describe.each([
  ['pending', 0],
  ['failed', 5 * MINUTE],
])('an event that throws, and is %s', (state, wait) => {
  test('ends skipped, with who did it, and the versions behind it run', async () => {
    const stack = await failingIn('onChange');
    await stack.deliver(v(4), v(5));
    await stack.pass(wait);
    expect(stack.states()).toMatchObject({ v3: state, v4: 'held', v5: 'held' });
    await stack.act(skip, ['v3']);
    expect(stack.row('v3')).toMatchObject({ state: 'skipped', actedBy: OPERATOR, error: 'Error: broken' });
    expect(stack.changed()).toEqual([2, 4, 5]);
  });

  test('makes release refuse the events behind it, and is named', async () => {
    const stack = await failingIn('onChange');
    await stack.deliver(v(4));
    await stack.pass(wait);
    const { refused } = await stack.act(release, ['v4']);
    expect(refused.v4).toContain(`v3 (version 3, ${state}) is in the way`);
    expect(stack.row('v4').state).toBe('held');
  });
});

test('its version and summary are stored as a commit stores them, and no handler runs for it again', async () => {
  const committing = new MemoryStack();
  await committing.deliver(v(2), CANCELLATION);
  const { version, summary, organizationId } = committing.head();
  const stack = await failingIn('onChange');
  await stack.act(skip, ['v3']);
  expect(stack.head()).toMatchObject({ version, summary, organizationId });

  stack.calls.length = 0;
  await stack.deliver(CANCELLATION);
  await stack.pass(20 * MINUTE);
  expect(stack.calls).toEqual([]);
});

describe('where onChange may not have seen the state', () => {
  test.each([
    ['a later version', (stack) => stack.deliver(v(4))],
    ['a replay', (stack) => stack.act(replay, ['v3'])],
    ['an import of a later version', (stack) => stack.import([v(4)])],
  ])('the plan says so, and doctor warns until %s has given it', async (_, give) => {
    const stack = await failingIn('onChange');
    expect((await stack.act(skip, ['v3'])).notes[0]).toContain('onChange may not have seen the state in v3');
    await stack.pass(20 * MINUTE);
    expect(await stack.doctor('unseen')).toMatchObject({ level: 'warn', fix: expect.stringContaining('replay v3') });
    stack.inHandler = () => {};
    await give(stack);
    expect((await stack.doctor('unseen')).level).toBe('ok');
  });

  test('a twin, a replay of an older event, and a replay that fails and is skipped leave the warning', async () => {
    const stack = await failingIn('onChange');
    await stack.act(skip, ['v3']);
    await stack.deliver({ ...CANCELLATION, event_id: 'twin' });
    await stack.act(replay, ['v2', 'v3']);
    await stack.act(skip, ['v3']);
    expect(stack.states()).toEqual({ v2: 'processed', v3: 'skipped', twin: 'processed' });
    expect((await stack.doctor('unseen')).level).toBe('warn');
  });
});

test('where only the reaction throws, neither the plan nor doctor warns', async () => {
  const stack = await failingIn('on');
  expect(await stack.act(skip, ['v3'])).toEqual({ notes: [], refused: {} });
  expect((await stack.doctor('unseen')).level).toBe('ok');
});

test.each(['v2', 'v3'])('skipping a replay of %s changes no state', async (eventId) => {
  const stack = new MemoryStack();
  await stack.deliver(v(2), CANCELLATION);
  const { version, summary, storedAt } = stack.head();
  stack.inHandler = () => Promise.reject(new Error('broken'));
  await stack.act(replay, [eventId]);
  expect(await stack.act(skip, [eventId])).toEqual({ notes: [], refused: {} });
  expect(stack.row(eventId).state).toBe('skipped');
  expect(stack.head()).toMatchObject({ version, summary, storedAt });
  expect((await stack.doctor('unseen')).level).toBe('ok');
});

test('a failing notice can be skipped', async () => {
  const stack = new MemoryStack();
  stack.inHandler = () => Promise.reject(new Error('broken'));
  await stack.deliver(v(7, { event_type: MEMBERSHIP, data: { subject_id: 'member' } }));
  expect(await stack.act(skip, ['v7'])).toEqual({ notes: [], refused: {} });
  expect(stack.row('v7').state).toBe('skipped');
});

test('an event that is not failing is refused', async () => {
  const stack = new MemoryStack();
  await stack.deliver(v(2), v(4));
  expect((await stack.act(skip, ['v2', 'v4'])).refused).toEqual({
    v2: 'it is processed, and not failing',
    v4: 'it is held, and not failing',
  });
});

test('a skip that is stopped at any write is completed by running it again', async () => {
  for (const surviving of range(0, 7)) {
    const stack = await failingIn('onChange');
    await stack.deliver(v(4));
    await stack.pass(5 * MINUTE);
    let writes = 0;
    stack.fail(({ actor, method }) => actor === 'operator' && /replace|delete/.test(method) && writes++ === surviving);
    await stack.act(skip, ['v3']).catch(() => stack.act(skip, ['v3']));
    expect([surviving, stack.row('v3').state, stack.changed()]).toEqual([surviving, 'skipped', [2, 4]]);
  }
});
