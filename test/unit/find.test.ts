// The questions that the commands ask of the tables.
import { skip } from '../../core/operations/skip';
import { customerOf } from '../../core/queries/customer';
import { answerForSubscription } from '../../core/queries/customer-answer';
import { eventDetails } from '../../core/queries/event-details';
import { listEvents, pageOfEvents } from '../../core/queries/event-list';
import { factsOf } from '../../core/queries/facts';
import { findSubscriptions } from '../../core/queries/find-subscriptions';
import { versionLine } from '../../core/queries/version-line';
import { standing } from '../../core/stream/standing';
import { MemoryStack, MINUTE, v } from '../support/memory-stack';
import { MEMBERSHIP } from '../support/platform';
import { range } from '../support/processes';

const ORGANIZATION = 'org_customer_demo';

async function all(items, field) {
  const found = [];
  for await (const item of items) found.push(item[field]);
  return found;
}

async function answerAbout(stack, isPaused = false) {
  const facts = await factsOf(stack.operator, 'sub');
  return answerForSubscription({ ...facts, ...standing(facts, stack.settings, stack.time) }, isPaused);
}

async function started(isIndexed = true) {
  const stack = new MemoryStack();
  if (isIndexed) await stack.pass(MINUTE);
  return stack;
}

describe.each([
  ['from the indexes', true],
  ['before the indexes are complete', false],
])('%s', (_, isIndexed) => {
  test.each([{}, { subscription: 'sub' }, { organization: ORGANIZATION }, { state: ['pending', 'quarantined'] }])(
    'pages of %j give each event once, though many share a millisecond',
    async (filter) => {
      const stack = await started(isIndexed);
      const start = stack.time;
      for (const version of range(2, 60)) {
        stack.time = start + (version % 3);
        await (version % 10 ? stack.store(v(version)) : stack.quarantine(v(version)));
      }
      const paged = [];
      let page;
      for (const _ of range(0, 9)) {
        page = await pageOfEvents(stack.operator, filter, 7, page?.next);
        paged.unshift(...page.events.map(({ eventId }) => eventId).reverse());
      }
      expect(page.next).toBeUndefined();
      expect(new Set(paged).size).toBe(60);
      expect(paged).toEqual(await all(listEvents(stack.operator, filter), 'eventId'));
      expect(await all(listEvents(stack.operator, filter, 5), 'eventId')).toEqual(paged.slice(-5));
    },
  );

  test('subscriptions are filtered by customer, status and waiting, in order of id', async () => {
    const stack = await started(isIndexed);
    const of = (id, version, fields = {}) => v(version, { id, event_id: `${id}${version}`, ...fields });
    await stack.deliver(
      of('c', 2),
      of('c', 4),
      of('b', 2, { data: { status: 'cancelled' } }),
      of('a', 2, { tenant_id: 'other', data: { organization_id: 'other' } }),
    );
    const ids = (filter) => all(findSubscriptions(stack.operator, filter), 'subscriptionId');
    expect(await ids({})).toEqual(['a', 'b', 'c']);
    expect(await ids({ limit: 2 })).toEqual(['a', 'b']);
    expect(await ids({ organization: ORGANIZATION })).toEqual(['b', 'c']);
    for (const status of ['active', 'Active']) expect(await ids({ status })).toEqual(['a', 'c']);
    expect(await ids({ waiting: true })).toEqual(['c']);
    expect(await ids({ waiting: true, organization: 'other' })).toEqual([]);
  });

  test('the answer doubts a state that was skipped, until onChange has had it', async () => {
    const stack = await started(isIndexed);
    const findings = async () => (await answerAbout(stack)).findings;
    const doubt = { text: expect.stringContaining('v3 was skipped'), command: ['subscriptions', 'resync', 'sub'] };
    await stack.deliver(v(2));
    stack.inHandler = () => Promise.reject(new Error('down'));
    await stack.deliver(v(3));
    await stack.act(skip, ['v3']);
    expect(await findings()).toContainEqual(doubt);
    stack.inHandler = () => {};
    await stack.deliver(v(4));
    expect(await findings()).not.toContainEqual(doubt);
  });

  test("while the handlers are behind, a customer's headline is what the client answers", async () => {
    const stack = await started(isIndexed);
    stack.inHandler = () => Promise.reject(new Error('down'));
    await stack.deliver(v(2));
    expect((await customerOf(stack.operator, ORGANIZATION, 10)).answer).toMatchObject({
      verdict: 'in doubt',
      headline: `The client already answers that ${ORGANIZATION} is active, but your handlers are behind.`,
    });
  });

  test('the answer for one subscription says what holds it back, or why it is not active', async () => {
    const stack = await started(isIndexed);
    const answer = (isPaused) => answerAbout(stack, isPaused);
    const cancellation = v(4, { data: { status: 'cancelled' } });
    await stack.deliver(v(2), cancellation);
    expect(await answer(true)).toMatchObject({
      headline: 'sub is active on record, but the record may be out of date.',
      findings: [{ command: ['resume'] }, { command: ['events', 'release', cancellation.event_id] }],
    });
    await stack.deliver(v(3));
    expect(await answer(false)).toEqual({
      verdict: 'not active',
      headline: 'sub is not active, and nothing is waiting.',
      findings: [{ text: expect.stringContaining('sub is cancelled') }],
    });
  });

  test('a version line shows an import, and gaps that are open or passed over', async () => {
    const stack = await started(isIndexed);
    await stack.deliver(v(2));
    await stack.import([v(5)]);
    await stack.deliver(v(8, { data: { status: 'cancelled' } }));
    const { steps, waiting } = await versionLine(stack.operator, await factsOf(stack.operator, 'sub'), 10);
    expect(steps).toMatchObject([
      { kind: 'event', version: 2, state: 'processed' },
      { kind: 'gap', version: 3, to: 4, outcome: 'passed' },
      { kind: 'imported', version: 5 },
      { kind: 'gap', version: 6, to: 7, outcome: 'missing' },
      { kind: 'event', version: 8, state: 'held', changes: [{ field: 'status', from: 'active', to: 'cancelled' }] },
    ]);
    expect(waiting).toBe(1);
  });

  test("a customer's answer names a held version, and lists membership and the quarantine", async () => {
    const stack = await started(isIndexed);
    await stack.deliver(v(2, { data: { status: 'suspended' } }), v(4));
    await stack.deliver(v(1, { event_id: 'member', event_type: MEMBERSHIP, data: { subject_id: 'm1' } }));
    await stack.quarantine(v(3));
    const { answer, membership, quarantined } = await customerOf(stack.operator, ORGANIZATION, 5);
    expect(answer.headline).toContain('has no active subscription');
    expect(answer.findings[0].text).toMatch(/newest event says active.*version 3 has not arrived/);
    expect(membership.events).toMatchObject([{ member: 'm1' }]);
    expect(quarantined.events).toMatchObject([{ eventId: 'v3' }]);
  });
});

