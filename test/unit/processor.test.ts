// The version rules, through the package's own /runtime and /testing.
import { createProcessor } from 'goodvision-webhooks/runtime';
import { subscriptionEvent, testProcessor } from 'goodvision-webhooks/testing';
import { ACTIVATED, CANCELLED, CHANGED, MEMBERSHIP } from '../support/platform';
import { range } from '../support/processes';

const at = (version, event_type = version === 2 ? ACTIVATED : CHANGED, fields = {}) =>
  subscriptionEvent({ version, event_type, ...fields });
const cancellation = (version) => at(version, CANCELLED, { data: { status: 'cancelled' } });
const summary = (version, data) => subscriptionEvent({ version, data }).data;
const states = (results) => results.map(({ state }) => state);
const ID = 'sub_demo_cancel';

function setUp({ reconcile, fails = () => false, ...options } = {}) {
  const calls = [];
  const contexts = [];
  const record = (name) => (value, context) => {
    calls.push(`${name} ${value.resource_version}`);
    contexts.push(context);
    if (fails(value, context)) throw new Error(`${name} failed`);
  };
  const on = { [CANCELLED]: record('cancelled'), [MEMBERSHIP]: record('member') };
  const processor = testProcessor(createProcessor({ onChange: record('change'), on, reconcile }), options);
  return { ...processor, calls, contexts };
}

test('the next version runs onChange, then its reaction, then what was waiting', async () => {
  const { deliver, calls, state } = setUp();
  const waiting = at(4);
  expect(states(await deliver(at(2), waiting))).toEqual(['processed', 'held']);
  await deliver(cancellation(3));
  expect(calls).toEqual(['change 2', 'change 3', 'cancelled 3', 'change 4']);
  expect(await state(waiting.event_id)).toBe('processed');
});

test('a duplicate runs nothing', async () => {
  const { deliver, calls } = setUp();
  const sample = at(2);
  await deliver(sample, sample);
  expect(calls).toEqual(['change 2']);
});

test('two events with one time or one version both get their reaction', async () => {
  const { deliver, calls, subscription } = setUp();
  await deliver(at(2), cancellation(3), at(3, CANCELLED, { data: { status: 'twin' } }));
  expect(calls).toEqual(['change 2', 'change 3', 'cancelled 3', 'cancelled 3']);
  expect((await subscription(ID)).status).toBe('cancelled');
});

test('an older event after a cancellation leaves it cancelled', async () => {
  const { deliver, calls, subscription } = setUp();
  const results = await deliver(at(2), cancellation(3), at(2));
  expect(states(results)).toEqual(['processed', 'processed', 'superseded']);
  expect(calls).toEqual(['change 2', 'change 3', 'cancelled 3']);
  expect((await subscription(ID)).status).toBe('cancelled');
});

describe('a gap', () => {
  test('is held for good by default', async () => {
    const { deliver, advance, calls } = setUp();
    await deliver(at(2), at(4));
    await advance(86_400);
    expect(calls).toEqual(['change 2']);
  });

  test("is passed after gapWindow with onGap: 'apply', naming what was missed", async () => {
    const { deliver, advance, calls, contexts } = setUp({ onGap: 'apply', gapWindow: 60 });
    await deliver(at(2), at(5), at(6));
    await advance(59);
    expect(calls).toEqual(['change 2']);
    await advance(2);
    expect(contexts.map(({ missedVersions }) => missedVersions)).toEqual([[], [3, 4], []]);
  });

  test('of any size lists a bounded number of versions', async () => {
    const { deliver, advance, contexts } = setUp({ onGap: 'apply' });
    await deliver(at(2), at(Number.MAX_SAFE_INTEGER));
    await advance(301);
    expect(contexts[1].missedVersions).toEqual(range(3, 1000));
  });
});

describe('a new subscription', () => {
  test.each([[at(1)], [at(7, ACTIVATED)]])('starts at once from version 1 or an activation', async (sample) => {
    expect(states(await setUp().deliver(sample))).toEqual(['processed']);
  });

  test('otherwise waits for gapWindow, and starts from the lowest version', async () => {
    const { deliver, advance, calls } = setUp();
    expect(states(await deliver(at(6), at(5)))).toEqual(['held', 'held']);
    await advance(301);
    expect(calls).toEqual(['change 5', 'change 6']);
  });

  test('does not keep an activation waiting behind a lower version', async () => {
    const { deliver, calls } = setUp();
    await deliver(at(3), at(4, ACTIVATED));
    expect(calls).toEqual(['change 3', 'change 4']);
  });

  test('asks reconcile before it starts', async () => {
    const reconcile = jest.fn(() => summary(7));
    const { deliver, advance, calls } = setUp({ reconcile });
    await deliver(at(5));
    await advance(301);
    expect(reconcile.mock.calls).toMatchObject([[{ subscriptionId: ID, currentVersion: undefined, heldVersion: 5 }]]);
    expect(calls).toEqual(['change 5', 'change 7']);
  });
});

