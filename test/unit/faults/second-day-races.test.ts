import { carryOutPause } from '../../../core/operations/pause';
import { carryOutReconcile } from '../../../core/operations/reconcile';
import { carryOutResync } from '../../../core/operations/resync';
import { retryNow } from '../../../core/operations/retry-now';
import { failingEvents } from '../../../core/queries/failing-events';
import { findEvents } from '../../../core/queries/find-events';
import { CHECK, RESYNC } from '../../../core/store/inbox-row';
import { request } from '../../../core/stream/request';
import { DAY, gate, HOUR, MemoryStack, MINUTE, OPERATOR, v } from '../../support/memory-stack';
import { ACTIVATED } from '../../support/platform';

const SUBJECT = { subscriptionId: 'sub', organizationId: 'org_customer_demo' };
const endingAt = (version, time) => v(version, { data: { current_period_end: new Date(time).toISOString() } });
const ask = (stack, type) => request(stack.operator, type, SUBJECT, { at: stack.time, by: OPERATOR });
/** An operator whose queue is worked whenever they wait. */
const served = (stack) => ({ ...stack.operator, sleep: () => stack.work() });

describe('pause', () => {
  test('waits for a handler whose event the index of due rows does not show yet', async () => {
    const stack = new MemoryStack();
    const handler = gate();
    stack.inHandler = handler.wait;
    stack.operator.inbox.withWorkBy = async function* () {};
    const delivered = stack.deliver(v(2));
    await handler.reached;

    let waits = 0;
    const sleep = async () => {
      if (++waits < 3) return;
      handler.open();
      await delivered;
    };
    await carryOutPause({ ...stack.operator, sleep }, HOUR, OPERATOR);
    expect(stack.reacted()).toEqual(['v2']);
  });

  test('does not count towards retryFor when it begins while the handler runs', async () => {
    const stack = new MemoryStack({ retryFor: 10_000 });
    stack.inHandler = () => Promise.reject(new Error('broken'));
    await stack.deliver(v(2));
    stack.inHandler = async () => {
      const current = { from: stack.time, by: OPERATOR, alarmAt: stack.time + HOUR };
      await stack.operator.control.changePauses(() => ({ current, past: [] }));
      stack.time += 20_000;
      throw new Error('broken');
    };
    await stack.pass(5000);
    expect(stack.row('v2')).toMatchObject({ state: 'pending', retry: { tries: 2 } });
  });
});

test('an event that is replayed during a try that then fails is still listed as failing', async () => {
  const stack = new MemoryStack();
  stack.inHandler = () => Promise.reject(new Error('broken'));
  await stack.deliver(v(2));
  stack.inHandler = async () => {
    expect(await retryNow(stack.operator, OPERATOR)).toBe(1);
    stack.inHandler = () => Promise.reject(new Error('broken'));
    throw new Error('broken');
  };
  await stack.pass(5000);
  expect(await failingEvents(stack.operator, 10)).toMatchObject([
    { eventId: stack.row('v2').eventId, retry: { tries: 1 } },
  ]);
});

describe('a resync', () => {
  test('is not counted as done for a subscription that was erased after the plan', async () => {
    const stack = new MemoryStack();
    await stack.deliver(v(2));
    await stack.erase();
    const result = await carryOutResync(served(stack), [SUBJECT], OPERATOR);
    expect(result).toMatchObject({ resynced: 0, failing: [{ reason: 'its latest state was erased' }] });
  });

  test('is not counted as done when onChange has been offered a later version that was erased', async () => {
    const stack = new MemoryStack();
    stack.inHandler = ({ version }) => version === 5 && Promise.reject(new Error('broken'));
    await stack.deliver(v(5, { event_type: ACTIVATED }));
    await stack.erase();
    await stack.import([v(4)]);
    expect(await carryOutResync(served(stack), [SUBJECT], OPERATOR)).toMatchObject({ resynced: 0 });
    expect(stack.changed()).toEqual([]);
  });

  test("that is erased before it runs does not show among the subscription's events", async () => {
    const stack = new MemoryStack();
    await stack.deliver(v(2));
    await stack.pass(2 * MINUTE);
    await ask(stack, RESYNC);
    await stack.erase();
    const found = [];
    for await (const { eventId } of findEvents(stack.operator, { subscription: 'sub' })) found.push(eventId);
    expect(found).toEqual(['v2']);
  });
});

