import { createProcessor } from 'goodvision-webhooks/runtime';
import { subscriptionEvent, testProcessor } from 'goodvision-webhooks/testing';
import { DAY, HOUR, MemoryStack, MINUTE, v } from '../../support/memory-stack';

const isoTime = (time) => new Date(time).toISOString();

describe('the sweeper', () => {
  function setUp(answer = () => undefined, settings = { lapseWindow: DAY }) {
    const reconcile = jest.fn(answer);
    const stack = new MemoryStack(settings, { reconcile });
    const ending = (version, fromNow) => v(version, { data: { current_period_end: isoTime(stack.time + fromNow) } });
    const pass = (duration) => stack.pass(duration, HOUR);
    const lapsed = async () => (await stack.doctor('lapsed')).subscriptionIds ?? [];
    return { stack, ending, pass, lapsed, asked: () => reconcile.mock.calls.flat() };
  }

  test.each([
    ["the period's end", 2 * DAY, 3 * DAY],
    ['the time when the state was stored', -30 * DAY, DAY],
  ])('asks a lapseWindow after %s, when that is the later', async (_name, endsIn, askedIn) => {
    const { stack, ending, pass, asked } = setUp(() => v(3, { data: { status: 'cancelled' } }).data);
    await stack.deliver(ending(2, endsIn));
    await pass(askedIn - HOUR);
    expect(asked()).toEqual([]);
    await pass(5 * DAY);
    expect(asked()).toMatchObject([{ reason: 'lapse', currentVersion: 2, heldVersion: 3, missingVersions: [] }]);
    expect([stack.changed(), stack.metric('Lapsed')]).toEqual([[2, 3], 0]);
  });

  test('follows a renewal to its own end, and a period that is cut short', async () => {
    const { stack, ending, pass, asked } = setUp();
    await stack.deliver(ending(2, DAY), ending(3, 30 * DAY));
    await pass(3 * DAY);
    expect(asked()).toEqual([]);
    await stack.deliver(ending(4, 0));
    await pass(DAY + HOUR);
    expect(asked()[0]).toMatchObject({ currentVersion: 4 });
  });

  test.each([
    ['that is not active', { status: 'cancelled' }],
    ['whose period has no end', { current_period_end: null }],
  ])('leaves alone a subscription %s', async (_name, data) => {
    const { stack, pass, asked } = setUp();
    await stack.deliver(v(2), v(3, { data }));
    await pass(3 * DAY);
    expect([asked(), stack.metric('Lapsed')]).toEqual([[], 0]);
  });

  test.each([
    ['there is no reconcile', undefined],
    ['reconcile has no answer', () => undefined],
    ['reconcile throws', () => Promise.reject(new Error('the API is down'))],
    ['the answer is older', () => v(1).data],
  ])('reports a lapse, which doctor names, when %s', async (_name, reconcile) => {
    const { stack, pass, lapsed } = setUp();
    stack.handlers.reconcile = reconcile;
    await stack.deliver(v(2));
    await pass(DAY + 2 * HOUR);
    expect([await lapsed(), stack.logs.findLast((line) => 'Lapsed' in line).Lapsed]).toEqual([['sub'], 1]);
    await stack.deliver(v(3));
    expect(await lapsed()).toEqual([]);
  });

  test('starts the wait again after an answer at the stored version', async () => {
    const { stack, pass, asked } = setUp(() => v(2).data);
    await stack.deliver(v(2));
    await pass(2 * DAY - HOUR);
    expect(asked()).toHaveLength(1);
    await pass(3 * HOUR);
    expect([asked().length, stack.metric('Lapsed'), stack.changed()]).toEqual([2, 0, [2]]);
  });

  test('starts the wait again after an import of the stored version', async () => {
    const { stack, pass, lapsed } = setUp();
    await stack.import([v(2)]);
    await pass(DAY + HOUR);
    expect(await lapsed()).toEqual(['sub']);
    await stack.import([v(2)]);
    await pass(DAY - HOUR);
    expect(await lapsed()).toEqual([]);
    await pass(2 * HOUR);
    expect(await lapsed()).toEqual(['sub']);
  });

  test('starts the wait at the upgrade for a state that 0.1.0 stored', async () => {
    const { stack, pass, asked, lapsed } = setUp(undefined, {});
    await stack.deliver(v(2));
    await stack.processor.subscriptions.saveHead('subscription#sub', stack.head(), { storedAt: undefined });
    expect(stack.head().storedAt).toBeUndefined();
    stack.time += 30 * DAY;
    stack.settings.lapseWindow = DAY;
    await pass(DAY - HOUR);
    expect(asked()).toEqual([]);
    await pass(3 * HOUR);
    expect(await lapsed()).toEqual(['sub']);
  });

  test('never asks about an erased subscription, and an erasure ends a lapse', async () => {
    const { stack, pass, asked, lapsed } = setUp();
    await stack.deliver(v(2));
    await pass(DAY + HOUR);
    const before = asked().length;
    await stack.erase();
    await pass(3 * DAY);
    expect([asked().length, await lapsed()]).toEqual([before, []]);
  });

  test('asks nothing in a pause, and asks after it', async () => {
    const { stack, pass, asked } = setUp();
    await stack.deliver(v(2));
    await stack.pauseHandlers();
    await pass(2 * DAY);
    expect([asked(), stack.metric('Lapsed')]).toEqual([[], 0]);
    await stack.resumeHandlers();
    await stack.pass(MINUTE);
    expect(asked()).toHaveLength(1);
  });

  test('watches nothing without a lapseWindow', async () => {
    const { stack, pass, asked } = setUp(undefined, {});
    await stack.deliver(v(2));
    await pass(3 * DAY);
    expect([asked(), await stack.doctor('lapsed')]).toEqual([[], undefined]);
  });
});

