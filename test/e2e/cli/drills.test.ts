// Each drill puts a stack right with the commands that the runbook gives, taken from the page itself.
import { Dev } from '../../support/dev';
import { untilState } from '../../support/inbox';
import { CANCELLED, event, unique } from '../../support/platform';
import { fixture, inParallel, range, saved, until } from '../../support/processes';
import { fromRunbook } from '../../support/runbook';

const PROPS = { handlers: fixture('handlers.ts'), organizationIds: 'any', gapWindow: 2, retryFor: 1 };

let dev;
beforeAll(async () => {
  dev = await Dev.start({ ...PROPS, gapWindow: 300, retryFor: 6 * 3600 }, { direct: true });
});
afterEach(() => dev.misbehave({}));

const runbook = (...args) => fromRunbook(dev, ...args);
const inState = (state) => dev.json('events', 'list', '--state', state);
const loggedAs = (outcome) => new Set(dev.logs.flatMap((line) => (line.outcome === outcome ? line.eventId : [])));
const logged = (outcome, count) => until(() => loggedAs(outcome).size >= count);
const alarmed = (metric, value = 1) => until(() => dev.logs.some((line) => line[metric] >= value));

test('six hours of failing handlers over 120 events, then one bulk replay', async () => {
  // More than a command works on at once, and more than two batches of messages.
  const ids = range(0, 24).map(() => unique('sub'));
  dev.misbehave({ '*': 'throw' });
  await inParallel(ids, 8, (id) => dev.deliver(...range(2, 5).map((version) => event({ id, version }))));
  await logged('retrying', 24);
  await logged('held', 96);

  // Six hours pass: each first failure moves that far into the past, and its next try is the last.
  const TableName = dev.tableName('inbox');
  for (const { eventId, retry } of (await dev.rows('inbox')).filter((row) => row.retry)) {
    await dev.engine('DynamoDB_20120810.UpdateItem', {
      TableName,
      Key: { eventId },
      UpdateExpression: 'SET retry.since = :since, retry.nextAt = :now, dueAt = :now, revision = :revision',
      ExpressionAttributeValues: {
        ':since': { N: String(Number(retry.M.since.N) - 6 * 3_600_000) },
        ':now': { N: String(Date.now()) },
        ':revision': { S: unique('moved') },
      },
    });
  }
  await alarmed('FailedEvents', 24);

  const failed = await runbook('Failed events', 'events list');
  expect(failed).toHaveLength(24);
  expect((await runbook('Failed events', 'events show', { EVENT_ID: failed[0].eventId })).reason).toContain(
    'RangeError: no account',
  );
  expect(await runbook('Backlog', 'doctor')).toMatchObject({ code: 1, ready: false });
  dev.misbehave({});
  expect(await runbook('Failed events', 'events replay')).toMatchObject({ code: 0, count: 24 });
  await logged('processed', 120);
  expect(await inState('processed')).toHaveLength(120);
  const succeeded = dev.handled().filter(({ trouble }) => !trouble);
  for (const id of ids)
    expect(succeeded.filter((call) => call.id === id).map(({ version }) => version)).toEqual(range(2, 5));
  expect(await dev.json('events', 'show', failed[0].eventId)).toMatchObject({
    actedBy: 'arn:aws:iam::000000000000:user/local',
    history: ['received', 'retrying', 'failed', 'replayed', 'processed'].map((what) => ({ what })),
  });
});

test('a wrong product code, fixed and readmitted', async () => {
  await dev.redeploy({ ...PROPS, productCodes: ['relay-desk'] });
  const id = unique('sub');
  const samples = [4, 2, 3].map((version) => event({ id, version }));
  const foreign = event({ data: { environment: 'production' } });
  for (const sample of [...samples, foreign]) expect(await dev.send(sample)).toBe(422);
  await alarmed('Quarantined');
  expect(await runbook('Quarantined events', 'events list')).toHaveLength(4);
  expect(await runbook('Quarantined events', 'events readmit')).toMatchObject({ code: 1, count: 0 });

  await dev.redeploy(PROPS);
  expect(await runbook('Quarantined events', 'events readmit')).toMatchObject({
    count: 3,
    skipped: [{ eventId: foreign.event_id, reason: expect.stringContaining('data.environment') }],
  });
  await dev.reached('processed', samples[0]);
  expect(dev.versionsChanged(id)).toEqual([2, 3, 4]);
  expect(await inState('quarantined')).toMatchObject([{ eventId: foreign.event_id }]);
});

