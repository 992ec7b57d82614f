// What is on screen is either fresh or says that it is not, and the page outlives its receiver's absence.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Dev } from '../support/dev';
import { InspectorClient, startUi } from '../support/inspector';
import { range, saved, until } from '../support/processes';
import { asGranted, awsError, expiredFor } from '../support/refusals';
import { axeFindings, button, link, loaded, open, region, shows, title, view } from './chromium';
import { held, PROPS, reaches, subscriptionOf } from './receiver';

const FRAGILE = { ...PROPS, handlers: join(__dirname, 'fragile-handlers.ts'), retryFor: 3600 };
const [SECOND, MINUTE, DAY] = [1000, 60_000, 86_400_000];

let dev;

beforeAll(async () => {
  dev = await Dev.start(FRAGILE);
  await dev.backfilled();
});

const urlOf = (ui) => `${ui.origin}/#token=${ui.token}`;
const verdict = (page) => region(page, 'Health').getByRole('status');
const enabledButtons = (page) => page.getByRole('main').getByRole('button', { disabled: false }).allInnerTexts();

/** A view whose clock stands still until the test moves it. */
async function openWithClock(url, path) {
  const page = await open(url, '/nowhere');
  await page.clock.install();
  await page.goto(new URL(path, url).href);
  await loaded(page);
  await page.clock.pauseAt((await page.evaluate('Date.now()')) + SECOND);
  return page;
}

/** Moves the page's clock on, a second at a time and never during a request. Gives the second of each request. */
async function pass(page, duration) {
  const asked = [];
  const pending = new Set();
  let second = 0;
  const start = (request) => pending.add(request) && asked.push({ path: new URL(request.url()).pathname, second });
  const end = (request) => pending.delete(request);
  page.on('request', start).on('requestfinished', end).on('requestfailed', end);
  for (second of range(1, duration / SECOND)) {
    await page.clock.runFor(SECOND);
    await until(() => pending.size === 0);
  }
  page.off('request', start).off('requestfinished', end).off('requestfailed', end);
  return (name) => asked.filter(({ path }) => path === `/api/${name}`).map((request) => request.second);
}

describe('while dev is away', () => {
  async function expectNothingClaimed(page, problem) {
    await shows(page.getByRole('alert'), problem);
    await shows(verdict(page), 'Not known now');
    expect(await page.getByText(/^(Live|Running|All is well)$/).count()).toBe(0);
    expect(await enabledButtons(page)).toEqual(['Try again']);
  }

  async function expectLive(page) {
    await shows(page, /^Live$/);
    await shows(verdict(page), 'All is well');
    await shows(region(page, 'Receiver'), dev.url);
    expect(await button(page, 'Pause').isEnabled()).toBe(true);
  }

  test('its page offers no action and claims nothing, and a restart brings it back at the same view', async () => {
    const page = await open(dev.inspectorUrl, '/?range=7d');
    await expectLive(page);
    const address = page.url();
    await dev.stop();
    await expectNothingClaimed(page, 'The inspector does not answer');
    expect(await axeFindings(page)).toEqual([]);
    await dev.boot(FRAGILE);
    await expectLive(page);
    expect(page.url()).toBe(address);
  });

  test('a suspended dev is noticed by its own page and by ui --local, until it is resumed', async () => {
    const ui = await startUi(dev, 'Local', { target: ['--local', dev.data] });
    const [own, other] = [await open(dev.inspectorUrl), await open(urlOf(ui))];
    await Promise.all([own, other].map(expectLive));
    process.kill(dev.pid, 'SIGSTOP');
    try {
      await expectNothingClaimed(own, 'The inspector does not answer');
      await expectNothingClaimed(other, 'gvhook dev does not answer');
    } finally {
      process.kill(dev.pid, 'SIGCONT');
    }
    await Promise.all([own, other].map(expectLive));
    ui.stop();
  });

  test('ui --local blames dev and not AWS, and finds the new callback URL, even if it was reloaded meanwhile', async () => {
    const ui = await startUi(dev, 'Local', { target: ['--local', dev.data] });
    const [kept, reloaded] = [await open(urlOf(ui)), await open(urlOf(ui))];
    await expectLive(kept);
    await dev.stop();
    await expectNothingClaimed(kept, 'gvhook dev does not answer');
    await reloaded.reload();
    await shows(reloaded.getByRole('alert'), 'gvhook dev does not answer');
    for (const page of [kept, reloaded]) expect(await page.getByRole('alert').innerText()).not.toMatch(/AWS|network/);
    await dev.boot(FRAGILE);
    await Promise.all([kept, reloaded].map(expectLive));
    ui.stop();
  });
});

test('under ui --local the overview follows a change within seconds', async () => {
  const ui = await startUi(dev, 'Local', { target: ['--local', dev.data] });
  const page = await openWithClock(urlOf(ui), '/');
  await shows(verdict(page), 'All is well');
  await held(dev);
  await pass(page, 15 * SECOND);
  expect(await region(page, 'Health').innerText()).toContain('1 event pending or held');
  expect(await link(page, 'Held').innerText()).toMatch(/Held\s+1$/);
  ui.stop();
});

