// A data folder as 0.1.0 left it, with a row in every state. The tests are the stages of one upgrade, in order.
import { mkdirSync } from 'node:fs';
import { marshall } from '@aws-sdk/util-dynamodb';
import { change } from '../fixtures/format-1/events';
import { PROPS, restore, stored } from '../fixtures/format-1/stored';
import { from } from '../support/aws-proxy';
import { Dev } from '../support/dev';
import { withTables } from '../support/local-tables';
import { inParallel, until } from '../support/processes';

const HOUR = 3600;
const props = { ...PROPS, gapWindow: HOUR, retention: 30 * 24 * HOUR, eventBus: true };
const SIGNED = { secret: 'stored-secret' };

/** An erased row of the quarantine is listed once, by what it left in the inbox. */
const EVENTS = [...stored('inbox'), ...stored('quarantine').filter(({ event }) => event)];

const noSweeps = (call) => (from('sweeper', call) ? 'down' : undefined);
const noBackfill = (call) => (call.action === 'dynamodb:Scan' ? noSweeps(call) : undefined);

let dev;
beforeAll(async () => {
  dev = await Dev.create();
  mkdirSync(dev.data);
  await restore(dev.data);
  dev.aws.fault = noSweeps;
  await dev.boot(props);
});

const idsOf = (rows) => rows.map(({ eventId }) => eventId).sort();
const statesOf = (rows) => Object.fromEntries(rows.map(({ eventId, state }) => [eventId, state]));
const list = (...filter) => dev.json('events', 'list', ...filter);
const reached = (outcome, ...ids) => Promise.all(ids.map((event_id) => dev.reached(outcome, { event_id })));

/** Each resource's handler calls, in order, since the last look. */
let seen = 0;
function newCalls() {
  const calls = dev.handled().slice(seen);
  seen += calls.length;
  const byResource = {};
  for (const { id, handler, version } of calls) byResource[id] = [...(byResource[id] ?? []), `${handler} ${version}`];
  return byResource;
}

async function expectWholeLists(subscriptions) {
  const lists = [
    [[], () => true],
    [['--since', '1h'], () => true],
    [['--state', 'quarantined,test'], ({ state }) => state === 'quarantined' || state === 'test'],
    [['--state', 'failed'], ({ state }) => state === 'failed'],
    ...['org_kept', 'org_gone'].map((id) => [['--organization', id], (row) => row.organizationId === id]),
    ...subscriptions.map((id) => [['--subscription', id], (row) => row.resourceId === id]),
  ];
  await inParallel(lists, 2, async ([filter, belongs]) => {
    expect([filter, idsOf(await list(...filter))]).toEqual([filter, idsOf(EVENTS.filter(belongs))]);
  });
}

test('before the first sweep, every event and subscription is listed as it was stored', async () => {
  expect(statesOf(await list())).toEqual(statesOf(EVENTS));
  const heads = stored('subscriptions').filter(
    ({ stream, position, version }) => stream.startsWith('subscription#') && position === '#' && version,
  );
  expect(await dev.json('subscriptions', 'list')).toEqual(
    expect.arrayContaining(
      heads.map(({ stream, version }) => expect.objectContaining({ subscriptionId: stream.split('#')[1], version })),
    ),
  );
});

test('unfinished work completes once and in order, without waiting for the backfill', async () => {
  dev.aws.fault = noBackfill;
  const finishing = [
    ...['unrung_1', 'unrung_2', 'unrung_3', 'retrying_3', 'retrying_4'],
    ...['running_2', 'committed_2', 'replaying_2', 'v2retrying_3'],
  ];
  await reached('processed', ...finishing);
  expect(newCalls()).toEqual({
    unrung: ['onChange 1', 'onChange 2', 'onChange 3', 'on 3'],
    retrying: ['onChange 3', 'onChange 4'],
    running: ['onChange 2'],
    replaying: ['onChange 2'],
    v2retrying: ['onChange 3', 'on 3'],
  });
  await until(async () => !(await dev.rows('inbox')).some(({ unpublished }) => unpublished));
  const published = dev.aws.calls.flatMap(({ action, input }) => (action === 'events:PutEvents' ? input.Entries : []));
  const publishedIds = published.map(({ Detail }) => JSON.parse(Detail).event_id);
  expect(publishedIds.sort()).toEqual([...finishing, 'unpublished_2'].sort());
  const processed = Object.fromEntries(finishing.map((id) => [id, 'processed']));
  expect(statesOf(await list())).toEqual({ ...statesOf(EVENTS), ...processed });
});

test('no list is short while the backfill is stuck, or once it is done', async () => {
  await expectWholeLists(['failed', 'v2done']);
  dev.aws.fault = () => undefined;
  await dev.backfilled();
  await expectWholeLists([...new Set(EVENTS.map(({ resourceId }) => resourceId))]);
  expect(newCalls()).toEqual({});
});

test('a redelivery is still a duplicate, of erased and expired content too', async () => {
  const gone = { organization_id: 'org_gone' };
  for (const event of [change('done', 3), change('expired', 2), change('erased', 2, gone), change('erased', 4, gone)]) {
    expect(await dev.send(event, SIGNED)).toBe(204);
    await dev.reached('duplicate', event);
  }
  expect((await dev.json('events', 'show', 'erased_2')).event).toBeNull();
});

test('what waited for a version or an operator goes on when that comes', async () => {
  for (const event of [change('held', 3), change('headless', 2), change('imported', 8), change('reconciled', 7)]) {
    expect(await dev.send(event, SIGNED)).toBe(204);
  }
  // 0.1.0 finished v2done_3 as a notice, so its subscription is still at 2.
  await dev.json('events', 'replay', 'failed_3', 'failedNotice_1', 'v2done_3', '--yes');
  await reached(
    'processed',
    'held_4',
    'headless_3',
    'imported_8',
    'reconciled_7',
    'failed_4',
    'failedNotice_1',
    'v2done_4',
  );
  expect(newCalls()).toEqual({
    held: ['onChange 3', 'onChange 4'],
    headless: ['onChange 2', 'onChange 3'],
    imported: ['onChange 8'],
    reconciled: ['onChange 7'],
    failed: ['onChange 3', 'onChange 4'],
    failedNotice: ['on 1'],
    v2done: ['onChange 3', 'on 3', 'onChange 4'],
  });
  await until(async () => (await list('--state', 'pending,held,failed')).length === 0);
});

test('the backfill starts again when something else has used the folder, and not after a restart or a kill', async () => {
  dev.aws.fault = noSweeps;
  const backfill = async () => (await dev.rows('subscriptions')).find(({ position }) => position.S === 'backfill');
  const done = await backfill();
  for (const signal of ['SIGTERM', 'SIGKILL']) {
    await dev.stop(signal);
    await dev.boot(props);
    expect(await backfill()).toEqual(done);
  }

  const TableName = dev.tableName('inbox');
  await dev.stop();
  const late = { ...EVENTS.find(({ eventId }) => eventId === 'done_3'), eventId: 'late' };
  await withTables(dev.data, (client) => client.putItem({ TableName, Item: marshall(late) }));
  await dev.boot(props);
  expect(idsOf(await list('--subscription', 'done'))).toContain('late');
});
