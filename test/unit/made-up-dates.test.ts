import { demoEvent } from '../../cli/commands/dev/demo-event';
import { compose } from '../../cli/commands/send/compose';
import { EXAMPLE_EVENT } from '../../core/protocol/example';
import { customerOf } from '../../core/queries/customer';
import { madeUpSubscription, newOrigin } from '../../inspector/server/made-up';
import { subscriptionEvent } from '../../lambda/testing';
import { DAY, HOUR, MemoryStack } from '../support/memory-stack';

const SCOPE = {
  applicationId: 'app_demo_saas',
  environment: 'sandbox',
  productCodes: ['relaydesk'],
  organizationIds: ['org_customer_demo'],
};

let stack;
beforeEach(() => {
  stack = new MemoryStack();
  stack.time = Date.parse('2040-01-31T23:00:00Z');
  jest.spyOn(Date, 'now').mockImplementation(() => stack.time);
});
afterEach(() => jest.restoreAllMocks());

const demo = () => demoEvent(SCOPE, stack.operator.inbox, stack.time);
const send = (options = {}) => compose(undefined, options, SCOPE)[0];

async function story() {
  const receiver = { ...stack.operator, deployment: { settings: SCOPE }, recheck: async () => undefined };
  return (await madeUpSubscription(receiver, 'life', newOrigin(receiver))).eventAt({ version: 1 });
}

test.each([
  ['the demo', demo],
  ['send', send],
  ['a story', story],
])('in any year, %s makes a customer whose period is running, and still is in four weeks', async (_, make) => {
  const event = await make();
  expect(Date.parse(event.data.current_period_start)).toBeLessThanOrEqual(stack.time);
  await stack.deliver(event);
  stack.time += 28 * DAY;
  const { answer } = await customerOf(stack.operator, 'org_customer_demo', 5);
  expect(answer.headline).toBe('org_customer_demo has an active subscription, and nothing is waiting.');
});

describe('a later demo repeats the stored event', () => {
  test.each([
    ['days later', 0, false],
    ['if that was stored just after midnight', HOUR, false],
    ['if that was erased', 0, true],
  ])('%s', async (_, delay, isErased) => {
    const first = await demo();
    stack.time += delay;
    await stack.deliver(first);
    if (isErased) await stack.erase();
    stack.time += 5 * DAY;
    expect(await demo()).toEqual(first);
  });

  test("if that has the guide's dates", async () => {
    await stack.deliver(EXAMPLE_EVENT);
    expect(await demo()).toEqual(EXAMPLE_EVENT);
  });
});

test('send makes the same event for an id all day', () => {
  const late = send({ eventId: 'evt_1' });
  stack.time -= 22 * HOUR;
  expect(send({ eventId: 'evt_1' })).toEqual(late);
});

test('a lower version from send on a later day is superseded, and no contradiction', async () => {
  await stack.deliver(send({ resourceVersion: 3 }));
  stack.time += DAY;
  await stack.deliver(send({ eventId: 'lower' }));
  expect(stack.row('lower').state).toBe('superseded');
  expect(stack.logs.filter((line) => line.Contradictions)).toEqual([]);
});

test("the fixture in /testing keeps the guide's dates", () => {
  expect(subscriptionEvent().data.current_period_end).toBe('2026-11-06T00:00:00Z');
});
