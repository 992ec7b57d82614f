// The version line against the states that the head really had.
import { replay } from '../../core/operations/replay';
import { skip } from '../../core/operations/skip';
import { eventDetails } from '../../core/queries/event-details';
import { factsOf } from '../../core/queries/facts';
import { versionLine } from '../../core/queries/version-line';
import { MemoryStack, MINUTE, v } from '../support/memory-stack';
import { range } from '../support/processes';

const on = (plan_code, version) => v(version, { event_id: `${plan_code}${version}`, data: { plan_code } });

/** Every step, read `size` at a time from the newest back. */
async function stepsOf(stack, size = 25) {
  const facts = await factsOf(stack.operator, 'sub');
  let line = await versionLine(stack.operator, facts, size);
  const steps = [...line.steps];
  for (let pages = 0; line.earlierBelow !== undefined && pages < 100; pages++) {
    line = await versionLine(stack.operator, facts, size, line.earlierBelow);
    steps.unshift(...line.steps);
  }
  return steps;
}

async function started(handlers = {}) {
  const stack = new MemoryStack({ gapWindow: MINUTE, retryFor: MINUTE }, handlers);
  await stack.pass(MINUTE);
  return stack;
}

/** Those that `play` delivered. */
const eventsIn = (stack) => Object.keys(stack.states()).filter((id) => id.startsWith('p'));

/** Plays a random history in which each state has a plan of its own. Returns each state that the head had. */
async function play(seed) {
  let state = seed * 7919;
  const below = (limit) => {
    state = (state * 48271) % 2147483647;
    return state % limit;
  };
  let made = 0;
  const near = (from, to) => on(`p${made++}_`, Math.max(1, (stack.head()?.version ?? 1) + from + below(to - from + 1)));
  const stack = await started({ reconcile: async () => near(-1, 4).data });
  const stored = [];
  const watch = () => {
    stack.time++;
    const { version, summary } = stack.head() ?? {};
    const plan = summary && JSON.parse(summary).plan_code;
    if (summary && plan !== stored.at(-1)?.plan) stored.push({ version, plan });
  };
  stack.beforeStoreCall = watch;
  const oneOf = (ids) => ids[below(ids.length)];
  const moves = [
    () => stack.deliver(near(1, 1)),
    () => stack.deliver(near(1, 3)),
    () => stack.deliver(near(0, 0)),
    () => stack.deliver(near(-3, -1)),
    () => stack.import([near(-1, 3)]),
    () => seed % 2 && stack.import([near(-3, 1)], { replace: true }),
    () => stack.reconcile(),
    () => stack.pass(2 * MINUTE),
    () => eventsIn(stack).length > 0 && stack.act(replay, [oneOf(eventsIn(stack))]),
    async () => {
      const failing = near(1, 1);
      stack.inHandler = () => Promise.reject(new Error('down'));
      await stack.deliver(failing);
      stack.inHandler = () => {};
      if (below(3) > 0) await stack.act(skip, [failing.event_id]);
    },
  ];
  for (const _ of range(0, 25)) await moves[below(moves.length)]();
  watch();
  return { stack, stored };
}

test.each(range(1, 40))('history %i: the line has the states that were stored, in order', async (seed) => {
  const { stack, stored } = await play(seed);
  const steps = await stepsOf(stack, [2, 5, 100][seed % 3]);
  const applied = steps.filter(({ applied }) => applied);
  expect(applied.map(({ version, plan }) => ({ version, plan }))).toEqual(stored);
  expect(steps.filter(({ current }) => current)).toEqual(applied.slice(-1));
  const oldPlans = applied.map(({ changes }) => changes?.find(({ field }) => field === 'plan_code').from);
  expect(oldPlans).toEqual([undefined, ...stored.slice(0, -1).map(({ plan }) => plan)]);
  expect(steps.map(({ eventId }) => eventId)).toEqual(expect.arrayContaining(eventsIn(stack)));
});

test('a state far below the versions that it replaced is on the first page', async () => {
  const stack = await started();
  await stack.deliver(...range(2, 10).map((version) => on('basic', version)));
  stack.time++;
  await stack.import([on('team', 2)], { replace: true });
  const { steps } = await versionLine(stack.operator, await factsOf(stack.operator, 'sub'), 2);
  expect(steps).toMatchObject([
    { version: 11, outcome: 'undone' },
    { version: 2, outcome: 'imported', current: true },
  ]);
});

test("an event's details compare it with the stored state, and a late one with nothing", async () => {
  const stack = await started();
  await stack.deliver(on('basic', 2));
  await stack.import([on('team', 5)]);
  await stack.deliver(on('starter', 4), on('twin', 5), on('pro', 6));
  const changed = async (id) => (await eventDetails(stack.operator, id))[0].changed;
  expect(await changed('pro6')).toMatchObject({ sinceVersion: 5, fields: [{ from: 'team', to: 'pro' }] });
  expect(await changed('starter4')).toBeUndefined();
});

test('rows that do not say whether they set the state are unknown only where that is in doubt', async () => {
  const stack = await started();
  await stack.deliver(on('basic', 2), on('team', 3), on('twin', 3), on('pro', 4), on('max', 5), on('other', 5));
  for (const row of stack.tables.inbox.rows()) await stack.tables.inbox.replace(row, { ...row, setStateAt: undefined });
  expect(await stepsOf(stack)).toMatchObject([
    { plan: 'basic', applied: true },
    { plan: 'team', applied: 'unknown' },
    { plan: 'twin', applied: 'unknown' },
    { plan: 'pro', applied: true, changes: undefined, reason: 'The state before it is unknown.' },
    { plan: 'max', applied: true, current: true, changes: [{ from: 'pro', to: 'max' }] },
    { plan: 'other', applied: false, outcome: 'twin' },
  ]);
});

test('doctor counts the commonest errors, and keeps their messages out of a log', async () => {
  const stack = await started();
  stack.inHandler = ({ value }) => Promise.reject(new Error(value.id === 'sub0' ? 'rare' : 'common'));
  await stack.deliver(...range(0, 3).map((at) => v(2, { id: `sub${at}`, event_id: `e${at}` })));
  await stack.pass(3 * MINUTE);
  expect((await stack.doctor('failed')).detail).toMatch(/^3 events failed\. 2 with: .*common \| 1 with: .*rare$/);
  stack.operator.hidesErrors = true;
  expect((await stack.doctor('failed')).detail).not.toMatch(/common|rare/);
});
