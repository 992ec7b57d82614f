import { once } from 'node:events';
import { createServer } from 'node:http';
import { Dev } from '../support/dev';
import { startUi } from '../support/inspector';
import { event, MEMBERSHIP } from '../support/platform';
import { range } from '../support/processes';
import { axeFindings, button, link, loaded, newTab, open, region, shows, title, view } from './chromium';
import { fail, held, PROPS, reaches, subscriptionOf } from './receiver';

/** Markup that names its field, with characters that an address must escape. */
const marked = (field) => `${field}"'><img/src=x/onerror=alert(1)><marquee>&amp;%41#?`;
const INJECTED = 'img, marquee, [onerror]';

const [organization, id] = [marked('org'), marked('sub')];
/** Any other value in these would put the event in the quarantine, as `stray` is. */
const CHECKED = ['id', 'organization_id', 'open_platform_application_id', 'environment', 'product_code'];

function markedEvent(version, { data = {}, ...envelope } = {}) {
  const free = Object.entries(event().data).filter(
    ([key, value]) => typeof value === 'string' && !CHECKED.includes(key),
  );
  return event({
    id,
    version,
    event_id: marked(`evt${version}`),
    event_type: `oem.subscription.${version === 2 ? 'activated' : marked('type')}.v1`,
    tenant_id: organization,
    ...Object.fromEntries(['correlation_id', 'producer', 'occurred_at'].map((key) => [key, marked(key + version)])),
    ...envelope,
    data: {
      ...Object.fromEntries(free.map(([key]) => [key, marked(key + version)])),
      [marked('key')]: marked(`value${version}`),
      organization_id: organization,
      ...data,
    },
  });
}

const [first, failed, behind] = [2, 3, 5].map((version) => markedEvent(version));
const stray = markedEvent(6, { data: Object.fromEntries(CHECKED.slice(2).map((key) => [key, marked(key)])) });
const member = markedEvent(7, { id: marked('member'), event_type: MEMBERSHIP, data: { subject_id: marked('member') } });
const forged = markedEvent(8);

/** Each screen, with text that it must show. */
const SCREENS = [
  ['the overview', '/', ['Something needs you', 'Events over time']],
  ['the events', view('events', { organization }), [first.event_id, failed.event_type, stray.event_id]],
  [
    'a failed event',
    view('event', { id: failed.event_id }),
    [marked('message'), marked('cause'), 'differs from version 2', failed.correlation_id, marked('key')],
  ],
  ['a quarantined event', view('event', { id: stray.event_id }), ['did not pass the checks', stray.event_type]],
  ['a customer', view('customer', { id: organization }), [id, marked('member'), marked('message'), 'v4 Missing']],
  ['a subscription', view('subscription', { id }), ['v3 Failed', first.data.plan_code, first.data.order_id]],
  ['a search', view('search', { id: marked('nothing') }), [marked('nothing'), 'Nothing has this id']],
  ['Send', '/send', ['Play a story', 'invalid_signature', 'X-GV-Signature']],
  ['an unknown address', '/nowhere', ['There is nothing at this address']],
];

let dev;
let early;

beforeAll(async () => {
  dev = await Dev.start(PROPS);
  await dev.deliver(first);
  await reaches(dev, 'processed', first);
  const failing = fail(dev, [failed], { message: marked('message'), cause: marked('cause') });
  [early] = await Promise.all([held(dev), failing, dev.backfilled()]);
  await dev.deliver(behind, member);
  await dev.send(stray);
  await dev.send(forged, { secret: 'guessed' });
});

const visit = (path, options) => open(dev.inspectorUrl, path, options);