test('a customer whose first event has yet to run is not called unknown', async () => {
  const stack = await started();
  await stack.store(v(2));
  const { answer } = await customerOf(stack.operator, ORGANIZATION, 5);
  expect(answer.findings[0].text).toContain('Version 2 has yet to run');
});

test("a customer's picture reads no more after many more events", async () => {
  const stack = await started();
  const costAfter = async (versions) => {
    await stack.deliver(...versions.map((version) => v(version)));
    stack.rowsRead = 0;
    await customerOf(stack.operator, ORGANIZATION, 5);
    return stack.rowsRead;
  };
  const early = await costAfter(range(2, 10));
  expect(await costAfter(range(12, 100))).toBe(early);
});

test('a limit too large to turn round in memory still gives the newest, oldest first', async () => {
  const stack = await started();
  for (const version of range(1, 5010)) await stack.store(v(version));
  expect(await all(listEvents(stack.operator, {}, 5005), 'version')).toEqual(range(6, 5005));
});

test("an event's details say what changed since the version before", async () => {
  const stack = await started();
  await stack.deliver(v(2), v(3, { data: { plan_code: 'pro' } }), v(4));
  const [{ changed }] = await eventDetails(stack.operator, 'v3');
  expect(changed).toEqual({
    sinceVersion: 2,
    applied: true,
    fields: [{ field: 'plan_code', from: 'basic_monthly_demo', to: 'pro' }],
  });
});
