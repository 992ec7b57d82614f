// The runbook's procedures for a pause, a rebuild, an outage and a lapse. Each test goes on from the one before.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Dev } from '../../support/dev';
import { ACTIVATED, event } from '../../support/platform';
import { fixture, GVHOOK, saved, until } from '../../support/processes';
import { fromRunbook } from '../../support/runbook';
import { writeUnitsOf } from '../../support/write-units';

const BEFORE = { handlers: fixture('handlers.ts') };
const AFTER = { handlers: fixture('account-handlers.ts'), lapseWindow: 1 };
const [PAUSE, REBUILD, OUTAGE] = ['Pause for a migration', 'Rebuild your records', 'Catch up after an outage'];
const LAPSE = 'Lapsed subscription';

const paid = (id, version, data) =>
  event({ id, version, data: { current_period_end: '2999-01-01T00:00:00Z', ...data } });
const fileOf = ({ data }) => saved('summary.json', JSON.stringify(data));

let dev;
beforeAll(async () => {
  dev = await Dev.start(BEFORE);
});

const runbook = (...args) => fromRunbook(dev, ...args);
const platformHas = (...samples) =>
  writeFileSync(
    join(dev.folder, 'platform.json'),
    JSON.stringify(Object.fromEntries(samples.map(({ data }) => [data.id, data]))),
  );

/** The result of `work`, and the handlers' calls meanwhile. */
async function watching(work) {
  const before = dev.handled().length;
  return [await work(), dev.handled().slice(before)];
}

test('reconcile says so when the handlers have none', async () => {
  const { code, stderr } = await dev.cli(['subscriptions', 'reconcile', '--all', '--yes']);
  expect([code, stderr]).toEqual([1, expect.stringContaining('has no reconcile')]);
});

test('a pause waits for the handler in flight, outlasts a deploy, and resume drains in order', async () => {
  const [inFlight, third, fourth] = [2, 3, 4].map((version) => paid('sub_a', version));
  dev.misbehave({ sub_a: 'wait' });
  await dev.deliver(inFlight);
  await until(() => dev.handled().length > 0);
  const pausing = runbook(PAUSE, 'pause');
  const looksAtLease = ({ caller, input }) => caller === 'Operator' && JSON.stringify(input).includes('#sub_a');
  await until(() => dev.aws.calls.filter(looksAtLease).length > 1);
  dev.misbehave({});
  expect(await pausing).toMatchObject({ code: 0, paused: true });
  await dev.reached('processed', inFlight);

  await dev.deliver(fourth);
  await dev.redeploy(AFTER);
  await dev.deliver(third);
  const { checks } = await runbook('Long pause', 'doctor');
  expect(checks.find(({ name }) => name === 'pause').detail).toContain('paused the handlers');
  expect(checks.filter(({ name, fix }) => fix && /dead|backlog/.test(name))).toEqual([]);
  expect(dev.versionsChanged('sub_a')).toEqual([2]);

  expect(await runbook(PAUSE, 'resume')).toMatchObject({ code: 0, waiting: 2 });
  await dev.reached('processed', fourth);
  expect(dev.versionsChanged('sub_a')).toEqual([2, 3, 4]);
});

test('a new on handler runs over past events, and is told that the subscription has moved on', async () => {
  await dev.json('events', 'replay', '--type', ACTIVATED, '--state', 'processed', '--yes');
  const welcome = await until(() => dev.handled('sub_a').find(({ handler }) => handler === 'on'));
  expect(welcome.context).toMatchObject({ replay: true, stale: true });
  expect(dev.versionsChanged('sub_a')).toEqual([2, 3, 4]);
});

test('a resync that is killed and run again gives onChange every latest state, and runs no reaction', async () => {
  const failing = paid('sub_failing', 2);
  for (const sample of [paid('sub_imported', 7), paid('sub_failing', 1)])
    await dev.json('subscriptions', 'import', fileOf(sample), '--yes');
  dev.misbehave({ [failing.event_id]: 'throw', sub_a: 'wait' });
  await dev.deliver(failing);
  await dev.reached('retrying', failing);

  const resync = [GVHOOK, 'subscriptions', 'resync', '--all', '--yes', '--local', dev.data];
  const killed = spawn(process.execPath, resync, { env: process.env });
  const exited = once(killed, 'exit');
  await until(() => dev.versionsChanged('sub_a').length === 4);
  killed.kill('SIGKILL');
  await exited;
  dev.misbehave({ [failing.event_id]: 'throw' });

  const [result, calls] = await watching(() => runbook(REBUILD, 'subscriptions resync'));
  expect(result).toMatchObject({ code: 0, resynced: 3 });
  const rebuilt = calls.filter(({ context }) => context.eventId !== failing.event_id);
  expect(rebuilt.filter(({ handler, context }) => handler !== 'onChange' || !context.replay)).toEqual([]);
  const accounts = Object.fromEntries(rebuilt.map(({ id, version }) => [id, version]));
  expect(accounts).toEqual({ sub_a: 4, sub_imported: 7, sub_failing: 2 });

  dev.misbehave({});
  await dev.json('events', 'replay', '--state', 'pending', '--yes');
  await dev.reached('processed', failing);
});

test('after an outage, reconcile finds the cancellation that never came', async () => {
  platformHas(paid('sub_a', 5, { status: 'cancelled' }), paid('sub_imported', 7), paid('sub_failing', 2));
  const [result, calls] = await watching(() => runbook(OUTAGE, 'subscriptions reconcile'));
  expect(result).toMatchObject({ code: 0, unchanged: 2, updated: [{ subscriptionId: 'sub_a', version: 5 }] });
  expect(calls.filter(({ handler }) => handler !== 'reconcile')).toMatchObject([{ value: { status: 'cancelled' } }]);
});

test('a lapse with no answer is reported and named by doctor, until the state is imported', async () => {
  const lapses = () => dev.logs.findLast((line) => 'Lapsed' in line).Lapsed;
  await dev.deliver(paid('sub_lapsed', 2, { current_period_end: '2020-01-01T00:00:00Z' }));
  await until(() => lapses() === 1);
  expect(dev.handled('sub_lapsed').at(-1)).toMatchObject({ handler: 'reconcile', value: { reason: 'lapse' } });
  const { code, checks } = await runbook(LAPSE, 'doctor');
  expect([code, checks.find(({ name }) => name === 'lapsed').subscriptionIds]).toEqual([1, ['sub_lapsed']]);

  const values = { SUBSCRIPTION_ID: 'sub_lapsed', FILE: fileOf(paid('sub_lapsed', 3, { status: 'cancelled' })) };
  expect(await runbook(LAPSE, 'subscriptions reconcile', values)).toMatchObject({
    code: 1,
    unsettled: [{ reason: 'reconcile gave no answer' }],
  });
  await runbook(LAPSE, 'subscriptions import', values);
  await runbook(LAPSE, 'subscriptions resync', values);
  expect(dev.versionsChanged('sub_lapsed')).toEqual([2, 3]);
  await until(() => lapses() === 0);
});

test("the lapse watch costs one write unit at a subscription's first event, and none at a renewal", async () => {
  const samples = [2, 3, 4].map((version) =>
    paid('sub_0123456789abcdef', version, { current_period_end: `299${version}-01-01T00:00:00Z` }),
  );
  expect(await writeUnitsOf(dev, samples)).toEqual([15, 11, 11]);
});
