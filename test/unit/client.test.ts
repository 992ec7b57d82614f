// The client's answers, on the real rules in memory.
import { readmit } from '../../core/operations/readmit';
import { clientOver } from '../../core/queries/client';
import { customerOf } from '../../core/queries/customer';
import { findEvents } from '../../core/queries/find-events';
import { DAY, MemoryStack, v } from '../support/memory-stack';
import { CANCELLED, MEMBERSHIP } from '../support/platform';
import { range } from '../support/processes';

const ORG = 'org_customer_demo';
const cancelled = (version, fields) => v(version, { event_type: CANCELLED, data: { status: 'cancelled' }, ...fields });
const of = (organization) => ({ tenant_id: organization, data: { organization_id: organization } });

function setUp(settings) {
  const stack = new MemoryStack(settings);
  const reader = { ...stack.operator, policy: async () => stack.settings, lastFound: new Map() };
  const client = clientOver((question) => question(reader));
  return { stack, client, kinds: async (id = ORG) => (await client.customer(id)).doubts.map(({ kind }) => kind) };
}

test('an unknown customer is not active, and an unknown subscription is undefined', async () => {
  const { client } = setUp();
  expect(await client.customer(ORG)).toEqual({ active: false, plans: [], subscriptions: [], doubts: [] });
  expect(await client.subscription('sub')).toBeUndefined();
});

test.each([[''], [' org'], ['  '], [undefined], [null], [7], ['x'.repeat(257)]])(
  '%p is refused as an id',
  async (id) => {
    const { client } = setUp();
    await expect(client.customer(id)).rejects.toThrow('Pass the organization_id');
    await expect(client.subscription(id)).rejects.toThrow('Pass the id');
  },
);

test('an activation counts before any processor has run, and is handled after', async () => {
  const { stack, client } = setUp();
  await stack.store(v(2));
  const subscriptions = [{ subscription: v(2).data, active: true, handled: false, doubts: [] }];
  expect(await client.customer(ORG)).toEqual({ active: true, plans: [v(2).data.plan_code], subscriptions, doubts: [] });
  await stack.work();
  expect(await client.subscription('sub')).toEqual({ ...subscriptions[0], handled: true });
});

test.each([
  ['a failing handler', (stack) => (stack.inHandler = () => Promise.reject(new Error('no mail'))), 0],
  ['a handler that has failed for good', (stack) => (stack.inHandler = () => Promise.reject(new Error())), 2 * DAY],
  ['a pause', (stack) => stack.pauseHandlers(), 0],
])('a cancellation counts behind %s', async (_, hinder, time) => {
  const { stack, client } = setUp();
  await stack.deliver(v(2));
  await hinder(stack);
  await stack.deliver(v(3), cancelled(4));
  await stack.pass(time, DAY / 4);
  expect(stack.head().version).toBe(2);
  expect(await client.subscription('sub')).toMatchObject({ active: false, handled: false, doubts: [] });
});

test('plans are those of the active subscriptions, once each, by activeStatuses in any case', async () => {
  const { stack, client } = setUp({ activeStatuses: ['ACTIVE', 'trialing'] });
  const terms = [
    ['active', 'pro'],
    ['Trialing', 'team'],
    ['active', 'pro'],
    ['cancelled', 'old'],
    ['active', null],
  ];
  for (const [at, [status, plan_code]] of terms.entries())
    await stack.store(v(1, { id: `sub${at}`, event_id: `e${at}`, data: { status, plan_code } }));
  const { plans, subscriptions } = await client.customer(ORG);
  expect([plans, subscriptions.length]).toEqual([['pro', 'team'], 5]);
});