describe('reconcile', () => {
  async function withHeldCancellation(reconcile, options) {
    const processor = setUp({ reconcile, ...options });
    await processor.deliver(at(2), cancellation(4));
    return processor;
  }

  test('at version 2, a cancellation at 4 is held and reconcile answers 5: its handler runs, and onChange ends on 5', async () => {
    const reconcile = jest.fn(async () => summary(5));
    const { advance, calls, subscription } = await withHeldCancellation(reconcile);
    await advance(301);
    expect(reconcile.mock.calls).toEqual([
      [
        {
          reason: 'gap',
          subscriptionId: ID,
          organizationId: 'org_customer_demo',
          currentVersion: 2,
          heldVersion: 4,
          missingVersions: [3],
        },
      ],
    ]);
    expect(calls).toEqual(['change 2', 'change 4', 'cancelled 4', 'change 5']);
    expect(await subscription(ID)).toEqual(summary(5));
  });

  test.each([[summary(1)], [undefined]])(
    'an answer of 1, or none, changes nothing, and it is asked again',
    async (answer) => {
      const reconcile = jest.fn(() => answer);
      const { advance, calls, subscription } = await withHeldCancellation(reconcile, { onGap: 'apply' });
      await advance(601);
      expect(reconcile).toHaveBeenCalledTimes(2);
      expect(calls).toEqual(['change 2']);
      expect((await subscription(ID)).resource_version).toBe(2);
    },
  );

  test.each([3, 4])('an answer of %i covers the gap and is not itself applied', async (version) => {
    const { advance, calls } = await withHeldCancellation(() => summary(version));
    await advance(301);
    expect(calls).toEqual(['change 2', 'change 4', 'cancelled 4']);
  });

  test.each([
    [summary(5, { id: 'sub_other' }), /another subscription: its id/],
    [summary(5, { environment: 'production' }), /another subscription: its environment/],
    [summary(5, { resource_version: '5' }), /resource_version must be a whole number/],
    [{ data: summary(5) }, /id is missing/],
    [null, /must be an object/],
  ])(
    'an answer for another subscription, or of the wrong shape, is an error and changes nothing',
    async (answer, message) => {
      const { advance, calls } = await withHeldCancellation(() => answer);
      await expect(advance(301)).rejects.toThrow(message);
      expect(calls).toEqual(['change 2']);
    },
  );

  test('an answer whose onChange fails is retried like an event', async () => {
    const fails = ({ resource_version }, { attempt }) => resource_version === 5 && attempt === 1;
    const { advance, calls } = await withHeldCancellation(() => summary(5), { fails });
    await expect(advance(310)).rejects.toThrow('change failed');
    expect(calls.slice(3)).toEqual(['change 5', 'change 5']);
  });
});

describe('a failing handler', () => {
  test('an event is being retried: no later version overtakes it, and other subscriptions go on', async () => {
    let broken = true;
    const { deliver, advance, calls, subscription } = setUp({
      fails: (value) => broken && value.resource_version === 3,
    });
    await expect(deliver(at(2), at(3))).rejects.toThrow('change failed');
    expect(states(await deliver(at(4), at(1, CHANGED, { id: 'other' })))).toEqual(['held', 'processed']);
    await advance(3600).catch(() => {});
    expect(calls).not.toContain('change 4');
    broken = false;
    await advance(900);
    expect(calls.slice(-2)).toEqual(['change 3', 'change 4']);
    expect((await subscription(ID)).resource_version).toBe(4);
  });

  test('that has passed a gap is not undone by the missing version, which gets only its reaction', async () => {
    let broken = true;
    const { deliver, advance, calls } = setUp({ onGap: 'apply', fails: (value) => broken && value.event_id });
    await deliver(at(2), cancellation(4));
    await expect(advance(301)).rejects.toThrow('cancelled failed');
    broken = false;
    await deliver(at(3, CANCELLED));
    await advance(10);
    expect(calls.slice(1)).toEqual(['change 4', 'cancelled 4', 'cancelled 3', 'change 4', 'cancelled 4']);
  });

  test('is tried less and less often for retryFor, and then the event is failed and stays in the way', async () => {
    const { deliver, advance, state, contexts } = setUp({ retryFor: 3600, onGap: 'apply', fails: () => true });
    const [first, second] = [at(2), at(3)];
    await deliver(first, second).catch(() => {});
    await advance(3590).catch(() => {});
    expect(await state(first.event_id)).toBe('pending');
    await advance(86_400).catch(() => {});
    expect([await state(first.event_id), await state(second.event_id)]).toEqual(['failed', 'held']);
    expect(contexts.map(({ attempt }) => attempt)).toEqual(range(1, 13));
  });
});

test('a membership event is never held, and is stale only after a later one for the same member', async () => {
  const { deliver, contexts, subscription } = setUp();
  const notice = (version, subject_id) => ({ ...at(version, MEMBERSHIP), data: { subject_id } });
  await deliver(notice(9, 'ann'), notice(4, 'ann'), notice(5, 'bo'));
  expect(contexts).toMatchObject([
    { membershipId: 'ann', stale: false },
    { membershipId: 'ann', stale: true },
    { membershipId: 'bo', stale: false },
  ]);
  expect(await subscription(ID)).toBeUndefined();
});

test.each([
  [{ onchange() {} }, 'not "onchange"'],
  [{ on: { 'oem.subscription.activated': () => {} } }, 'not an event type'],
  [{ on: { [ACTIVATED]: 'welcome' } }, 'must be a function'],
])('createProcessor refuses a handler that would never run', (handlers, message) => {
  expect(() => createProcessor(handlers)).toThrow(message);
});

test('subscriptionEvent keeps the envelope and data in step, whichever is given', () => {
  const expected = {
    resource_id: 's',
    resource_version: 5,
    tenant_id: 'o',
    data: { id: 's', resource_version: 5, organization_id: 'o' },
  };
  expect(subscriptionEvent({ resource_id: 's', resource_version: 5, tenant_id: 'o' })).toMatchObject(expected);
  expect(subscriptionEvent({ data: expected.data })).toMatchObject(expected);
});