test('a gap released, and the reaction that it skipped replayed', async () => {
  const id = unique('sub');
  const [first, fourth, sixth] = [2, 4, 6].map((version) => event({ id, version }));
  await dev.deliver(first, fourth, sixth);
  await dev.reached('held', sixth);
  await until(() => dev.logs.some(({ eventId, OverdueGaps }) => eventId === fourth.event_id && OverdueGaps));
  expect(await runbook('Overdue gap', 'subscriptions show', { SUBSCRIPTION_ID: id })).toMatchObject({
    version: 2,
    gaps: [3, 5],
  });
  expect((await dev.json('events', 'show', fourth.event_id)).reason).toContain('version 3 has not arrived');
  expect(await runbook('Overdue gap', 'events release', { EVENT_ID: sixth.event_id })).toMatchObject({
    eventIds: [fourth.event_id, sixth.event_id],
  });
  await dev.reached('processed', sixth);
  expect(dev.handled(id).map(({ context }) => context.missedVersions)).toEqual([[], [3], [5]]);

  const late = event({ id, version: 3, event_type: CANCELLED, data: { status: 'cancelled' } });
  await dev.deliver(late);
  await alarmed('SkippedReactions');
  await untilState(dev, late, 'superseded');
  expect(await runbook('Skipped reaction', 'events list')).toHaveLength(1);
  await runbook('Skipped reaction', 'events replay', { EVENT_ID: late.event_id });
  await dev.reached('processed', late);
  expect(dev.handled(id).slice(3)).toMatchObject([
    { handler: 'on', version: 3, context: { replay: true, stale: true } },
  ]);
  expect(await dev.json('subscriptions', 'show', id)).toMatchObject({ version: 6, subscription: { status: 'active' } });
});

test('100 subscriptions imported, forward only, and what was held for one of them goes on', async () => {
  const [ahead, held] = [
    event({ id: 'old_0', version: 20, event_type: event().event_type }),
    event({ id: 'old_1', version: 11 }),
  ];
  await dev.redeploy({ ...PROPS, gapWindow: 300 });
  await dev.deliver(ahead, held);
  await Promise.all([dev.reached('processed', ahead), dev.reached('held', held)]);
  // Together they fill more than one of DynamoDB's pages.
  const data = { filler: 'x'.repeat(12_000) };
  const lines = range(0, 100).map((at) => JSON.stringify(event({ id: `old_${at}`, version: 10, data }).data));
  const FILE = saved('existing.jsonl', lines.join('\n'));

  expect(
    await runbook('Import the customers that you already have', 'subscriptions import', { 'customers.csv': FILE }),
  ).toMatchObject({
    imported: 99,
    unchanged: 1,
  });
  await dev.reached('processed', held);
  const imported = (await dev.json('subscriptions', 'list')).filter(({ subscriptionId }) =>
    subscriptionId.startsWith('old_'),
  );
  expect(imported.map(({ version }) => version)).toEqual([20, 11, ...Array(98).fill(10)]);
  expect(dev.handled().filter(({ id }) => id.startsWith('old_'))).toHaveLength(2);
});

test('a customer erased, whose redeliveries bring nothing back', async () => {
  const of = (organization_id, fields) =>
    event({
      ...fields,
      tenant_id: organization_id,
      data: { organization_id, plan_code: `plan-of-${organization_id}`, ...fields?.data },
    });
  const id = unique('sub');
  const [done, held, failing] = [of('leaver', { id }), of('leaver', { id, version: 5 }), of('leaver')];
  const [refused, test] = [
    of('leaver', { data: { product_code: 'later' } }),
    of('leaver', { event_id: unique('evt_webhook_test') }),
  ];
  const stays = of('stayer');
  dev.misbehave({ [failing.event_id]: 'throw' });
  await dev.deliver(done, held, failing, test, stays);
  expect(await dev.send(refused)).toBe(422);
  await Promise.all([dev.reached('held', held), dev.reached('failed', failing), dev.reached('processed', stays)]);

  const counts = { events: 3, subscriptions: 1, quarantined: 2 };
  expect(await dev.json('erase', '--organization', 'leaver', '--dry-run')).toMatchObject({ dryRun: true, ...counts });
  expect(await runbook('Erase a customer', 'erase', { ORGANIZATION_ID: 'leaver' })).toMatchObject({
    code: 0,
    ...counts,
  });
  // A customer who has left is often no longer in scope either.
  await dev.redeploy({ ...PROPS, organizationIds: ['stayer'] });
  expect(await dev.send(done)).toBe(422);
  await dev.redeploy({ ...PROPS, productCodes: ['relaydesk', 'later'] });
  const callsBefore = dev.handled().length;
  await dev.deliver(done, held, failing, refused, test);

  const everything = JSON.stringify(
    await Promise.all(['inbox', 'subscriptions', 'quarantine'].map((part) => dev.rows(part))),
  );
  expect([everything.includes('plan-of-leaver'), everything.includes('plan-of-stayer')]).toEqual([false, true]);
  expect(await dev.json('subscriptions', 'show', id)).toMatchObject({ version: 2, subscription: null, waiting: [] });
  expect(await runbook('Erase a customer', 'erase', { ORGANIZATION_ID: 'leaver' })).toMatchObject({
    events: 0,
    subscriptions: 0,
    quarantined: 0,
  });
  expect(await dev.cli(['events', 'replay', done.event_id, '--yes'])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('erased'),
  });
  expect(dev.handled()).toHaveLength(callsBefore);
});
