import { MAX_KEPT } from '../../inspector/server/actions';
import { Dev } from '../support/dev';
import { InspectorClient } from '../support/inspector';
import { unique } from '../support/platform';
import { range, until } from '../support/processes';
import { button, link, open, region, shows, view } from './chromium';
import { ask, carryOut, resultIn, words } from './dialog';
import { fail, held, PROPS, reaches, stateOf, subscriptionOf } from './receiver';

/** For each action: an event to act on alone, two that match a filter, and one that must be left as it is. */
const cast = (data) => {
  const [one, many] = [unique('org'), unique('org')];
  return [one, many, many, one].map((organization) => subscriptionOf(organization, data)(2));
};
const events = { replay: cast(), skip: cast(), readmit: cast({ product_code: 'later' }), release: [] };
const [selected, unselected] = [subscriptionOf()(2), subscriptionOf()(2)];

let dev;

beforeAll(async () => {
  dev = await Dev.start(PROPS);
  for (const each of events.readmit) await dev.send(each);
  await dev.redeploy({ ...PROPS, productCodes: ['relaydesk', 'later'] });
  const failing = fail(dev, [...events.replay, ...events.skip, selected, unselected]);
  events.release = await Promise.all(cast().map(({ tenant_id }) => held(dev, tenant_id)));
  await Promise.all([failing, dev.backfilled()]);
});

const visit = (path) => open(dev.inspectorUrl, path);
const statesOf = (all) => Promise.all(all.map((each) => stateOf(dev, each)));
/** Asks, and checks that the plan is the command's own. */
async function askLike(page, name, command) {
  const [dialog, { stdout }] = await Promise.all([ask(page, name), dev.cli([...command, '--dry-run'])]);
  expect(stdout).not.toBe('');
  expect(words(await region(dialog, 'Plan').innerText())).toContain(words(stdout));
  return dialog;
}

const carryOutLike = (page, name, command) => carryOut(page, name, askLike(page, name, command));
const act = async (...args) => expect(await carryOutLike(...args)).toMatch(/^Done\s/);

describe.each([
  ['Replay', 'failed', 'processed'],
  ['Release', 'held', 'processed'],
  ['Skip', 'failed', 'skipped'],
  ['Readmit', 'quarantined', 'processed'],
])('%s', (verb, before, after) => {
  const action = verb.toLowerCase();

  test(`makes one ${before} event ${after}, but not if it is cancelled`, async () => {
    const [one, , , bystander] = events[action];
    const page = await visit(view('event', { id: one.event_id }));
    const { history } = await dev.json('events', 'show', one.event_id);
    await button(await ask(page, verb), 'Cancel').click();
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    expect(await dev.json('events', 'show', one.event_id)).toMatchObject({ state: before, history });

    await act(page, verb, ['events', action, one.event_id]);
    await shows(region(page, 'History'), new RegExp(`^${after}$`, 'i'));
    expect(await statesOf([one, bystander])).toEqual([after, before]);
    expect(dev.versionsChanged(one.resource_id).includes(one.resource_version)).toBe(after === 'processed');
  });

  test('reaches all that match, and no others', async () => {
    const [, first, second, bystander] = events[action];
    const organization = first.tenant_id;
    const page = await visit(view('events', { organization, state: before }));
    await act(page, `${verb} all that match`, ['events', action, '--organization', organization, '--state', before]);
    await reaches(dev, after, first, second);
    await shows(page, 'No events match');
    expect(await stateOf(dev, bystander)).toBe(before);
  });
});

test('an action on a selection reaches only what is ticked', async () => {
  const page = await visit(view('events', { state: 'failed' }));
  await page.getByRole('checkbox', { name: `Select ${selected.event_id}` }).check();
  await act(page, 'Replay selected', ['events', 'replay', selected.event_id]);
  await reaches(dev, 'processed', selected);
  expect(await stateOf(dev, unselected)).toBe('failed');
});

test('Resync gives onChange the stored state again, of one subscription or of all that a customer has', async () => {
  const organization = unique('org');
  const both = range(0, 2).map(() => subscriptionOf(organization)(2));
  const calls = () => both.map(({ resource_id }) => dev.versionsChanged(resource_id).length).join();
  await dev.deliver(...both);
  await reaches(dev, 'processed', ...both);
  const page = await visit(view('subscription', { id: both[0].resource_id }));
  await act(page, 'Resync', ['subscriptions', 'resync', both[0].resource_id]);
  await until(() => calls() === '2,1');

  await link(page, organization).click();
  await act(page, 'Resync all', ['subscriptions', 'resync', '--organization', organization]);
  await until(() => calls() === '3,2');
});

