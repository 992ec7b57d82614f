// Trouble with the store is never counted as a handler's failure, and user code is held to its limits.
import { MemoryStack, MINUTE, v } from '../../support/memory-stack';
import { range } from '../../support/processes';

describe('the last retry succeeds', () => {
  async function beforeLastRetry() {
    const stack = new MemoryStack({ retryFor: MINUTE });
    await stack.deliver(v(2));
    stack.inHandler = () => Promise.reject(new Error('no account'));
    await stack.deliver(v(3));
    stack.inHandler = () => {};
    stack.time += 2 * MINUTE;
    return stack;
  }
  const isCommit = ({ method, args }) => method === 'replace' && args[1].lastCommit?.eventId === 'v3';

  test('and its commit meets one store error: the event is processed, without running again', async () => {
    const stack = await beforeLastRetry();
    stack.fail(isCommit);
    await stack.handle('v3');
    expect(stack.row('v3').state).toBe('processed');
    expect(stack.changed()).toEqual([2, 3]);
  });

  test('and the store stays down until the invocation ends: the event runs again, and never fails', async () => {
    const stack = await beforeLastRetry();
    stack.fail(isCommit, Infinity);
    await expect(stack.handle('v3')).rejects.toThrow('the store is down');
    stack.fail(() => false);
    await stack.pass(5 * MINUTE);
    expect(stack.row('v3').history.map(({ what }) => what)).toEqual(['received', 'retrying', 'processed']);
  });

  test('whichever store call fails once, the event is processed and no failure is counted', async () => {
    for (const failing of range(0, 15)) {
      const stack = await beforeLastRetry();
      let calls = 0;
      stack.fail(({ actor }) => actor === 'processor' && calls++ === failing);
      await stack.handle('v3').catch(() => {});
      await stack.pass(5 * MINUTE);
      expect([failing, stack.row('v3').state, stack.changed()]).toEqual([failing, 'processed', [2, 3]]);
      expect(stack.metric('HandlerErrors')).toBe(1);
    }
  });
});

test('what onChange does to its arguments is seen neither by the reaction nor in the stored state', async () => {
  const onChange = (subscription, context) => {
    subscription.status = 'tampered';
    context.eventId = 'tampered';
    context.missedVersions.push(99);
  };
  const stack = new MemoryStack({}, { onChange });
  await stack.deliver(v(2));
  expect(stack.calls).toMatchObject([{ value: v(2), context: { eventId: 'v2', missedVersions: [] } }]);
  expect(JSON.parse(stack.head().summary)).toEqual(v(2).data);
});

describe('an answer from reconcile', () => {
  async function answering(fields) {
    const reconcile = () => v(5, { data: fields }).data;
    const stack = new MemoryStack({ productCodes: ['relaydesk', 'relaychat'] }, { reconcile });
    await stack.deliver(v(2), v(4));
    await stack.pass(6 * MINUTE);
    return stack;
  }

  test.each([
    ['a product outside productCodes', { product_code: 'other' }, 'productCodes'],
    ['another organization', { organization_id: 'org_other' }, 'organization_id'],
    ['another application', { open_platform_application_id: 'app_other' }, 'open_platform_application_id'],
    ['another environment', { environment: 'production' }, 'environment'],
    ['more depth than a delivery may have', { extra: range(0, 70).reduce((inner) => [inner], []) }, 'deep'],
    ['more bytes than a delivery may have', { extra: 'x'.repeat(300_000) }, '256'],
  ])('with %s is refused, with the alarm and the reason', async (_, fields, reason) => {
    const stack = await answering(fields);
    expect(stack.states()).toEqual({ v2: 'processed', v4: 'held' });
    expect(stack.row('v4').error).toContain(reason);
    expect(stack.metric('OverdueGaps')).toBe(1);
  });

  test('may name another of the productCodes', async () => {
    expect((await answering({ product_code: 'relaychat' })).changed()).toEqual([2, 4, 5]);
  });
});
