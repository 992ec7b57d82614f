// On untidy data, the version line has only the states that were stored, and an answer leaves nothing out.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Dev } from '../support/dev';
import { InspectorClient } from '../support/inspector';
import { event, MEMBERSHIP, unique } from '../support/platform';
import { range, until } from '../support/processes';
import { axeFindings, link, open, region, shows, view } from './chromium';
import { fail, PROPS, reaches } from './receiver';

const RAW_TIME = /\d{4}-\d\d-\d\dT/;
/** A time as the page shows it. */
const TIME = String.raw`\w{3} \d+, \d{4}, [\d:]+ \S+`;

let dev;
/** A customer with hundreds of membership events. */
const crowded = unique('org');

function subscriptionOf(organization = unique('org')) {
  const id = unique('sub');
  const version = (version, data = {}) =>
    event({ id, version, tenant_id: organization, data: { organization_id: organization, ...data } });
  return { id, organization, version, on: (plan_code, number) => version(number, { plan_code }) };
}

const memberOf = (organization) =>
  event({
    event_type: MEMBERSHIP,
    tenant_id: organization,
    data: { organization_id: organization, subject_id: unique('member') },
  });

async function imported({ data }, ...options) {
  const file = join(dev.folder, 'import.json');
  writeFileSync(file, JSON.stringify(data));
  await dev.json('subscriptions', 'import', file, '--yes', ...options);
}

async function sent(sample, state = 'processed') {
  await dev.deliver(sample);
  await reaches(dev, state, sample);
}

const visit = (name, query) => open(dev.inspectorUrl, view(name, query));

