// Putting a subscription right with the runbook's commands, on the real bundles.
import { dirname } from 'node:path';
import { Dev } from '../../support/dev';
import { untilState } from '../../support/inbox';
import { event, unique } from '../../support/platform';
import { fixture, range, saved, until } from '../../support/processes';
import { fromRunbook } from '../../support/runbook';
import { writeUnitsOf } from '../../support/write-units';

const SECOND_VERSION = 'oem.subscription.cancelled.v2';
const PROPS = {
  handlers: fixture('handlers.ts'),
  schemas: dirname(saved(`${SECOND_VERSION}.json`, '{ "type": "object" }')),
};

let dev;
beforeAll(async () => {
  dev = await Dev.start(PROPS);
  await dev.backfilled();
});
afterEach(() => dev.misbehave({}));

const runbook = (...args) => fromRunbook(dev, ...args);
const doctor = async (name, section = 'Contradiction') =>
  (await runbook(section, 'doctor')).checks.find((check) => check.name === name);
const fileOf = ({ data }) => saved('summary.json', JSON.stringify(data));

/** Versions of a new subscription, each updated a day after the one before. */
function versions(...numbers) {
  const id = unique('sub');
  return numbers.map((version) => event({ id, version, data: { updated_at: `2026-10-${10 + version}T00:00:00Z` } }));
}

async function deliverUntil(outcome, ...samples) {
  for (const sample of samples) {
    await dev.deliver(sample);
    await dev.reached(outcome, sample);
  }
}

test("an in-order event of the example's size costs at most 12 write units, with the indexes", async () => {
  // The first also puts its subscription in the index by organization.
  expect(await writeUnitsOf(dev, versions(...range(2, 4)))).toEqual([14, 11, 11, 11]);
});

test('release names the failing event that is in the way, and skipping that one lets the next run', async () => {
  const [first, failing, behind] = versions(2, 3, 4);
  dev.misbehave({ [failing.event_id]: 'throw' });
  await deliverUntil('processed', first);
  await deliverUntil('retrying', failing);
  await deliverUntil('held', behind);

  expect(await runbook('Overdue gap', 'events release', { EVENT_ID: behind.event_id })).toMatchObject({
    code: 1,
    count: 0,
    skipped: [{ reason: expect.stringContaining(`${failing.event_id} (version 3, pending) is in the way`) }],
  });
  expect(await runbook('Skip an event', 'events skip', { EVENT_ID: failing.event_id })).toMatchObject({ code: 0 });
  await dev.reached('processed', behind);
  expect(await dev.json('events', 'list', '--state', 'skipped')).toMatchObject([{ eventId: failing.event_id }]);
});

test('a skip stores the state, and doctor warns until a replay has given it to onChange', async () => {
  const [failing] = versions(2);
  const values = { EVENT_ID: failing.event_id };
  dev.misbehave({ [failing.event_id]: 'throw' });
  await deliverUntil('retrying', failing);

  expect((await runbook('Skip an event', 'events skip', values)).plan).toContain('onChange may not have seen');
  expect((await dev.json('subscriptions', 'show', failing.resource_id)).subscription).toEqual(failing.data);
  expect(await doctor('unseen')).toMatchObject({ level: 'warn', detail: expect.stringContaining(failing.resource_id) });

  dev.misbehave({});
  await runbook('Skip an event', 'events replay', values);
  await dev.reached('processed', failing);
  expect((await doctor('unseen')).level).toBe('ok');
});

test('an import that is too high shows its jump, raises the alarm, and is undone by --replace and a replay', async () => {
  const [first, third, fourth] = versions(2, 3, 4);
  const id = first.resource_id;
  await deliverUntil('processed', first);
  await deliverUntil('held', fourth);

  const FILE = fileOf(event({ id, version: 22 }));
  const { plan } = await runbook('Import the customers that you already have', 'subscriptions import', {
    'customers.csv': FILE,
  });
  expect(plan).toContain(`${id} jumps from version 2 to version 22.`);
  expect(plan).toContain(`It passes over 1 waiting event, which will be superseded: ${fourth.event_id}.`);
  await dev.deliver(third);
  for (const sample of [third, fourth]) {
    await untilState(dev, sample, 'superseded');
    await until(() =>
      dev.logs.some(({ eventId, Contradictions }) => eventId === sample.event_id && Contradictions === 1),
    );
  }
  expect(await doctor('contradictions')).toMatchObject({ level: 'warn', detail: expect.stringContaining(id) });

  const values = { FILE: fileOf(first), SUBSCRIPTION_ID: id };
  const replaced = await runbook('Contradiction', 'subscriptions import', values);
  expect(replaced.plan).toContain('2 superseded events above it will run in full if replayed');
  expect(replaced.plan).not.toContain('guard');
  expect(await runbook('Contradiction', 'events replay', values)).toMatchObject({ code: 0, count: 2 });
  await dev.reached('processed', fourth);
  expect(dev.versionsChanged(id)).toEqual([2, 3, 4]);
  expect(await runbook('Contradiction', 'subscriptions show', values)).toMatchObject({
    version: 4,
    replaced: { version: 22, by: 'arn:aws:iam::000000000000:user/local' },
  });
  expect((await doctor('contradictions')).level).toBe('ok');
});

test("the plan of a replace below what onChange has seen warns of the user's own guard", async () => {
  const [first, second] = versions(2, 3);
  await deliverUntil('processed', first, second);
  const { stdout } = await dev.cli(['subscriptions', 'import', fileOf(first), '--replace', '--dry-run']);
  expect(stdout).toContain('onChange has seen version 3, so your own version guard will refuse lower ones');
  expect((await dev.json('subscriptions', 'show', first.resource_id)).version).toBe(3);
});

test('a .v2 subscription type under an issued schema moves the state, and needs a whole summary', async () => {
  const [first] = versions(2);
  const second = (data) => event({ id: first.resource_id, version: 3, event_type: SECOND_VERSION, data });
  expect(await dev.send(second({ status: undefined }))).toBe(422);
  await deliverUntil('processed', first, second({ status: 'cancelled' }));
  expect(dev.versionsChanged(first.resource_id)).toEqual([2, 3]);
  expect((await dev.json('subscriptions', 'show', first.resource_id)).subscription.status).toBe('cancelled');
});

test('after a slip in retention, doctor says how many events will lose their content, and none has yet', async () => {
  await deliverUntil('processed', ...versions(2));
  await dev.redeploy({ ...PROPS, retention: 1 });
  await until(async () => (await dev.rows('subscriptions')).some(({ value }) => value?.M?.retention));
  const rows = await dev.rows('inbox');
  expect(rows.filter((row) => !row.event)).toEqual([]);
  expect(await doctor('retention', 'Change retention')).toMatchObject({
    level: 'warn',
    detail: expect.stringContaining(
      `retention is now 1 second, so ${rows.filter(({ eventType }) => eventType.S !== 'gvhook.imported').length} event`,
    ),
  });
});