describe('reconcile on request', () => {
  test('applies an answer at the version of an erased event whose erase was stopped', async () => {
    const stack = new MemoryStack({}, { reconcile: () => v(5).data });
    await stack.deliver(v(2), v(5));
    stack.fail(({ actor, method }) => actor === 'operator' && method === 'getMany');
    await expect(stack.erase()).rejects.toThrow('the store is down');
    await carryOutReconcile(served(stack), [SUBJECT], OPERATOR);
    expect(stack.changed()).toEqual([2, 5]);
  });

  test('does not report an answer as applied if it was erased first', async () => {
    const stack = new MemoryStack({}, { reconcile: () => v(5).data });
    await stack.deliver(v(2));
    // The invocation has time for the check alone, and the erase comes once the operator has read its result.
    const steps = [() => stack.handle(stack.queue.shift(), 0), () => stack.erase()];
    const result = await carryOutReconcile({ ...stack.operator, sleep: () => steps.shift()() }, [SUBJECT], OPERATOR);
    expect(result).toMatchObject({ updated: [], unsettled: [{ reason: expect.stringContaining('erased') }] });
  });
});

describe('the lapse watch', () => {
  async function lapsed() {
    const reasons = [];
    const stack = new MemoryStack({ lapseWindow: DAY }, { reconcile: ({ reason }) => void reasons.push(reason) });
    await stack.deliver(endingAt(2, stack.time));
    stack.time += DAY + MINUTE;
    return { stack, reasons };
  }

  test('does not ask about a subscription that was renewed after the sweeper looked', async () => {
    const { stack, reasons } = await lapsed();
    await stack.sweep();
    const rings = stack.queue.splice(0);
    expect(rings).toHaveLength(1);
    await stack.import([endingAt(3, stack.time + 30 * DAY)]);
    await stack.handle(rings[0]);
    expect(reasons).toEqual([]);
  });

  test('stores one answer for a version, however long the list of events that it waits behind', async () => {
    let asked = 0;
    const reconcile = () => v(20, { data: { operation_id: `op_${asked++}` } }).data;
    const stack = new MemoryStack({ lapseWindow: HOUR }, { reconcile });
    stack.inHandler = ({ version }) => version === 3 && Promise.reject(new Error('broken'));
    await stack.deliver(endingAt(2, stack.time), ...[3, 4, 5, 6, 7, 8, 9, 10].map((version) => v(version)));
    await stack.pass(2 * HOUR);
    expect(asked).toBeGreaterThan(2);
    expect(Object.keys(stack.states()).filter((id) => id.startsWith('reconciled'))).toHaveLength(1);
  });

  test("does not take the place of an operator's request", async () => {
    const { stack, reasons } = await lapsed();
    await ask(stack, CHECK);
    await stack.pass(MINUTE);
    expect(reasons.sort()).toEqual(['lapse', 'operator']);
  });

  test('keeps the flag of a shorter period whose state is still being stored', async () => {
    const reasons = [];
    const stack = new MemoryStack({ lapseWindow: 2000 }, { reconcile: ({ reason }) => void reasons.push(reason) });
    await stack.deliver(endingAt(2, stack.time + 30 * DAY));
    await stack.pass(MINUTE);
    const write = stack.pause(
      ({ actor, method, args }) => actor === 'operator' && method === 'replace' && args[1].summary,
    );
    const imported = stack.import([endingAt(3, stack.time)]);
    await write.reached;
    await stack.pass(3000);
    write.open();
    await imported;
    await stack.pass(MINUTE);
    expect(reasons).toEqual(['lapse']);
  });
});