/** The list's steps, oldest first, and the cells of the track's rows. */
async function lineOf({ id }) {
  const page = await visit('subscription', { id });
  const list = page.getByRole('list', { name: `Versions of ${id}` });
  await list.waitFor();
  const texts = async (cells) => (await cells.allInnerTexts()).map((text) => text.replace(/\s+/g, ' ').trim());
  const rows = region(page, `Status and plan of ${id}`).getByRole('row');
  const [versions, statuses, plans] = await Promise.all(
    range(0, 3).map((at) => texts(rows.nth(at).locator('td, [scope=col]'))),
  );
  expect(await page.getByRole('main').innerText()).not.toMatch(RAW_TIME);
  if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/${id}.png`, fullPage: true });
  return { page, steps: (await texts(list.getByRole('listitem'))).reverse(), versions, statuses, plans };
}

async function answerOn(name, id) {
  return region(await visit(name, { id }), 'Answer').innerText();
}

beforeAll(async () => {
  dev = await Dev.start(PROPS, { direct: true });
  await dev.backfilled();
  for (const _ of range(0, 20)) await Promise.all(range(0, 10).map(() => dev.deliver(memberOf(crowded))));
  await sent(memberOf(crowded));
});

describe('the version line', () => {
  test("an imported customer's first change starts from the import", async () => {
    const sub = subscriptionOf();
    await imported(sub.on('basic', 5));
    await sent(sub.on('pro', 6));
    const { steps, plans } = await lineOf(sub);
    expect(steps).toEqual([
      expect.stringMatching(/^v5 Imported .*imported it, so no handler ran/),
      expect.stringContaining('Plan basic to pro'),
    ]);
    expect(plans).toEqual(['basic', 'pro']);
  });

  test('a late event is not applied, and no change starts from it', async () => {
    const sub = subscriptionOf(crowded);
    await sent(sub.on('basic', 2));
    await imported(sub.on('team', 5));
    await sent(sub.on('starter', 4), 'superseded');
    await sent(sub.on('pro', 6));
    const { steps, plans } = await lineOf(sub);
    expect(plans).toEqual(['basic', 'no event', 'not applied', 'team', 'pro']);
    expect(steps[2]).toMatch(/^v4 Superseded Not applied: .*starter/);
    expect(steps[4]).toContain('Plan team to pro');
    const { stdout } = await dev.cli(['customers', 'show', crowded]);
    expect(stdout).toMatch(/starter \(not applied\)\n.*imported .*basic -> team\n.*team -> pro/);
  });

  test('a twin does not change the status', async () => {
    const sub = subscriptionOf();
    for (const each of [sub.version(2), sub.version(3), sub.version(3, { status: 'cancelled' })]) await sent(each);
    const { page, versions, statuses } = await lineOf(sub);
    expect(versions).toEqual(['v2 Processed', 'v3 Current Processed', 'v3 Twin']);
    expect(statuses).toEqual(['active', 'not applied']);
    expect(await axeFindings(page)).toEqual([]);
  });

  test('a state that an import replaced is undone, and the one after it is current', async () => {
    const sub = subscriptionOf();
    for (const each of [sub.on('basic', 2), sub.version(3, { status: 'cancelled' })]) await sent(each);
    await imported(sub.on('basic', 2), '--replace');
    await sent(sub.on('pro', 3));
    const { versions, statuses, steps } = await lineOf(sub);
    expect(versions).toEqual(['v2 Undone', 'v3 Undone', 'v2 Imported', 'v3 Current Processed']);
    expect(statuses).toEqual(['active', 'cancelled', 'active']);
    expect(steps[3]).toContain('Plan basic to pro');
  });

  test('twins that an earlier release stored are unknown', async () => {
    const sub = subscriptionOf();
    const old = [sub.on('basic', 2), sub.on('team', 3), sub.on('starter', 3)];
    for (const each of [...old, sub.on('pro', 4)]) await sent(each);
    for (const { event_id } of old) {
      const row = { TableName: dev.tableName('inbox'), Key: { eventId: { S: event_id } } };
      await dev.engine('DynamoDB_20120810.UpdateItem', { ...row, UpdateExpression: 'REMOVE setStateAt' });
    }
    const { plans, steps } = await lineOf(sub);
    expect(plans).toEqual(['basic', 'unknown', 'pro']);
    expect(steps[3]).toContain('The state before it is unknown');
  });
});

describe('an answer', () => {
  const OUT_OF_SCOPE = { environment: 'elsewhere' };

  test('doubts a subscription whose cancellation is in the quarantine, also if it has no state', async () => {
    const [known, fresh] = [subscriptionOf(crowded), subscriptionOf(crowded)];
    await imported(known.version(2));
    for (const sub of [known, fresh]) {
      await dev.send(sub.version(3, { status: 'cancelled', ...OUT_OF_SCOPE }));
      expect(await answerOn('subscription', sub.id)).toMatch(
        new RegExp(`may be out of date.*quarantine and never ran, since ${TIME}. The latest says cancelled`, 's'),
      );
    }
  });

  test("names a failed resync, which the customer's and the subscription's failed events include", async () => {
    const sub = subscriptionOf(crowded);
    await imported(sub.version(2));
    dev.misbehave({ fail: { [sub.id]: { message: 'No such account' } } });
    await dev.cli(['subscriptions', 'resync', sub.id, '--yes']);
    const inspector = new InspectorClient(dev.inspectorUrl);
    await until(async () => (await inspector.read('subscription', { id: sub.id })).answer.verdict === 'failed');
    dev.misbehave({});
    const said = new RegExp(
      `A resync of ${sub.id} has been unfinished since ${TIME}. It has failed: .*No such account`,
    );
    expect(await answerOn('subscription', sub.id)).toMatch(said);
    expect(await answerOn('customer', crowded)).toMatch(said);
    for (const filter of [{ organization: crowded }, { subscription: sub.id }])
      await link(await visit('events', { ...filter, state: 'failed' }), 'gvhook.resync').waitFor();
  });

  test('keeps the cancellation beside an unrelated quarantined event', async () => {
    const sub = subscriptionOf();
    await sent(sub.version(2, { status: 'cancelled', reason_code: 'payment_failed' }));
    await dev.send(subscriptionOf(sub.organization).version(2, OUT_OF_SCOPE));
    expect(await answerOn('customer', sub.organization)).toMatch(
      new RegExp(`quarantine.*cancelled since ${TIME} \\(payment_failed\\)`, 's'),
    );
  });

  test("names a whole gap and since when, and so does the held event's screen", async () => {
    const sub = subscriptionOf(crowded);
    const early = sub.version(6);
    await imported(sub.version(2));
    await sent(early, 'held');
    expect(await answerOn('customer', crowded)).toMatch(new RegExp(`behind since ${TIME}.*versions 3 to 5 have not`));
    await shows(await visit('event', { id: early.event_id }), 'versions 3 to 5 have not arrived');
  });

  test('on the overview names the commonest errors of over 100 failed events', async () => {
    const failing = (length) => range(0, length).map(() => subscriptionOf().version(2));
    await fail(dev, failing(2), { message: 'Quota is used up', cause: 'Too many' });
    const many = failing(105);
    dev.misbehave({ fail: Object.fromEntries(many.map(({ resource_id }) => [resource_id, { message: 'Timed out' }])) });
    await dev.deliver(...many);
    for (const each of many) await reaches(dev, 'failed', each);
    await shows(await open(dev.inspectorUrl), /events failed\. 105 with: .*Timed out.* 2 with: .*Quota is used up/);
  });
});