test('Reconcile applies a newer answer, which the version line marks', async () => {
  const version = subscriptionOf();
  const first = version(2);
  const id = first.resource_id;
  await dev.deliver(first);
  await reaches(dev, 'processed', first);
  dev.misbehave({ answer: { [id]: { ...version(5).data, status: 'cancelled' } } });
  const page = await visit(view('subscription', { id }));
  await act(page, 'Reconcile', ['subscriptions', 'reconcile', id]);
  await shows(page.getByRole('list', { name: `Versions of ${id}` }), 'v5 Reconciled');
  expect(dev.versionsChanged(id)).toEqual([2, 5]);
});

test("Reconcile all asks about each of a customer's subscriptions", async () => {
  const organization = unique('org');
  const versions = range(0, 2).map(() => subscriptionOf(organization));
  const firsts = versions.map((version) => version(2));
  await dev.deliver(...firsts);
  await reaches(dev, 'processed', ...firsts);
  const answers = versions.map((version) => version(3).data);
  dev.misbehave({ answer: Object.fromEntries(answers.map((answer) => [answer.id, answer])) });
  const page = await visit(view('customer', { id: organization }));
  await act(page, 'Reconcile all', ['subscriptions', 'reconcile', '--organization', organization]);
  await until(() => answers.every(({ id }) => dev.versionsChanged(id).join() === '2,3'));
});

describe('for every subscription of the receiver', () => {
  const stored = async () => (await dev.json('subscriptions', 'list')).flatMap((each) => each.subscription ?? []);

  test('Resync all gives onChange each stored state again', async () => {
    const both = range(0, 2).map(() => subscriptionOf()(2));
    await dev.deliver(...both);
    await reaches(dev, 'processed', ...both);
    await act(await visit('/'), 'Resync all', ['subscriptions', 'resync', '--all']);
    expect(both.map(({ resource_id }) => dev.versionsChanged(resource_id).join())).toEqual(['2,2', '2,2']);
  });

  test('Reconcile all applies the newer answers, counts the rest, and says where it got none', async () => {
    const [behind, unanswered] = [subscriptionOf(), subscriptionOf()];
    const firsts = [behind(2), unanswered(2)];
    await dev.deliver(...firsts);
    const [early] = await Promise.all([held(dev), reaches(dev, 'processed', ...firsts)]);
    const newer = [behind(5).data, early.data];
    const others = [...newer, unanswered(2).data].map(({ id }) => id);
    const same = (await stored()).filter(({ id }) => !others.includes(id));
    dev.misbehave({ answer: Object.fromEntries([...same, ...newer].map((answer) => [answer.id, answer])) });

    const page = await visit('/');
    const result = await carryOutLike(page, 'Reconcile all', ['subscriptions', 'reconcile', '--all']);
    expect(result).toMatch(/^Not all of it worked\s.*: reconcile gave no answer/s);
    expect(result).toContain(`2 subscriptions had a newer state, and ${same.length} had not changed.`);
    expect(others.map((id) => dev.versionsChanged(id).join())).toEqual(['2,5', '2,4', '2']);
  });
});

test('Pause makes a new event wait, and Resume runs it', async () => {
  const page = await visit('/');
  await act(page, 'Pause', ['pause']);
  await shows(page, 'The handlers are paused');
  const waiting = subscriptionOf()(2);
  await dev.deliver(waiting);
  await link(page.getByRole('navigation', { name: 'Main' }), 'Events').click();
  await link(page, waiting.event_id).click();
  await shows(page, 'It runs once the handlers are resumed.');
  expect(dev.versionsChanged(waiting.resource_id)).toEqual([]);

  await act(page, 'Resume', ['resume']);
  await reaches(dev, 'processed', waiting);
  await page.getByText('The handlers are paused').waitFor({ state: 'detached' });
});

