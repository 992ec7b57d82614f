// A data folder as each release left it, with a row in every state. The tests are the stages of one upgrade, in order.
import { mkdirSync } from 'node:fs';
import { isEvent, isUnfinished, RELEASES, statesAfterWork, statesOf } from '../fixtures/releases';
import { redeliveries } from '../fixtures/releases/common';
import { byResource } from '../fixtures/releases/events';
import { LAST_PROPS, STORED_SECRET } from '../fixtures/releases/stored';
import { from } from '../support/aws-proxy';
import { Dev } from '../support/dev';
import { inParallel, until } from '../support/processes';

const noSweeps = (call) => (from('sweeper', call) ? 'down' : undefined);
const noBackfill = (call) => (call.action === 'dynamodb:Scan' ? noSweeps(call) : undefined);
const idsOf = (rows) => rows.map(({ eventId }) => eventId).sort();

describe.each(RELEASES)('a folder of $release', (release) => {
  let dev;
  beforeAll(async () => {
    dev = await Dev.create();
    mkdirSync(dev.data);
    await release.makeFolder(dev.data);
    dev.aws.fault = noSweeps;
    await dev.boot(LAST_PROPS);
  });
  afterAll(() => dev.close());

  // The sweeper's requests about the lapsed subscription come and go.
  const list = async (...filter) => (await dev.json('events', 'list', ...filter)).filter(isEvent);
  const deliver = async (event) => expect(await dev.send(event, { secret: STORED_SECRET })).toBe(204);

  /** The handler calls since the last look. */
  let seen = 0;
  function newCalls() {
    const calls = dev.handled().slice(seen);
    seen += calls.length;
    return byResource(calls);
  }

  /** The stored events, and the answers from `reconcile` that have been added since. */
  const events = [...release.events];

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
      expect([filter, idsOf(await list(...filter))]).toEqual([filter, idsOf(events.filter(belongs))]);
    });
  }

  test('before the first sweep, every event and subscription is listed as it was stored', async () => {
    expect(statesOf(await list())).toEqual(statesOf(release.events));
    expect(await dev.json('subscriptions', 'list')).toEqual(
      expect.arrayContaining(release.states.map((state) => expect.objectContaining(state))),
    );
  });

  test('unfinished work completes once and in order, without waiting for the backfill', async () => {
    dev.aws.fault = noBackfill;
    const calls = { ...release.unfinished, ...release.requested };
    await until(() => Object.keys(calls).every((id) => dev.handled(id).length >= calls[id].length));
    // The request to reconcile `checked` brings a newer state, which becomes an event.
    const answers = dev
      .handled('checked')
      .map(({ eventId, id }) => ({ eventId, state: 'processed', resourceId: id, organizationId: 'org_kept' }));
    const finishing = [...release.finishing, ...idsOf(answers)];
    for (const event_id of finishing) await dev.reached('processed', { event_id });
    expect(newCalls()).toEqual(calls);
    expect(statesOf(await list())).toEqual({ ...statesAfterWork(release), ...statesOf(answers) });
    events.push(...answers);

    await until(async () => !(await dev.rows('inbox')).some(({ unpublished }) => unpublished));
    const entries = dev.aws.calls.flatMap(({ action, input }) => (action === 'events:PutEvents' ? input.Entries : []));
    const published = entries.map(({ Detail }) => JSON.parse(Detail).event_id);
    expect(published.sort()).toEqual([...finishing, 'unpublished_2'].sort());
  });

  test('no list is short while the backfill is stuck, or once it is done', async () => {
    await expectWholeLists(['failed', 'v2done']);
    dev.aws.fault = () => undefined;
    await dev.backfilled();
    await expectWholeLists([...new Set(events.map(({ resourceId }) => resourceId))]);
    expect(newCalls()).toEqual({});
  });

  test('doctor still names what needs an operator', async () => {
    const { checks } = JSON.parse((await dev.cli(['doctor', '--json'])).stdout);
    const warnings = JSON.stringify(checks.filter(({ level }) => level !== 'ok'));
    for (const subject of release.warnings) expect(warnings).toContain(subject);
  });

  test('a redelivery is still a duplicate, of erased and expired content too', async () => {
    for (const event of redeliveries) {
      await deliver(event);
      await dev.reached('duplicate', event);
    }
    expect((await dev.json('events', 'show', 'erased_2')).event).toBeNull();
  });

  test('what waited for a version or an operator goes on when that comes', async () => {
    const { deliveries, replays, calls } = release.later;
    for (const event of deliveries) await deliver(event);
    await dev.json('events', 'replay', ...replays, '--yes');
    await until(async () => !(await list()).some(isUnfinished));
    expect(newCalls()).toEqual(calls);
    await until(async () => (await dev.json('events', 'list', '--state', 'pending,held,failed')).length === 0);
  });
});
