import { createProcessor } from 'goodvision-webhooks/runtime';
import { membershipEvent, subscriptionEvent, testProcessor } from 'goodvision-webhooks/testing';
import { MemoryStack, MINUTE, v } from '../../support/memory-stack';
import { ACTIVATED, CHANGED } from '../../support/platform';

const at = (version, event_id = `v${version}`) =>
  subscriptionEvent({ version, event_id, event_type: version === 2 ? ACTIVATED : CHANGED });

function recording(handlers = {}) {
  const calls = [];
  const record = (name) => (_value, context) => calls.push(`${name} ${context.eventId}`);
  const all = { onChange: record('onChange'), on: { [ACTIVATED]: record('on') }, onEvent: record('onEvent') };
  return { calls, processor: testProcessor(createProcessor({ ...all, ...handlers })) };
}

test("onEvent runs for every event in order, after onChange and the type's own reaction", async () => {
  const { calls, processor } = recording();
  await processor.deliver(at(3), at(2), at(3));
  expect(calls).toEqual(['onChange v2', 'on v2', 'onEvent v2', 'onChange v3', 'onEvent v3']);
});

test('onEvent gets twins and membership events, which onChange does not', async () => {
  const { calls, processor } = recording({ on: {} });
  await processor.deliver(at(2), at(2, 'twin'), membershipEvent({ event_id: 'notice' }));
  expect(calls).toEqual(['onChange v2', 'onEvent v2', 'onEvent twin', 'onEvent notice']);
});

test('an event whose onEvent throws is not committed, and is retried', async () => {
  const onEvent = jest.fn().mockRejectedValueOnce(new Error('broken'));
  const { processor } = recording({ onEvent });
  await expect(processor.deliver(at(2))).rejects.toThrow('broken');
  expect(await processor.state('v2')).toBe('pending');
  await processor.advance(120);
  expect(await processor.state('v2')).toBe('processed');
  expect(onEvent).toHaveBeenLastCalledWith(
    expect.objectContaining({ event_id: 'v2' }),
    expect.objectContaining({ attempt: 2 }),
  );
});

test('a superseded event does not reach onEvent, and the alarm says so', async () => {
  const onEvent = jest.fn();
  const stack = new MemoryStack({}, { on: {}, onEvent });
  await stack.deliver(v(2), v(3), v(2, { event_id: 'late' }));
  expect(onEvent.mock.calls.map(([event]) => event.event_id)).toEqual(['v2', 'v3']);
  expect([stack.row('late').state, stack.metric('SkippedReactions')]).toEqual(['superseded', 1]);
});

test('states from reconcile and resync are no events, so they do not reach onEvent', async () => {
  const onEvent = jest.fn();
  const stack = new MemoryStack({}, { onEvent, reconcile: () => v(5).data });
  await stack.deliver(v(2), v(4));
  await stack.pass(7 * MINUTE);
  await stack.resync();
  expect(stack.changed()).toEqual([2, 4, 5, 5]);
  expect(onEvent.mock.calls.map(([event]) => event.event_id)).toEqual(['v2', 'v4']);
});

test('an onEvent that is no function is refused', () => {
  expect(() => createProcessor({ onEvent: {} })).toThrow('"onEvent" must be a function');
});
