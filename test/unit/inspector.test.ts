import { replay } from '../../core/operations/replay';
import { activityOf } from '../../core/queries/activity';
import { pulseOf } from '../../core/queries/pulse';
import { search } from '../../core/queries/search';
import { Actions, MAX_KEPT, PLAN_LASTS } from '../../inspector/server/actions';
import { events } from '../../inspector/server/reads';
import { HOUR, MemoryStack, MINUTE, OPERATOR, v } from '../support/memory-stack';
import { MEMBERSHIP } from '../support/platform';
import { range, until } from '../support/processes';

async function started(settings = {}) {
  const stack = new MemoryStack(settings);
  await stack.pass(MINUTE);
  return stack;
}

const other = (number, fields = {}) => v(2, { id: `sub${number}`, event_id: `e${number}`, ...fields });
const others = (count, from = 0) => range(from, count).map((number) => other(number));
const counted = ({ buckets }) => buckets.map(({ counts }) => counts);

async function rowsReadBy(stack, read) {
  stack.rowsRead = 0;
  await read();
  return stack.rowsRead;
}

test('a page of a rare filter stops reading, says how far it got, and the next pages miss nothing', async () => {
  const stack = await started();
  const rare = [0, 445, 446, 447, 448, 449, 450, 2499];
  for (const number of range(0, 2500)) {
    stack.time += Number(number % 7 === 0);
    await stack.store(other(number, rare.includes(number) ? { event_type: MEMBERSHIP } : {}));
  }
  for (const filter of [{ state: ['skipped'] }, { deliveryId: 'none' }, { correlationId: 'none' }]) {
    const page = await events(stack.operator, filter);
    expect(page).toEqual({ events: [], next: expect.any(String), searchedSince: expect.any(String) });
    expect(await events(stack.operator, { ...filter, after: page.next })).toEqual({ events: [] });
  }

  const first = await events(stack.operator, { type: MEMBERSHIP });
  const second = await events(stack.operator, { type: MEMBERSHIP, after: first.next });
  const ids = [...first.events, ...second.events].map(({ eventId }) => eventId);
  expect(ids.toSorted()).toEqual(rare.map((number) => `e${number}`).sort());
  expect(first.events.at(-1).receivedAt >= first.searchedSince).toBe(true);
  expect(second.events[0].receivedAt <= first.searchedSince).toBe(true);
  expect(second.next).toBeUndefined();
});

describe('activity', () => {
  test('counts each event in the stretch of its arrival, by what became of it', async () => {
    const stack = await started({ retryFor: MINUTE });
    await stack.deliver(other(0));
    await stack.pass(HOUR, HOUR);
    stack.inHandler = ({ context }) => context.eventId === 'e1' && Promise.reject(new Error('no'));
    await stack.deliver(other(1), v(2), v(4));
    await stack.pass(HOUR, 10 * MINUTE);
    await stack.store(other(2));
    await stack.quarantine(other(3));
    const activity = await activityOf(stack.operator, HOUR, 2);
    expect(counted(activity)).toEqual([
      { finished: 1, held: 1, failed: 1 },
      { pending: 1, quarantined: 1 },
    ]);
    expect(activity.completeFrom).toBeUndefined();
  });

  test('past its limit, says from when it is complete and counts nothing before that', async () => {
    const stack = await started();
    await stack.quarantine(other(99));
    await stack.deliver(...others(8));
    const activity = await activityOf(stack.operator, HOUR, 1, 5);
    expect(counted(activity)).toEqual([{ finished: 5 }]);
    expect(activity.completeFrom).toBe(stack.row('e2').receivedAt + 1);
  });

  test('calls no waiting event finished, however many wait', async () => {
    const stack = await started();
    for (const sample of others(30)) await stack.store(sample);
    expect(counted(await activityOf(stack.operator, HOUR, 1, 5))).toEqual([{ pending: 5 }]);
  });

  test('reads a bounded number of rows', async () => {
    const stack = await started();
    await stack.deliver(...others(600));
    expect(await rowsReadBy(stack, () => activityOf(stack.operator, HOUR, 1, 16))).toBeLessThan(120);
  });
});

