// A lost event is noticed within `reconcileEvery`, and the user's API sees one call a period, with no burst.
import { replay } from '../../../core/operations/replay';
import { customerOf } from '../../../core/queries/customer';
import { CHECK } from '../../../core/store/inbox-row';
import { DAY, HOUR, MemoryStack, MINUTE, v } from '../../support/memory-stack';
import { CHANGED } from '../../support/platform';
import { range } from '../../support/processes';

const YEARLY = { current_period_end: '2028-01-01T00:00:00Z' };
const yearly = (version, { data, ...fields } = {}) => v(version, { ...fields, data: { ...YEARLY, ...data } });
const many = (count) => range(0, count).map((at) => yearly(2, { id: `sub${at}`, event_id: `e${at}` }));

/** `asked` has the hour, the reason and the subscription of each question. */
function setUp(answer, settings = {}) {
  const asked = [];
  const reconcile = (gap) => {
    asked.push({ hour: Math.floor((stack.time - start) / HOUR), ...gap });
    return answer(gap);
  };
  const stack = new MemoryStack({ lapseWindow: DAY, reconcileEvery: DAY, ...settings }, { reconcile });
  const start = stack.time;
  return { stack, asked, hours: () => asked.map(({ hour }) => hour) };
}

const pass = (stack, time) => stack.pass(time, 10 * MINUTE);
const lastSweep = (stack) => stack.logs.findLast(({ message }) => message === 'sweep');

test("a yearly subscription's lost cancellation is found within a day, and nothing is asked after it", async () => {
  let truth = yearly(2).data;
  const { stack, asked, hours } = setUp(() => truth);
  await stack.deliver(yearly(2));
  await pass(stack, 2.5 * DAY);
  truth = yearly(3, { data: { status: 'cancelled' } }).data;
  await pass(stack, 3 * DAY);
  expect(hours()).toEqual([24, 48, 72]);
  expect(asked[2]).toMatchObject({ reason: 'periodic', currentVersion: 2, heldVersion: 3, missingVersions: [] });
  expect(stack.changed()).toEqual([2, 3]);
});

test('an event starts the period again', async () => {
  const { stack, hours } = setUp(() => undefined);
  await stack.deliver(yearly(2));
  await pass(stack, 20 * HOUR);
  await stack.deliver(yearly(3));
  await pass(stack, 30 * HOUR);
  expect(hours()).toEqual([44]);
});

test('undefined is asked again a period later, and alarms nobody', async () => {
  const { stack, hours } = setUp(() => undefined);
  await stack.deliver(yearly(2));
  await pass(stack, 3.5 * DAY);
  expect([hours(), stack.metric('Lapsed')]).toEqual([[24, 48, 72], 0]);
});

test.each([
  ['errors', () => Promise.reject(new Error('down'))],
  ['older answers', () => yearly(1).data],
])('two %s in a row alarm, until an answer comes', async (_, trouble) => {
  let answer = trouble;
  const { stack, hours } = setUp(() => answer(), { lapseWindow: undefined });
  await stack.deliver(yearly(2));
  await pass(stack, 1.5 * DAY);
  expect(stack.metric('Lapsed')).toBe(0);
  await pass(stack, DAY);
  expect([hours(), lastSweep(stack).Lapsed]).toEqual([[24, 48], 1]);
  expect(await stack.doctor('periodic')).toMatchObject({ level: 'fail', subscriptionIds: ['sub'] });
  expect((await customerOf(stack.operator, 'org_customer_demo', 8)).answer.verdict).toBe('in doubt');
  answer = () => yearly(2).data;
  await pass(stack, DAY);
  expect([lastSweep(stack).Lapsed, (await stack.doctor('periodic')).level]).toEqual([0, 'ok']);
});

test('with nobody to ask no request is made, doctor says what that leaves open, and a deploy starts the checks', async () => {
  const stack = new MemoryStack({ lapseWindow: DAY, reconcileEvery: DAY });
  await stack.deliver(yearly(2));
  await pass(stack, 3 * DAY);
  expect(stack.tables.inbox.rows().filter(({ eventType }) => eventType === CHECK)).toEqual([]);
  expect((await stack.doctor('periodic')).detail).toContain('stays active until its period ends');
  stack.handlers.reconcile = () => yearly(3).data;
  await pass(stack, DAY + HOUR);
  expect(stack.changed()).toEqual([2, 3]);
});

test.each([
  ['a large import', (stack) => stack.import(many(240))],
  [
    'an upgrade',
    async (stack) => {
      stack.settings.reconcileEvery = undefined;
      await stack.deliver(...many(240));
      stack.time += 30 * DAY;
      stack.settings.reconcileEvery = DAY;
    },
  ],
])('the checks are spread over each day after %s', async (_, fill) => {
  const { stack, asked, hours } = setUp(({ subscriptionId: id }) => yearly(2, { id }).data);
  await fill(stack);
  await pass(stack, DAY + 30 * MINUTE);
  expect(new Set(asked.map(({ subscriptionId }) => subscriptionId)).size).toBe(240);
  await pass(stack, DAY);
  expect(asked.length).toBeLessThan(2.1 * 240);
  expect(Math.max(...hours().map((hour) => hours().filter((each) => each === hour).length))).toBeLessThan(25);
});

describe('a subscription whose activation is lost', () => {
  const findings = async (stack) => JSON.stringify((await customerOf(stack.operator, 'org_customer_demo', 8)).answer);

  test('sets off the alarm once, and customers show says so until the activation has run', async () => {
    const stack = new MemoryStack();
    stack.inHandler = ({ context }) => context.attempt === 1 && context.eventId === 'v3' && Promise.reject(new Error());
    await stack.deliver(v(3));
    await stack.pass(10 * MINUTE);
    expect([stack.changed(), stack.metric('SkippedReactions')]).toEqual([[3], 1]);
    expect(await findings(stack)).toContain('started at version 3 without its activation');
    await stack.deliver(v(2));
    await stack.act(replay, ['v2']);
    expect(await findings(stack)).not.toContain('without its activation');
  });

  test('alarms nobody if nothing reacts to an activation', async () => {
    const stack = new MemoryStack({}, { on: { [CHANGED]: () => {} } });
    await stack.deliver(v(3));
    await stack.pass(10 * MINUTE);
    expect(stack.metric('SkippedReactions')).toBe(0);
    expect(await findings(stack)).toContain('without its activation');
  });

  test.each([0, 2])('is not one that was imported at version %i', async (version) => {
    const stack = new MemoryStack();
    await stack.import([v(version)]);
    await stack.deliver(v(3));
    expect([stack.changed(), stack.metric('SkippedReactions')]).toEqual([[3], 0]);
    expect(await findings(stack)).not.toContain('without its activation');
  });
});

test('a twin with another plan stays in doctor until it is settled, however long that takes', async () => {
  const { stack } = setUp(() => yearly(2).data, { reconcileEvery: undefined });
  await stack.deliver(yearly(2), yearly(2, { event_id: 'twin', data: { plan_code: 'other' } }));
  stack.time += 30 * DAY;
  expect((await stack.doctor('contradictions')).detail).toContain('another plan');
  await stack.reconcile();
  expect((await stack.doctor('contradictions')).level).toBe('ok');
});