describe('a doubt', () => {
  test('of a gap leaves the state before it, and ends when the gap is filled', async () => {
    const { stack, client, kinds } = setUp();
    await stack.deliver(v(2));
    const since = new Date(stack.time).toISOString();
    await stack.store(cancelled(4));
    expect(await client.customer(ORG)).toMatchObject({
      active: true,
      doubts: [{ kind: 'gap', subscriptionId: 'sub', since }],
    });
    await stack.store(v(3));
    expect([(await client.customer(ORG)).active, await kinds()]).toEqual([false, []]);
  });

  test('is all that shows of a subscription with no state', async () => {
    const { stack, client } = setUp();
    await stack.deliver(cancelled(4));
    expect(await client.customer(ORG)).toMatchObject({ subscriptions: [], doubts: [{ kind: 'gap' }] });
    expect(await client.subscription('sub')).toBeUndefined();
  });

  test('of a lapse comes after lapseWindow, and a renewal ends it before it has run', async () => {
    const { stack, kinds } = setUp({ lapseWindow: DAY });
    const until = (days) => ({ data: { current_period_end: new Date(stack.time + days * DAY).toISOString() } });
    await stack.deliver(v(2, until(1)));
    stack.time += 1.5 * DAY;
    expect(await kinds()).toEqual([]);
    stack.time += DAY;
    expect(await kinds()).toEqual(['lapsed']);
    await stack.store(v(3, until(30)));
    expect(await kinds()).toEqual([]);
  });

  test('of a contradiction shows before and after the twin has run, until a later version', async () => {
    const { stack, kinds } = setUp();
    await stack.deliver(v(2));
    await stack.store(cancelled(2, { event_id: 'twin' }));
    expect(await kinds()).toEqual(['contradiction']);
    await stack.work();
    expect(await kinds()).toEqual(['contradiction']);
    await stack.store(v(3));
    expect(await kinds()).toEqual([]);
  });

  test('of a refused event shows even for a new subscription, until it is readmitted', async () => {
    const { stack, client, kinds } = setUp();
    await stack.quarantine(v(2));
    expect(await kinds()).toEqual(['refused']);
    await stack.act(
      readmit(async () => undefined),
      ['v2'],
    );
    expect(await client.customer(ORG)).toMatchObject({ active: true, doubts: [] });
  });
});

describe('a subscription that moves to another customer', () => {
  test.each([
    ['an event', (stack) => stack.deliver(v(3, of('org_new')))],
    ['an import', (stack) => stack.import([v(3, of('org_new'))])],
  ])('by %s counts for the new one only, and the old one is told where it went', async (_, move) => {
    const { stack, client } = setUp();
    await stack.import([v(1)]);
    await stack.deliver(cancelled(2));
    await move(stack);
    expect(await client.customer(ORG)).toEqual({ active: false, plans: [], subscriptions: [], doubts: [] });
    expect((await client.customer('org_new')).active).toBe(true);
    await stack.sweep();
    const { answer } = await customerOf(stack.operator, ORG, 8);
    expect(answer.findings).toContainEqual({
      text: 'sub now belongs to org_new.',
      command: ['customers', 'show', 'org_new'],
    });
    const events = [];
    for await (const { eventId } of findEvents(stack.operator, { organization: ORG })) events.push(eventId);
    expect(events).toEqual(['v2']);
  });

  test('makes the new one active by no held event', async () => {
    const { stack, client } = setUp();
    await stack.deliver(v(2), v(4, of('org_new')));
    expect(await client.customer('org_new')).toMatchObject({
      active: false,
      subscriptions: [],
      doubts: [{ kind: 'gap' }],
    });
    expect((await customerOf(stack.operator, 'org_new', 8)).answer.headline).toContain('has no active subscription');
  });
});

test('an erased customer is not active', async () => {
  const { stack, client } = setUp();
  await stack.deliver(v(2));
  await stack.erase();
  expect(await client.customer(ORG)).toEqual({ active: false, plans: [], subscriptions: [], doubts: [] });
});

test('after import --replace, the events that it undid do not count', async () => {
  const { stack, client } = setUp();
  await stack.deliver(v(2), cancelled(3));
  await stack.import([v(2)], { replace: true });
  expect(await client.subscription('sub')).toMatchObject({ active: true, handled: true, doubts: [] });
});

test.each([3, 300])('with %i events and members, a question takes three rounds and the same few rows', async (size) => {
  const { stack, client } = setUp();
  for (const version of range(1, size)) {
    const member = { event_id: `m${version}`, event_type: MEMBERSHIP, id: `member${version}` };
    await stack.deliver(v(version), v(1, member));
  }
  await stack.store(v(size + 1));
  let rounds = 0;
  let round;
  // The calls that are waiting together go on together.
  stack.beforeStoreCall = () => {
    round ??= new Promise((resolve) => setTimeout(resolve)).then(() => {
      rounds++;
      round = undefined;
    });
    return round;
  };
  stack.rowsRead = 0;
  expect((await client.customer(ORG)).subscriptions[0].subscription.resource_version).toBe(size + 1);
  expect(rounds).toBe(3);
  expect(stack.rowsRead).toBeLessThanOrEqual(8);

  // Once it has been handled, and the customer is known, one round is enough.
  await stack.work();
  rounds = 0;
  await client.customer(ORG);
  expect(rounds).toBe(1);
});