describe('testProcessor', () => {
  const ID = 'sub_demo_cancel';
  const ended = (version, data) =>
    subscriptionEvent({ version, data: { current_period_end: '2020-01-01T00:00:00Z', ...data } });

  test('lists a lapse after lapseWindow, until reconcile has an answer', async () => {
    const reconcile = jest.fn();
    const processor = testProcessor(createProcessor({ reconcile }), { lapseWindow: 3600 });
    await processor.deliver(ended(2));
    await processor.advance(3599);
    expect(await processor.lapsed()).toEqual([]);
    await processor.advance(2);
    expect([await processor.lapsed(), reconcile.mock.calls[0][0].reason]).toEqual([[ID], 'lapse']);
    reconcile.mockReturnValue(ended(3, { status: 'cancelled' }).data);
    await processor.advance(600);
    expect([await processor.lapsed(), (await processor.subscription(ID)).status]).toEqual([[], 'cancelled']);
  });

  test.each([{}, { lapseWindow: false }])('watches nothing with the options %j', async (options) => {
    const processor = testProcessor(createProcessor({}), options);
    await processor.deliver(ended(2));
    await processor.advance(10 * 86_400);
    expect(await processor.lapsed()).toEqual([]);
  });

  test('resyncs and reconciles, and rejects with what a handler throws', async () => {
    const [onChange, reconcile] = [jest.fn(), jest.fn(() => ended(4).data)];
    const processor = testProcessor(createProcessor({ onChange, reconcile }));
    await processor.deliver(ended(2));
    await processor.resync(ID);
    await processor.reconcile(ID);
    expect(onChange.mock.calls.map(([state, { replay }]) => [state.resource_version, replay])).toEqual([
      [2, false],
      [2, true],
      [4, false],
    ]);
    reconcile.mockRejectedValue(new Error('the API is down'));
    await expect(processor.reconcile(ID)).rejects.toThrow('the API is down');
    await expect(processor.resync('other')).rejects.toThrow('There is no subscription other');
  });
});
