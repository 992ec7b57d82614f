// Rules of the stream that need an order of events which the simulation seldom meets, or an exact time.
import { release } from '../../core/operations/release';
import { replay } from '../../core/operations/replay';
import { skip } from '../../core/operations/skip';
import { DAY, gate, HOUR, MemoryStack, MINUTE, TIMEOUT, v } from '../support/memory-stack';

function failWhen(stack, matches) {
  stack.inHandler = (call) => {
    if (matches(call)) throw new Error('the handler failed');
  };
}

/** Starts a run that never comes back from its handler, and lets its lease end. */
async function dieIn(stack, eventId) {
  const stuck = gate();
  stack.inHandler = stuck.wait;
  void stack.handle(eventId);
  await stuck.reached;
  stack.time += 2 * TIMEOUT;
}

describe('a gap', () => {
  test('holds no version below one that onChange has been given', async () => {
    const stack = new MemoryStack();
    failWhen(stack, ({ version }) => version === 5);
    await stack.deliver(v(1), v(5));
    await stack.act(release, ['v5']);
    await stack.deliver(v(3));
    expect(stack.reacted()).toEqual(['v1', 'v3']);
    expect(stack.changed()).toEqual([1]);
  });

  test('is not closed by an erased answer from reconcile, since the real event can still come', async () => {
    const stack = new MemoryStack({}, { reconcile: () => v(4).data });
    await stack.deliver(v(1));
    await stack.reconcile();
    await stack.import([v(1)], { replace: true });
    await stack.erase();
    await stack.deliver(v(5));
    expect(stack.row('v5').state).toBe('held');
  });

  test('that one answer from reconcile has reached is not asked about again', async () => {
    const reconcile = jest.fn(() => v(7).data);
    const stack = new MemoryStack({}, { reconcile });
    await stack.deliver(v(1), v(3), v(6));
    await stack.pass(stack.settings.gapWindow + MINUTE);
    expect(stack.changed()).toEqual([1, 3, 6, 7]);
    expect(reconcile).toHaveBeenCalledTimes(1);
  });

  test('stays open when the answer from reconcile is one short of it', async () => {
    const stack = new MemoryStack({}, { reconcile: () => v(2).data });
    await stack.deliver(v(1), v(4));
    await stack.pass(stack.settings.gapWindow + MINUTE);
    expect([stack.row('v4').state, stack.metric('OverdueGaps')]).toEqual(['held', 1]);
  });

  test('sets off its alarm when reconcile kills the process', async () => {
    const stuck = gate();
    const stack = new MemoryStack({}, { reconcile: stuck.wait });
    await stack.deliver(v(1), v(3));
    stack.time += stack.settings.gapWindow;
    void stack.handle('v3');
    await stuck.reached;
    stack.time += 2 * TIMEOUT;
    stack.handlers.reconcile = () => v(3).data;
    await stack.handle('v3');
    expect(stack.metric('OverdueGaps')).toBe(1);
  });
});

