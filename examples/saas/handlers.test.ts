import { subscriptionEvent, testProcessor } from 'goodvision-webhooks/testing';
import { createHandler } from './handlers';

function setUp(current?) {
  const accounts = { save: jest.fn(), flagMember: jest.fn() };
  return { accounts, ...testProcessor(createHandler(accounts, async () => current)) };
}

const lapsed = (version) => subscriptionEvent({ version, data: { status: 'cancelled' } });

test('an activation makes a paid account, and grants no member access', async () => {
  const { deliver, accounts } = setUp();
  await deliver(subscriptionEvent());
  expect(accounts.save).toHaveBeenCalledWith(expect.objectContaining({ paid: true, plan: 'basic_monthly_demo' }));
  expect(accounts.flagMember).not.toHaveBeenCalled();
});

test('a late activation does not undo a cancellation', async () => {
  const { deliver, accounts } = setUp();
  await deliver(subscriptionEvent({ version: 2 }), lapsed(3), subscriptionEvent({ version: 2 }));
  expect(accounts.save).toHaveBeenLastCalledWith(expect.objectContaining({ paid: false, version: 3 }));
});

test('a version that never comes is filled in from the status service', async () => {
  const { deliver, advance, accounts } = setUp(lapsed(5).data);
  await deliver(subscriptionEvent({ version: 2 }), subscriptionEvent({ version: 4 }));
  await advance(301);
  expect(accounts.save).toHaveBeenLastCalledWith(expect.objectContaining({ paid: false, version: 5 }));
});

test('a membership event flags the member', async () => {
  const { deliver, accounts } = setUp();
  await deliver(subscriptionEvent({ event_type: 'oem.access_context.changed.v1', data: { subject_id: 'member_1' } }));
  expect(accounts.flagMember).toHaveBeenCalledWith('member_1');
});
