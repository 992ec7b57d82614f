import { Dev } from '../support/dev';
import { InspectorClient } from '../support/inspector';
import { unique } from '../support/platform';
import { until } from '../support/processes';
import { button, link, open, region, shows } from './chromium';
import { words } from './dialog';
import { PROPS } from './receiver';

let dev;

beforeAll(async () => {
  dev = await Dev.start(PROPS);
  await dev.backfilled();
});

const visit = (path) => open(dev.inspectorUrl, path);

test.each([
  ["A subscription's life", 'v4 Processed', [1, 2, 3, 4]],
  ['A duplicate', 'Duplicate', [1]],
  ['Out of order', 'v3 Processed', [1, 2, 3]],
  ['A gap', 'v3 Held', [1]],
  ['A forgery', 'Nothing was stored', [1]],
])('the story "%s" ends with "%s", and gives onChange the versions %j', async (story, ending, versions) => {
  const page = await visit('/send');
  const played = page.waitForResponse('**/api/story');
  await button(page, `Play: ${story}`).click();
  const { subscriptionId } = await (await played).json();
  await shows(page, new RegExp(`^${ending}$`));
  await shows(page.getByRole('list', { name: `Versions of ${subscriptionId}` }), 'v1 Processed');
  expect(dev.versionsChanged(subscriptionId)).toEqual(versions);
});

test('deliveries arrive one by one, and a story that is left goes on from where it was', async () => {
  const page = await visit('/send');
  // The last scene gets no answer the first time.
  await page.route('**/api/story', (route) => route.request().postDataJSON().from?.scene === 2 || route.continue());
  await button(page, 'Play: Out of order').click();
  const deliveries = region(page, 'Deliveries').getByRole('listitem');
  await shows(deliveries.nth(1), /^Held$/);
  await shows(page, 'The next one is on its way');
  expect(await deliveries.count()).toBe(2);

  await link(deliveries.nth(1), 'View event').click();
  await shows(page, 'version 2 has not arrived');
  await page.route('**/api/story', (route) => route.continue());
  await page.goBack();
  await shows(page, 'v3 Processed');
  await shows(deliveries.nth(2), 'Version 2 comes late');
  expect(await page.getByText('The next one is on its way').count()).toBe(0);
});

test("a forgery's cause is in view, in words", async () => {
  const page = await open(dev.inspectorUrl, '/send', { viewport: { width: 1280, height: 600 } });
  await button(page, 'Play: A forgery').click();
  await shows(page, 'Nothing was stored');
  const [{ reason }] = await new InspectorClient(dev.inspectorUrl).read('refusals');
  const cause = region(page, 'Deliveries').getByText(words(reason));
  await until(async () => {
    const { y, height } = await cause.boundingBox();
    return y > 0 && y + height <= 600;
  });
  expect(reason).toMatch(/signature/i);
});

test('the edited event and the sent list last through View event and Back, and New ids', async () => {
  const page = await visit('/send');
  const editor = page.getByRole('textbox', { name: 'Event JSON' });
  const sent = region(page, 'Send your own').getByRole('listitem');
  const sample = JSON.parse(await editor.inputValue());
  const typed = JSON.stringify({ ...sample, event_id: unique('evt'), data: { ...sample.data, plan_code: 'mine' } });
  await editor.fill(typed);
  await button(page, 'Send event').click();
  await link(sent, 'View event').click();
  await region(page, 'History').waitFor();
  await page.goBack();
  expect([await editor.inputValue(), await sent.count()]).toEqual([typed, 1]);

  await button(page, 'New ids').click();
  await until(async () => (await editor.inputValue()) !== typed);
  const { event_id, resource_id, data } = JSON.parse(await editor.inputValue());
  expect(data).toMatchObject({ id: resource_id, plan_code: 'mine' });
  for (const id of [event_id, resource_id]) expect(typed).not.toContain(id);
  await button(page, 'Send event').click();
  await shows(sent.nth(1), /^Processed$/);
});

test('an edited event is stored as typed, and what is not JSON is kept for correcting', async () => {
  const page = await visit('/send');
  const editor = page.getByRole('textbox', { name: 'Event JSON' });
  const sample = JSON.parse(await editor.inputValue());
  await editor.fill('{"event_id":');
  await button(page, 'Send event').click();
  await shows(page.getByRole('alert'), 'not JSON');
  expect(await editor.inputValue()).toBe('{"event_id":');

  await editor.fill(JSON.stringify({ ...sample, data: { ...sample.data, plan_code: 'typed_by_hand' } }));
  await button(page, 'Send event').click();
  await shows(region(page, 'Send your own'), /^Processed$/);
  expect((await dev.json('events', 'show', sample.event_id)).event.data.plan_code).toBe('typed_by_hand');
});