describe('a failing event', () => {
  test('waits as long as it has been failing, from 5 seconds to 15 minutes, and has its last try at retryFor', async () => {
    const stack = new MemoryStack({ retryFor: HOUR });
    failWhen(stack, () => true);
    await stack.deliver(v(1));
    const waits = [];
    while (stack.row('v1').state === 'pending' && waits.length < 20) {
      waits.push((stack.row('v1').retry.nextAt - stack.time) / 1000);
      stack.time = stack.row('v1').retry.nextAt;
      await stack.handle('v1');
    }
    expect(waits).toEqual([5, 5, 10, 20, 40, 80, 160, 320, 640, 900, 900, 520]);
  });

  test('counts one try when the process dies just after it has recorded the failure', async () => {
    const stack = new MemoryStack();
    failWhen(stack, () => true);
    stack.fail(() => stack.row('v1')?.retry, Infinity);
    await stack.deliver(v(1)).catch(() => {});
    stack.beforeStoreCall = () => {};
    stack.inHandler = () => {};
    await stack.pass(2 * MINUTE);
    expect(stack.calls.map(({ context }) => context.attempt)).toEqual([1, 2, 2]);
  });

  test('is failed by deaths only when three come in a row', async () => {
    const stack = new MemoryStack({ retryFor: DAY });
    await stack.store(v(1), { rings: false });
    const throwOnce = async () => {
      failWhen(stack, () => true);
      await stack.handle('v1');
      stack.time += HOUR;
      await stack.handle('v1');
      stack.time += HOUR;
    };
    for (let deaths = 0; deaths < 2; deaths++) {
      await dieIn(stack, 'v1');
      await throwOnce();
    }
    await dieIn(stack, 'v1');
    stack.time += DAY;
    stack.inHandler = () => {};
    await stack.pass(MINUTE);
    expect(stack.row('v1').state).toBe('processed');
  });

  test('stays failed when it is rung for behind an earlier one', async () => {
    const stack = new MemoryStack({ retryFor: MINUTE });
    failWhen(stack, ({ version }) => version > 1);
    await stack.deliver(v(1), v(3));
    await stack.act(release, ['v3']);
    await stack.pass(3 * MINUTE);
    await stack.deliver(v(2));
    await stack.handle('v3');
    expect(stack.states()).toMatchObject({ v2: 'pending', v3: 'failed' });
  });

  test('is not held again at the gap that it has passed', async () => {
    const stack = new MemoryStack({ onGap: 'apply' });
    await stack.deliver(v(1), v(3));
    failWhen(stack, () => true);
    await stack.pass(stack.settings.gapWindow + MINUTE);
    await stack.import([v(1)], { replace: true });
    stack.settings.onGap = 'hold';
    stack.inHandler = () => {};
    await stack.pass(2 * MINUTE);
    expect(stack.row('v3').state).toBe('processed');
  });
});

test('the next version runs however many twins are failing before it', async () => {
  const stack = new MemoryStack();
  await stack.deliver(v(1));
  failWhen(stack, ({ version }) => version === 1);
  for (let twin = 0; twin < 30; twin++) await stack.deliver(v(1, { event_id: `twin${twin}` }));
  await stack.deliver(v(2));
  expect(stack.changed()).toEqual([1, 2]);
});

test('an answer from reconcile at the stored version is superseded, and has no reaction to skip', async () => {
  const reconcile = () => v(1, { data: { status: 'cancelled' } }).data;
  const stack = new MemoryStack({}, { reconcile, onEvent: () => {} });
  await stack.deliver(v(1));
  await stack.reconcile();
  await stack.pass(MINUTE);
  const answers = stack.tables.inbox.rows().filter(({ eventType }) => eventType === 'gvhook.reconciled');
  expect(answers.map(({ state }) => state)).toEqual(['superseded']);
  expect(stack.metric('SkippedReactions')).toBe(0);
});

describe('a replay', () => {
  test("of a twin gives onChange the stored state, not the twin's", async () => {
    const stack = new MemoryStack();
    await stack.deliver(v(1), v(1, { event_id: 'twin', data: { status: 'cancelled' } }));
    await stack.act(replay, ['twin']);
    const given = stack.calls.filter(({ handler }) => handler === 'onChange');
    expect(given.map(({ value }) => value.status)).toEqual(['active', 'active']);
  });

  test('is not marked as done by a slow processor that is finishing the run before it', async () => {
    const stack = new MemoryStack();
    await stack.store(v(1), { rings: false });
    const slow = stack.pause(({ table, method }) => table === 'inbox' && method === 'replace' && stack.head()?.version);
    const first = stack.handle('v1');
    await slow.reached;
    await stack.handle('v1');
    const { choices } = await replay.plan(stack.operator, { ids: ['v1'] });
    await replay.carryOut(stack.operator, choices, 'an-operator');
    slow.open();
    await first;
    await stack.work();
    expect(stack.reacted()).toEqual(['v1', 'v1']);
  });

  test('that gives onChange a skipped state ends the warning, although its reaction fails', async () => {
    const stack = new MemoryStack();
    failWhen(stack, () => true);
    await stack.deliver(v(1));
    await stack.act(skip, ['v1']);
    expect((await stack.doctor('unseen')).level).toBe('warn');
    failWhen(stack, ({ handler }) => handler === 'on');
    await stack.act(replay, ['v1']);
    expect((await stack.doctor('unseen')).level).toBe('ok');
  });
});
