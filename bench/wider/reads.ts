// At two table sizes: the rows that each question reads and its time, through the command line and the inspector.
import { chromium } from 'playwright-core';
import { startUi } from '../../test/support/inspector';
import { filledStack, rowsAndTime, SIZES } from './filled-stack';
import { rows, timed, withPeakMemory } from './measure';

const START = Date.now();
const iso = (time) => new Date(time).toISOString();

const QUESTIONS = [
  'events list --limit 50',
  `events list --since ${iso(START - 199_000)} --until ${iso(START - 100_000)}`,
  'events list --state pending,held,failed',
  'events list --subscription sub7',
  'events list --organization org7',
  'events list --delivery-id delivery_7_3',
  'subscriptions list --organization org7',
  'subscriptions list --waiting',
  'customers show org7',
];
const WHOLE_LISTS = ['events list --format csv', 'subscriptions list'];

/** Each screen, and something that shows only once it has its data. */
const SCREENS = {
  '/': (page) => page.locator('main canvas'),
  '/events': (page) => page.getByText('evt_0_9'),
  '/event?id=evt_7_3': (page) => page.getByText('delivery_7_3'),
  '/subscription?id=sub7': (page) => page.getByRole('region', { name: 'Answer' }),
  '/customer?id=org7': (page) => page.getByRole('region', { name: 'Answer' }),
  '/search?id=org7': (page) => page.getByRole('region', { name: 'Answer' }),
};

async function listAll(dev, command) {
  const { time, megabytes } = await withPeakMemory(dev, command.split(' '));
  return { value: time, shown: `${(time / 1000).toFixed(1)} s, ${megabytes} MB` };
}

export async function reads() {
  const { dev, fillTo } = await filledStack(START);
  const ui = await startUi(dev, 'bench');
  const executablePath = process.env.CHROMIUM ?? '/usr/bin/chromium';
  const browser = await chromium.launch({ executablePath, args: ['--disable-background-networking'] });
  const tab = await browser.newPage();
  const open = async (path) => {
    let time;
    const { value } = await rowsAndTime(dev, async () => {
      time = await timed(async () => {
        await tab.goto(`${ui.origin}${path}#token=${ui.token}`);
        await SCREENS[path](tab).first().waitFor();
      });
      await tab.waitForLoadState('networkidle');
    });
    await tab.goto('about:blank');
    return { value, shown: `${value} rows, ${time.toFixed(0)} ms` };
  };
  const ask = (question) => rowsAndTime(dev, () => dev.cliAs('bench', question.split(' ')));
  const get = (path) => rowsAndTime(dev, () => ui.request(`/api/${path}`));
  const takes = [
    ...QUESTIONS.map((question) => [`gvhook ${question}`, () => ask(question)]),
    ...Object.keys(SCREENS).map((path) => [`inspector ${path}`, () => open(path)]),
    ...['pulse', 'search?id=unknown'].map((path) => [`inspector /api/${path}`, () => get(path)]),
    ...WHOLE_LISTS.map((command) => [`gvhook ${command}`, () => listAll(dev, command)]),
  ];

  const results = new Map(takes.map(([name]) => [name, []]));
  try {
    for (const size of SIZES) {
      await fillTo(size);
      for (const [name, take] of takes) {
        results.get(name).push(await take());
        console.error(`${name}  ${size}  ${results.get(name).at(-1).shown}`);
      }
    }
  } finally {
    ui.stop();
    await browser.close();
    await dev.close();
  }
  for (const [name, [small, large]] of results) {
    rows.push([name, SIZES.join(', '), small.shown, large.shown, `${(large.value / small.value).toFixed(1)}x`]);
  }
}