describe('the dialog', () => {
  /** On the screen of a new processed event, asks to replay it. */
  async function askToReplay() {
    const sample = subscriptionOf()(2);
    await dev.deliver(sample);
    await reaches(dev, 'processed', sample);
    const page = await visit(view('events', { subscription: sample.resource_id }));
    await link(page, sample.event_id).click();
    const replays = async () =>
      (await dev.json('events', 'show', sample.event_id)).history.filter(({ what }) => what === 'replayed').length;
    return { page, replays, dialog: await ask(page, 'Replay') };
  }

  test('says that an action whose reply was lost may have run, and trying again does not run it twice', async () => {
    const { page, dialog, replays } = await askToReplay();
    await page.route('**/api/run', (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await button(dialog, 'Replay').click();
    await shows(dialog, 'It may have run');
    await button(dialog, 'Try again').click();
    expect(words(await resultIn(dialog))).toBe('Done Queued 1 event. 1 event processed.');
    expect(await replays()).toBe(1);
  });

  test('keeps its result after a double click on the button that agrees', async () => {
    const { page, dialog, replays } = await askToReplay();
    await button(dialog, 'Replay').click();
    await resultIn(dialog);
    // Close has taken that button's place, and gets the second click.
    await button(dialog, 'Close').hover();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    expect(await replays()).toBe(1);
    expect(await dialog.isVisible()).toBe(true);
  });

  test('closes on Back, and runs nothing', async () => {
    const { page, dialog, replays } = await askToReplay();
    await page.goBack();
    await dialog.waitFor({ state: 'detached' });
    expect(await replays()).toBe(0);
  });

  test('asks again in place for a plan that has expired', async () => {
    const { dialog, replays } = await askToReplay();
    // Later plans push it out, as time would.
    const other = new InspectorClient(dev.inspectorUrl);
    for (const _ of range(0, MAX_KEPT)) await other.write('plan', { action: 'resume' });
    await button(dialog, 'Replay').click();
    await shows(dialog, 'This plan has expired');
    expect(await dialog.innerText()).not.toContain('may have run');
    await button(dialog, 'Ask again').click();
    await button(dialog, 'Replay').click();
    expect(await resultIn(dialog)).toMatch(/^Done/);
    expect(await replays()).toBe(1);
  });
});

test('during a pause a replay is only queued, times are in the zone of the browser, and buttons replace commands', async () => {
  const sample = subscriptionOf()(2);
  await fail(dev, [sample]);
  const page = await open(dev.inspectorUrl, '/', { timezoneId: 'Asia/Tokyo' });
  expect(await carryOut(page, 'Pause')).toMatch(/until you press Resume\.$/);
  try {
    await shows(page, /paused the handlers at .* GMT\+9\. The pause is meant to end by .* GMT\+9/);
    await shows(page, 'fix the handler, then press Replay failed');
    expect(await page.getByRole('list', { name: 'Findings' }).innerText()).not.toMatch(
      /gvhook (events|resume)|\dT\d\d:/,
    );
    await page.goto(new URL(view('event', { id: sample.event_id }), page.url()).href);
    expect(await carryOut(page, 'Replay')).toBe(
      'Queued Queued 1 event. 1 event waiting until the handlers are resumed.',
    );
  } finally {
    await dev.cli(['resume', '--yes']);
  }
});

test('the keyboard alone finds an event and releases it', async () => {
  const early = await held(dev);
  const page = await visit('/');
  const hasFocus = (target) => target.evaluate((element) => element === document.activeElement);
  const tabTo = async (target) => {
    await target.waitFor();
    for (let presses = 0; presses < 30 && !(await hasFocus(target)); presses++) await page.keyboard.press('Tab');
    expect(await hasFocus(target)).toBe(true);
    expect(await target.evaluate((element) => getComputedStyle(element).outlineStyle)).not.toBe('none');
  };
  await tabTo(link(page, 'Skip to content'));
  await page.keyboard.press('/');
  await page.keyboard.type(`${early.event_id}\n`);
  await tabTo(button(page, 'Release'));
  await page.keyboard.press('Enter');
  const dialog = page.getByRole('dialog');
  expect(await hasFocus(button(dialog, 'Cancel'))).toBe(true);
  await page.keyboard.press('Escape');
  await dialog.waitFor({ state: 'detached' });
  expect(await hasFocus(button(page, 'Release'))).toBe(true);

  await page.keyboard.press('Enter');
  await tabTo(dialog.getByRole('button', { name: 'Release', disabled: false }));
  await page.keyboard.press('Enter');
  await reaches(dev, 'processed', early);
});