describe('ui --stack', () => {
  test('polls ever more slowly while nothing changes, reads health every two minutes, and speeds up at a change', async () => {
    const ui = await startUi(dev, 'Patient');
    const page = await openWithClock(urlOf(ui), '/');
    // The sweeper may touch the held event, which would count as a change.
    let pulse = await ui.read('pulse');
    await page.route('**/api/pulse', (route) => route.fulfill({ json: pulse }));
    const quiet = await pass(page, 5 * MINUTE);
    const rests = quiet('pulse').flatMap((second, at, all) => (at > 0 ? second - all[at - 1] : []));
    expect(rests[0]).toBeLessThan(20);
    expect(Math.round(rests.at(-1) / 10)).toBe(6);
    expect(quiet('pulse').length).toBeLessThan(13);
    expect(quiet('health').length).toBe(2);

    pulse = { ...pulse, marker: 'changed' };
    const [noticed, next] = (await pass(page, 70 * SECOND))('pulse');
    expect(next - noticed).toBeLessThan(8);
    ui.stop();
  });

  test('says to sign in when credentials expire, and goes on by itself once they are renewed', async () => {
    const profile = (key) => `[ops]\naws_access_key_id=${key}\naws_secret_access_key=test\n`;
    const file = saved('credentials', profile('Old'));
    const ui = await startUi(dev, 'Unused', { args: ['--profile', 'ops'], env: { AWS_SHARED_CREDENTIALS_FILE: file } });
    const page = await open(urlOf(ui));
    await loaded(page);
    await dev.aws.during(expiredFor('Old'), async () => {
      await shows(page.getByRole('alert'), 'Sign in again');
      await shows(verdict(page), 'Not known now');
      expect(await enabledButtons(page)).toEqual(['Try again']);
      writeFileSync(file, profile('New'));
      await shows(verdict(page), 'Working');
    });
    expect(await page.getByRole('alert').count()).toBe(0);
    ui.stop();
  });

  test('with only grantReadEvents, shows events and health, and offers no action', async () => {
    const early = await held(dev);
    await dev.aws.during(asGranted(dev, 'Reader'), async () => {
      const ui = await startUi(dev, 'Reader');
      const page = await open(urlOf(ui), view('event', { id: early.event_id }));
      await title(page, early.event_id).waitFor();
      await shows(page, 'Read-only');
      expect(await button(page, 'Release').count()).toBe(0);
      await link(page, 'Overview').click();
      await shows(verdict(page), 'have not been tested');
      expect(await button(page, 'Check again').count()).toBe(1);
      expect(await button(page, 'Pause').or(page.getByRole('alert')).count()).toBe(0);
      ui.stop();
    });
  });

  test('says that a table is throttled, still offers to pause, and goes on by itself', async () => {
    const ui = await startUi(dev, 'Throttled', { env: { AWS_MAX_ATTEMPTS: '1' } });
    const page = await open(urlOf(ui));
    await loaded(page);
    const throttled = ({ caller, input }) =>
      caller === 'Throttled' && input.TableName === dev.tableName('inbox') && awsError('ThrottlingException');
    await dev.aws.during(throttled, async () => {
      await shows(page.getByRole('alert'), 'AWS is throttling');
      await shows(verdict(page), 'Not known now');
      expect(await button(page, 'Pause').isEnabled()).toBe(true);
    });
    await shows(verdict(page), 'Working');
    expect(await page.getByRole('alert').count()).toBe(0);
    ui.stop();
  });
});

describe('once the handlers throw as they load', () => {
  async function breakHandlers() {
    dev.misbehave({ failsToLoad: true });
    await until(async () => (await dev.cli(['doctor'])).stdout.includes('The processor does not start'));
  }

  test('the results of "Run all checks" keep their own time, through later checks and a reload', async () => {
    const page = await open(dev.inspectorUrl);
    await button(page, 'Run all checks').click();
    await shows(verdict(page), 'were tested');
    const result = (text) => region(page, 'Health').locator('li', { hasText: text });
    const timeOf = (text) => result(text).locator('time').getAttribute('datetime');
    const probedAt = await timeOf('The processor loads');

    await breakHandlers();
    const brokenAt = new Date().toISOString();
    await until(async () => (await timeOf('The sweeper has run')) > brokenAt);
    expect(await timeOf('The processor loads')).toBe(probedAt);
    await page.reload();
    expect(await timeOf('The processor loads')).toBe(probedAt);

    await button(page, 'Run all checks').click();
    expect((await timeOf('The processor does not start')) > brokenAt).toBe(true);
    expect(await result('The processor loads').count()).toBe(0);
  });

  test('an event that becomes overdue shows on an open overview, although no poll sees a change', async () => {
    await breakHandlers();
    const stuck = subscriptionOf()(2);
    await dev.deliver(stuck);
    await reaches(dev, 'pending', stuck);
    const pulse = await new InspectorClient(dev.inspectorUrl).read('pulse');
    const page = await open(dev.inspectorUrl, '/nowhere');
    // `hasten` changes the row, which the passing of time would not.
    await page.route('**/api/pulse', (route) => route.fulfill({ json: pulse }));
    await page.goto(new URL('/', page.url()).href);
    await loaded(page);
    expect(await page.getByText(/events? overdue/).count()).toBe(0);
    await dev.hasten(stuck, DAY);
    await shows(region(page, 'Health'), '1 event overdue');
  });
});
