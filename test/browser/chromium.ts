// A real Chromium, whose every tab is watched for what the inspector must never do.
import { existsSync } from 'node:fs';
import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { until } from '../support/processes';

const executablePath = process.env.CHROMIUM || '/usr/bin/chromium';
/** It only keeps a broken test from hanging. */
const PATIENCE = 30_000;
const OFFLINE = [
  '--disable-background-networking',
  '--disable-component-update',
  '--no-proxy-server',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
];

if (!existsSync(executablePath)) {
  throw new Error(`There is no browser at ${executablePath}. Run "apt-get install chromium", or set CHROMIUM to one.`);
}

let browser;
let mishaps = [];

beforeAll(async () => {
  browser = await chromium.launch({ executablePath, args: OFFLINE });
});

afterEach(async () => {
  await Promise.all(browser.contexts().map((context) => context.close()));
  const seen = mishaps;
  mishaps = [];
  expect(seen).toEqual([]);
});

afterAll(() => browser?.close());

/** An empty tab in a profile of its own, which is closed after the test. */
export async function newTab(options = {}) {
  const context = await browser.newContext({ reducedMotion: 'reduce', ...options });
  context.setDefaultTimeout(PATIENCE);
  return context.newPage();
}

/** Opens a view with the token. The test fails on a script's dialog or error, a policy violation or a request elsewhere. */
export async function open(inspectorUrl, path = '/', options = {}) {
  const { origin, hash } = new URL(inspectorUrl);
  const page = await newTab(options);
  page.on('dialog', (dialog) => mishaps.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on('pageerror', (error) => mishaps.push(`error: ${error.message}`));
  page.on('request', (request) => new URL(request.url()).origin === origin || mishaps.push(request.url()));
  await page.exposeFunction('onViolation', (directive) => mishaps.push(`violation: ${directive}`));
  await page.addInitScript(`addEventListener('securitypolicyviolation', (e) => onViolation(e.violatedDirective))`);
  await page.goto(origin + path + hash);
  return page;
}

/** Opens another tab in front of this one, and waits until the browser has hidden it. */
export async function putBehind(page) {
  // Playwright keeps every tab visible. Only its own session can undo that, and there is no public way to reach it.
  const session = page._connection.toImpl(page).delegate._mainFrameSession._client;
  await session.send('Emulation.setFocusEmulationEnabled', { enabled: false });
  await (await page.context().newPage()).bringToFront();
  await until(() => page.evaluate('document.hidden'), PATIENCE);
}

export const view = (name, query) => `/${name}?${new URLSearchParams(query)}`;
export const button = (within, name) => within.getByRole('button', { name, exact: true });
export const link = (within, name) => within.getByRole('link', { name });
export const title = (page, name) => page.getByRole('heading', { level: 1, name, exact: true });
export const region = (page, name) => page.getByRole('region', { name, exact: true });

/** Waits until that text is on screen. */
export const shows = (within, text) => within.getByText(text).filter({ visible: true }).first().waitFor();

export async function loaded(page) {
  await page.getByRole('navigation', { name: 'Main' }).waitFor();
  await page.getByRole('status').filter({ hasText: /…$/ }).first().waitFor({ state: 'detached' });
}

export async function axeFindings(page) {
  if (!(await page.evaluate('window.axe !== undefined'))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(`axe.run({ resultTypes: ['violations'] })`);
  return violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id} at ${node.target}: ${node.failureSummary}`));
}
