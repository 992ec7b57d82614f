// 150 failing events, and no reconcile.
import { join } from 'node:path';
import { Dev } from '../support/dev';
import { range, until } from '../support/processes';
import { button, link, open, view } from './chromium';
import { carryOut } from './dialog';
import { PROPS, subscriptionOf } from './receiver';

let dev;
const visit = (path) => open(dev.inspectorUrl, path);

const failing = range(0, 150).map(() => subscriptionOf()(2));
const finding = (page, remedy) => page.getByRole('listitem').filter({ has: button(page, remedy) });

/** The ids on every page of a finding's list. */
async function listedFor(page, remedy) {
  await link(finding(page, remedy), 'View events').click();
  const ids = [];
  for (;;) {
    await until(async () => {
      const [first] = await page.locator('.event-link .mono').allInnerTexts();
      return first && !ids.includes(first);
    });
    ids.push(...(await page.locator('.event-link .mono').allInnerTexts()));
    if (await button(page, 'Older').isDisabled()) return ids.sort();
    await button(page, 'Older').click();
  }
}
const allIds = failing.map(({ event_id }) => event_id).sort();

beforeAll(async () => {
  dev = await Dev.start({ ...PROPS, handlers: join(__dirname, 'handlers-without-reconcile.ts'), retryFor: 3600 });
  const failure = { message: 'No such account', cause: 'The database is down' };
  dev.misbehave({ fail: Object.fromEntries(failing.map(({ resource_id }) => [resource_id, failure])) });
  await dev.deliver(...failing);
  for (const each of failing) await dev.reached('retrying', each);
});

test('Reconcile all is not offered', async () => {
  const page = await visit('/');
  await button(page, 'Resync all').waitFor();
  expect(await button(page, 'Reconcile all').count()).toBe(0);
});

test('View events lists them all', async () => {
  expect(await listedFor(await visit('/'), 'Retry now')).toEqual(allIds);
});

test('Retry now queues them all, and says that they failed again', async () => {
  expect(await carryOut(await visit('/'), 'Retry now')).toMatch(
    /^Not all of it worked Queued 150 events\. 150 events failed, and will be retried: .*No such account/,
  );
});

test('once they are skipped, View events and Replay skipped reach them all', async () => {
  const page = await visit(view('events', { finding: 'retrying' }));
  expect(await carryOut(page, 'Skip all that match')).toBe('Done Done for 150 events.');
  expect(await listedFor(await visit('/'), 'Replay skipped')).toEqual(allIds);
  dev.misbehave({});
  expect(await carryOut(await visit('/'), 'Replay skipped')).toBe('Done Queued 150 events. 150 events processed.');
  expect(dev.handled()).toHaveLength(150);
});