/** With SCREENSHOTS set to a folder, it also leaves a picture of each look there. */
async function expectSound(page, name) {
  expect(await page.locator(INJECTED).count()).toBe(0);
  const faults = [];
  for (const [colorScheme, width] of [
    ['light', 1280],
    ['dark', 1280],
    ['light', 360],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    const found = await axeFindings(page);
    if ((await page.evaluate('document.documentElement.scrollWidth')) > width) found.push('it scrolls sideways');
    faults.push(...found.map((fault) => `${colorScheme}, ${width}: ${fault}`));
    const folder = process.env.SCREENSHOTS;
    if (folder) await page.screenshot({ path: `${folder}/${name} ${colorScheme} ${width}.png`, fullPage: true });
  }
  expect(faults).toEqual([]);
}

describe('markup stays text, axe finds nothing in light or dark, and it fits a phone', () => {
  test.each(SCREENS)('on %s', async (name, path, texts) => {
    const page = await visit(path);
    for (const text of texts) await shows(page, text);
    await loaded(page);
    await expectSound(page, name);
  });

  test("in an action's dialog", async () => {
    const page = await visit(view('event', { id: failed.event_id }));
    await button(page, 'Skip').click();
    await shows(page.getByRole('dialog'), failed.event_id);
    await expectSound(page, 'a dialog');
  });

  test('in a story that was played', async () => {
    const page = await visit('/send');
    await button(page, 'Play: A gap').click();
    await shows(page, 'v3 Held');
    await shows(region(page, 'Deliveries'), /^Held$/);
    await expectSound(page, 'a story');
  });
});

describe('getting about', () => {
  test('a finding leads to its event and on to the customer, and reload and back keep the way', async () => {
    const page = await visit('/');
    const findings = page.getByRole('list', { name: 'Findings' }).getByRole('listitem');
    await link(findings.filter({ has: button(page, 'Replay failed') }), 'View events').click();
    await link(page, failed.event_id).click();
    await title(page, failed.event_id).waitFor();
    await link(region(page, 'Details'), organization).click();
    await title(page, organization).waitFor();
    expect(page.url()).not.toContain('token');
    await page.reload();
    await shows(region(page, 'Answer'), marked('message'));
    for (const name of [failed.event_id, 'Events', 'Overview']) {
      await page.goBack();
      await title(page, name).waitFor();
    }
  });

  test('the search box takes every kind of id', async () => {
    const page = await visit('/nowhere');
    for (const [typed, screen, found] of [
      [first.event_id, '/event', first.event_id],
      [id, '/subscription', id],
      [`delivery_${failed.event_id}`, '/event', failed.event_id],
      [organization, '/customer', organization],
      [behind.correlation_id, '/event', behind.event_id],
    ]) {
      await page.getByRole('searchbox', { name: 'Search by id' }).fill(typed);
      await page.keyboard.press('Enter');
      await page.waitForURL(({ pathname }) => pathname === screen);
      await title(page, found).waitFor();
      await loaded(page);
    }
  });

  test('a slow search does not take the focus from the next one', async () => {
    const page = await visit('/nowhere');
    const box = page.getByRole('searchbox', { name: 'Search by id' });
    await page.route('**/api/search?*', async (route) => {
      await page.getByRole('main').and(page.locator(':focus')).waitFor();
      await box.fill('sub_');
      await route.continue();
    });
    await box.fill(first.event_id);
    await box.press('Enter');
    await region(page, 'Body').waitFor();
    await page.keyboard.type('next');
    expect(await box.inputValue()).toBe('sub_next');
  });

  test("the chart's first total names the states that it counts, and leads to their events", async () => {
    const page = await visit('/');
    await link(page.getByRole('list', { name: 'Totals by outcome' }), 'Processed, superseded or skipped').click();
    await link(page, first.event_id).waitFor();
    expect(new URL(page.url()).searchParams.get('state')).toBe('processed,superseded,skipped');
  });

  test('filters narrow the list, and the back button undoes one', async () => {
    const page = await visit('/events');
    await button(page, 'Filters').click();
    await page.getByRole('textbox', { name: 'Customer' }).fill(early.tenant_id);
    await button(page, 'Apply').click();
    await shows(page, /^2 events$/);
    await button(page, 'Held').click();
    await shows(page, /^1 event$/);
    expect(await link(page, early.event_id).count()).toBe(1);
    await page.goBack();
    await shows(page, /^2 events$/);
  });

  test('new events show by themselves, newest first, and the oldest goes to the next page', async () => {
    const [oldest, ...later] = range(2, 51).map(subscriptionOf());
    const page = await visit(view('events', { organization: oldest.tenant_id }));
    await shows(page, 'No events match');
    await dev.deliver(oldest, ...later);
    await shows(page.getByRole('row').nth(1), later.at(-1).event_id);
    expect(await link(page, oldest.event_id).count()).toBe(0);
    await button(page, 'Older').click();
    await link(page, oldest.event_id).waitFor();
    await button(page, 'Newer').click();
    await link(page, later.at(-1).event_id).waitFor();
    await reaches(dev, 'processed', later.at(-1));
  });
});

describe('the guards', () => {
  test.each([
    ['no token', ''],
    ['a wrong token', '#token=wrong'],
  ])('a page with %s gets nothing, and says what to open', async (_, hash) => {
    const { origin } = new URL(dev.inspectorUrl);
    const page = await open(origin + hash, '/events');
    await shows(page.getByRole('alert'), 'Open the whole address');
    const answer = await page.evaluate(
      `fetch('/api/events').then(async (reply) => [reply.status, await reply.json()])`,
    );
    expect(answer).toEqual([401, { kind: 'token', message: expect.any(String) }]);
    expect(await axeFindings(page)).toEqual([]);
  });

  test('a page on another origin can neither read, even with the token, nor frame the inspector', async () => {
    const server = createServer((_, response) => response.setHeader('content-type', 'text/html').end('<p>Other</p>'));
    await once(server.listen(0, '127.0.0.1').unref(), 'listening');
    const { origin, hash } = new URL(dev.inspectorUrl);
    const page = await newTab();
    const read = () =>
      page.evaluate(
        ([url, token]) =>
          fetch(url, { headers: { authorization: `Bearer ${token}` } }).then(
            ({ status }) => status,
            () => 'blocked',
          ),
        [`${origin}/api/events`, hash.replace('#token=', '')],
      );
    await page.goto(dev.inspectorUrl);
    expect(await read()).toBe(200);
    await page.goto(`http://127.0.0.1:${server.address().port}`);
    expect(await read()).toBe('blocked');

    const refusal = page.waitForEvent('requestfailed', (request) => request.isNavigationRequest());
    await page.setContent(`<iframe src="${dev.inspectorUrl}"></iframe>`);
    expect((await refusal).failure().errorText).toBe('net::ERR_BLOCKED_BY_RESPONSE');
    server.close();
  });

  test('ui --read-only offers no action on any screen', async () => {
    const ui = await startUi(dev, 'Careful', { args: ['--read-only'] });
    const page = await open(`${ui.origin}/#token=${ui.token}`);
    const actions = /^(Replay|Retry|Release|Skip|Readmit|Resync|Reconcile|Pause|Resume|Send|Play)\b/;
    for (const [name, path] of [...SCREENS, ['a held event', view('event', { id: early.event_id })]]) {
      await page.goto(ui.origin + path);
      await loaded(page);
      await shows(page, 'Read-only');
      const offered = page.getByRole('button', { name: actions }).or(page.getByRole('checkbox'));
      expect([name, await offered.or(page.getByRole('alert')).allInnerTexts()]).toEqual([name, []]);
    }
    ui.stop();
  });
});

describe('trouble', () => {
  test('expired credentials say to sign in, and the page goes on afterwards', async () => {
    const ui = await startUi(dev, 'Expiring');
    const page = await open(`${ui.origin}/#token=${ui.token}`, '/nowhere');
    await loaded(page);
    const expired = ({ caller, action }) =>
      caller === 'Expiring' &&
      (action.startsWith('cloudformation')
        ? { status: 403, body: '<ErrorResponse><Error><Code>ExpiredToken</Code></Error></ErrorResponse>' }
        : { status: 400, body: { __type: 'ExpiredTokenException' } });
    await dev.aws.during(expired, async () => {
      await page.reload();
      await shows(page.getByRole('alert'), 'Sign in again');
    });
    await button(page, 'Try again').click();
    await title(page, 'Page not found').waitFor();
    ui.stop();
  });

  // It must be last.
  test('a stopped dev says to start it again, and leaves on screen what was there', async () => {
    const page = await visit(view('event', { id: first.event_id }));
    await loaded(page);
    await dev.stop();
    await shows(page.getByRole('alert'), /Start gvhook dev .*again/);
    expect(await region(page, 'Body').isVisible()).toBe(true);
  });
});
