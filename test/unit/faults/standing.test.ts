// What `customers show` and `subscriptions list` say, and read, on untidy data.
import { customerOf } from '../../../core/queries/customer';
import { findSubscriptions } from '../../../core/queries/find-subscriptions';
import { firstOf } from '../../../core/queries/merge';
import { HOUR, MemoryStack, MINUTE, v } from '../../support/memory-stack';
import { MEMBERSHIP } from '../../support/platform';
import { range } from '../../support/processes';

const PAID = { current_period_end: '2099-01-01T00:00:00Z' };
const paid = (version, fields = {}) => v(version, { data: PAID, ...fields });
const membership = (at) =>
  v(1, { id: `m${at}`, event_id: `m${at}`, event_type: MEMBERSHIP, data: { subject_id: `u${at}` } });

let stack;
beforeEach(async () => {
  stack = new MemoryStack({ retryFor: HOUR });
  await stack.sweep();
});

function failOn(isBroken) {
  stack.inHandler = ({ context }) => isBroken(context) && Promise.reject(new Error('no mail'));
}

async function said() {
  const { headline, findings } = (await customerOf(stack.operator, 'org_customer_demo', 8)).answer;
  return [headline, ...findings.map(({ text }) => text)].join('\n');
}

describe.each([
  ['is being retried', 20 * MINUTE],
  ['has failed', 2 * HOUR],
])('"nothing is waiting" is not said while something %s:', (_, wait) => {
  test.each([
    ["a twin's reaction", 'twin', () => stack.deliver(paid(2, { event_id: 'twin' }), paid(3))],
    ['a resync', 'gvhook.resync', () => stack.resync()],
    ['a membership event behind 25 newer ones', 'm0', () => stack.deliver(...range(0, 26).map(membership))],
  ])('%s', async (_, broken, arrange) => {
    await stack.deliver(paid(2));
    expect(await said()).toContain('nothing is waiting');
    failOn(({ eventId, eventType }) => [eventId, eventType].includes(broken));
    await arrange();
    await stack.pass(wait, 10 * MINUTE);
    expect(await said()).toMatch(/may be out of date.*no mail/s);
  });
});

test('the answer covers the subscriptions that are not shown', async () => {
  await stack.deliver(...range(0, 12).map((at) => paid(2, { id: `sub${at}`, event_id: `e${at}` })));
  await stack.deliver(...range(0, 12).map((at) => paid(6, { id: `sub${at}`, event_id: `late${at}` })));
  expect(await said()).toMatch(/versions 3 to 5 have not arrived.*And 2 other doubts/s);
});

test('a doubt does not hide the reason for a lockout', async () => {
  await stack.deliver(v(2, { data: { status: 'cancelled', reason_code: 'payment_failed' } }));
  await stack.quarantine(v(1, { id: 'other', event_id: 'other' }));
  expect(await said()).toMatch(/went to the quarantine.*cancelled since .*payment_failed/s);
});

test('a list of 20 subscriptions with long histories reads none of their entries', async () => {
  for (const at of range(0, 20)) {
    await stack.deliver(
      ...range(1, 100).map((version) => v(version, { id: `sub${at}`, event_id: `${at}.${version}` })),
    );
  }
  stack.rowsRead = 0;
  expect(await firstOf(findSubscriptions(stack.operator, {}), Infinity)).toHaveLength(20);
  // Each one's key in the index, each one's head, and the control rows.
  // Its link and its head in the index, and its head in the table.
  expect(stack.rowsRead).toBeLessThanOrEqual(3 * 20 + 5);
});

test('a pause in the sweeps sends no list back to a scan', async () => {
  await stack.deliver(v(2));
  stack.time += HOUR;
  stack.fail(({ method, args }) => method === 'scan' && !args[2], Infinity);
  await stack.sweep();
  expect(await firstOf(findSubscriptions(stack.operator, {}), Infinity)).toHaveLength(1);
});