describe('the pulse', () => {
  test('changes with each thing that happens, and not with time alone', async () => {
    const stack = await started();
    const marker = async () => (await pulseOf(stack.operator)).marker;
    const steps = [
      () => stack.store(v(2)),
      () => stack.work(),
      () => stack.deliver(v(4)),
      () => stack.deliver(v(3)),
      () => stack.quarantine(other(1)),
      () => stack.pauseHandlers(),
      () => stack.act(replay, ['v2']),
      () => stack.resumeHandlers(),
    ];
    for (const step of steps) {
      const before = await marker();
      await step();
      expect([String(step), await marker()]).not.toEqual([String(step), before]);
    }
    const atRest = await marker();
    await stack.pass(10 * MINUTE);
    expect(await marker()).toBe(atRest);
  });

  test('tells of a pause', async () => {
    const stack = await started();
    await stack.pauseHandlers();
    expect((await pulseOf(stack.operator)).pause).toMatchObject({ by: OPERATOR });
  });

  test('reads as few rows of a large table as of a small one', async () => {
    const stack = await started();
    await stack.deliver(...others(100));
    const few = await rowsReadBy(stack, () => pulseOf(stack.operator));
    await stack.deliver(...others(400, 100));
    expect(await rowsReadBy(stack, () => pulseOf(stack.operator))).toBe(few);
    expect(few).toBeLessThan(25);
  });
});

describe('search', () => {
  test.each([
    ['v2', 'event', 'v2'],
    ['e1', 'event', 'e1'],
    ['sub', 'subscription', 'sub'],
    ['sub2', 'subscription', 'sub2'],
    ['org_customer_demo', 'customer', 'org_customer_demo'],
    ['member', 'event', 'm1'],
    ['req_1', 'correlation', 'v2'],
    ['delivery', 'delivery', 'e2'],
  ])('takes %s for a %s', async (typed, kind, id) => {
    const stack = await started();
    await stack.deliver(
      v(2, { correlation_id: 'req_1' }),
      v(1, { id: 'member', event_id: 'm1', event_type: MEMBERSHIP }),
    );
    await stack.quarantine(other(1));
    await stack.store(other(2));
    expect(await search(stack.operator, typed)).toEqual({ matches: [{ kind, id }] });
  });

  test('says how far back it looked, if it did not reach the oldest event', async () => {
    const stack = await started();
    await stack.deliver(v(2, { correlation_id: 'req_old' }), ...others(5));
    const searchedSince = new Date(stack.row('e2').receivedAt).toISOString();
    expect(await search(stack.operator, 'req_old', 3)).toEqual({ matches: [], searchedSince });
    expect(await search(stack.operator, 'unknown')).toEqual({ matches: [] });
  });
});

describe('a plan', () => {
  async function planner() {
    const stack = await started();
    await stack.deliver(v(2), v(4));
    const receiver = { ...stack.operator, deployment: { processing: {} }, operatorName: async () => OPERATOR };
    const actions = new Actions({ get: async () => ({ receiver, canAct: true }), failed: (error) => error });
    const plan = async () => (await actions.plan({ action: 'release', ids: [], filter: { state: ['held'] } })).planId;
    return { stack, actions, plan };
  }

  test('leaves alone what has come to match since it was shown', async () => {
    const { stack, actions, plan } = await planner();
    const planId = await plan();
    await stack.deliver(other(1), v(4, { id: 'sub1', event_id: 'later' }));
    const { id } = await actions.run(planId);
    expect(await until(() => actions.job(id).result)).toEqual({
      ok: true,
      isWaiting: true,
      lines: ['Queued 1 event.', '1 event still waiting for the processor.'],
    });
    await stack.work();
    expect(stack.states()).toMatchObject({ v4: 'processed', later: 'held' });
  });

  test('expires', async () => {
    const { stack, actions, plan } = await planner();
    const planId = await plan();
    stack.time += PLAN_LASTS + 1;
    await expect(actions.run(planId)).rejects.toThrow(/has expired/);
  });

  test('is dropped once there are too many later ones', async () => {
    const { actions, plan } = await planner();
    const planId = await plan();
    for (const _ of range(0, MAX_KEPT)) await plan();
    await expect(actions.run(planId)).rejects.toThrow(/has expired/);
  });

  test('that fails on the way ends its job with the cause', async () => {
    const { stack, actions, plan } = await planner();
    const planId = await plan();
    stack.fail(({ method }) => method === 'replace', 100);
    const { id } = await actions.run(planId);
    expect(await until(() => actions.job(id).result)).toEqual({ ok: false, lines: ['the store is down'] });
  });
});
