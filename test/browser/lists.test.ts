// The list of events: what it shows, how far it reads, and when it reads nothing.
import { Dev } from '../support/dev';
import { MEMBERSHIP } from '../support/platform';
import { range, until } from '../support/processes';
import { axeFindings, button, link, loaded, open, putBehind, shows, title, view } from './chromium';
import { PROPS, reaches, subscriptionOf } from './receiver';

/** More than one page, or one search, reads. */
const COPIES = 2200;
const [RECENT, OLD] = [10, COPIES - 10];
const idOf = (number) => `evt_copy_${number}`;

let dev;

/** Sending so many would take a minute, so a processed row is copied, each a second further back. Two are of a rare type. */
async function fillInbox() {
  const model = subscriptionOf()(2);
  await dev.deliver(model);
  await reaches(dev, 'processed', model);
  const [row] = await dev.rows('inbox');
  const copies = range(1, COPIES).map((number) => ({
    ...row,
    eventId: { S: idOf(number) },
    deliveryId: { S: `delivery_${number}` },
    eventType: [RECENT, OLD].includes(number) ? { S: MEMBERSHIP } : row.eventType,
    receivedAt: { N: String(row.receivedAt.N - number * 1000) },
    timeShard: { S: String(number % 16) },
  }));
  const table = dev.tableName('inbox');
  while (copies.length > 0) {
    const RequestItems = { [table]: copies.splice(0, 25).map((Item) => ({ PutRequest: { Item } })) };
    expect(await dev.engine('DynamoDB_20120810.BatchWriteItem', { RequestItems })).toEqual({ UnprocessedItems: {} });
  }
}

beforeAll(async () => {
  dev = await Dev.start({ ...PROPS, retryFor: 3600 });
  await dev.backfilled();
  await fillInbox();
});

const visit = (path) => open(dev.inspectorUrl, path);

describe('among more events than a page reads', () => {
  test('a rare filter says how far it looked, and "Look further back" finds the rest', async () => {
    const page = await visit(view('events', { type: MEMBERSHIP }));
    const listed = () => page.getByText(/^evt_copy_/).allInnerTexts();
    await shows(page, 'Searched back to');
    expect(await listed()).toEqual([idOf(RECENT)]);

    await button(page, 'Look further back').click();
    await link(page, idOf(OLD)).waitFor();
    expect(await listed()).toEqual([idOf(OLD)]);
    expect(await button(page, 'Older').isDisabled()).toBe(true);
    await button(page, 'Newer').click();
    await link(page, idOf(RECENT)).waitFor();
  });

  test('a search for an old delivery offers to go on, and then finds it', async () => {
    const page = await visit(view('search', { id: `delivery_${OLD}` }));
    await link(page, 'Search older deliveries').click();
    await link(page, idOf(OLD)).waitFor();
  });
});

test('a tab behind another fetches nothing, and catches up when it is shown', async () => {
  const missed = subscriptionOf()(2);
  const page = await visit('/nowhere');
  await page.clock.install();
  await page.goto(new URL('/events', page.url()).href);
  await loaded(page);
  const fetched = [];
  page.on('request', (request) => fetched.push(new URL(request.url()).pathname));
  await until(() => fetched.includes('/api/pulse'));

  await putBehind(page);
  // A poll that was due as the tab went may still start.
  await page.clock.runFor(500);
  await dev.deliver(missed);
  await reaches(dev, 'processed', missed);
  fetched.length = 0;
  await page.clock.runFor('03:00');
  expect(await link(page, missed.event_id).count()).toBe(0);
  expect(fetched).toEqual([]);

  await page.bringToFront();
  await link(page, missed.event_id).waitFor();
});

test('an event whose handler throws shows as retrying, in the list and on its own screen, until it works', async () => {
  const failing = subscriptionOf()(2);
  dev.misbehave({ fail: { [failing.resource_id]: { message: 'No such account' } } });
  const page = await visit(view('events', { organization: failing.tenant_id }));
  await dev.deliver(failing);
  const row = page.getByRole('row').filter({ hasText: failing.event_id });
  await shows(row, /^Retrying$/);
  await shows(row, /^\d+ failures?$/);
  expect(await axeFindings(page)).toEqual([]);

  await link(row, failing.event_id).click();
  await title(page, failing.event_id).waitFor();
  await shows(page, 'A handler failed, and it will be tried again.');
  expect(await page.getByText(/^Pending$/).count()).toBe(0);

  dev.misbehave({});
  await page.goBack();
  await reaches(dev, 'processed', failing);
  await shows(row, /^Processed$/);
  expect(await row.innerText()).not.toContain('failure');
});
