// Makes docs/inspector.png from a real `gvhook dev`: npm run build && npx tsx scripts/screenshot.ts
// CHROMIUM names the browser, if it is not /usr/bin/chromium.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { chromium } from 'playwright-core';
import { signEvent } from '../core/protocol/signer';
import { AFTER_RECONCILE, BEFORE_RECONCILE, CUSTOMER } from './screenshot/history';

const ROOT = join(__dirname, '..');

async function addressesIn(output: Readable): Promise<{ url: string; inspectorUrl: string }> {
  for await (const line of createInterface({ input: output })) {
    const { url, inspectorUrl } = JSON.parse(line);
    if (inspectorUrl) return { url, inspectorUrl };
  }
  throw new Error('gvhook dev did not start.');
}

async function deliver(url: string, events: readonly object[]): Promise<void> {
  for (const event of events) {
    const { status } = await fetch(url, signEvent(event));
    if (status !== 204) throw new Error(`A delivery was answered ${status}.`);
  }
}

async function photograph(url: string, inspectorUrl: string): Promise<void> {
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium',
    args: ['--disable-background-networking', '--disable-lcd-text'],
  });
  try {
    const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
    const shows = (word: string): Promise<void> =>
      page.getByRole('columnheader', { name: word }).waitFor({ timeout: 120_000 });
    await page.goto(new URL(`/customer?id=${CUSTOMER}${new URL(inspectorUrl).hash}`, inspectorUrl).href);
    await deliver(url, BEFORE_RECONCILE);
    await shows('Reconciled');
    await deliver(url, AFTER_RECONCILE);
    await shows('Failed');
    await page.screenshot({ path: join(ROOT, 'docs/inspector.png') });
  } finally {
    await browser.close();
  }
}

async function main(): Promise<void> {
  const data = mkdtempSync(join(tmpdir(), 'gvhook-screenshot-'));
  const options = ['--json', '--port', '0', '--data', data, '--app', 'node --import tsx scripts/screenshot/app.ts'];
  const dev = spawn(process.execPath, ['dist/cli/gvhook.mjs', 'dev', ...options], {
    cwd: ROOT,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(dev, 'exit');
  try {
    const { url, inspectorUrl } = await addressesIn(dev.stdout);
    dev.stdout.resume();
    await photograph(url, inspectorUrl);
  } finally {
    dev.kill();
    await exited;
    rmSync(data, { recursive: true });
  }
}

void main();
