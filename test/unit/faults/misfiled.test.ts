import { replay } from '../../../core/operations/replay';
import { received } from '../../../core/stream/transitions';
import { MemoryStack, MINUTE, v } from '../../support/memory-stack';

test('doctor names a cancellation that release 0.1.0 took for a notice, until a replay has moved the state', async () => {
  const stack = new MemoryStack();
  await stack.deliver(v(2));
  const value = v(3, { event_type: 'oem.subscription.cancelled.v2', data: { status: 'cancelled' } });
  const { dueAt, ...row } = received({ value, text: JSON.stringify(value) }, 'delivery', stack.time);
  await stack.receiver.inbox.save(undefined, {
    ...row,
    stream: 'notice#x',
    state: 'processed',
    finishedAt: stack.time,
  });
  await stack.pass(MINUTE);
  expect(await stack.doctor('misfiled')).toMatchObject({ level: 'warn', fix: 'gvhook events replay v3 --local' });

  await stack.act(replay, ['v3']);
  expect([stack.changed(), await stack.doctor('misfiled')]).toEqual([[2, 3], undefined]);
});
