// The address of dev's inspector from one run to the next.
import { once } from 'node:events';
import { rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { Dev } from '../../support/dev';
import { InspectorClient } from '../../support/inspector';

let dev;
let file;

beforeAll(async () => {
  dev = await Dev.start();
  file = join(dev.data, 'inspectors.json');
});

/** Gives the inspector of the run before, and that of the run after. */
async function restart(meanwhile = (_before) => {}, signal = 'SIGTERM') {
  const before = new InspectorClient(dev.inspectorUrl);
  await dev.stop(signal);
  await meanwhile(before);
  await dev.boot();
  return [before, new InspectorClient(dev.inspectorUrl)];
}

test('it is the same even after a kill, and only its owner can read the token', async () => {
  const [before] = await restart(undefined, 'SIGKILL');
  expect((await before.read('pulse')).session.callbackUrl).toBe(dev.url);
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

test('if its port is taken, dev says so, and takes another with a new token', async () => {
  const other = createServer().unref();
  const [before, after] = await restart(({ origin }) =>
    once(other.listen(Number(new URL(origin).port), '127.0.0.1'), 'listening'),
  );
  other.close();
  expect(dev.stderr).toMatch(/inspector's port, \d+, is taken/);
  expect((await after.request('/api/pulse', { token: before.token })).status).toBe(401);
  expect((await after.request('/api/pulse')).status).toBe(200);
});

test.each([
  ['no record of it, as from an earlier release', () => rmSync(file)],
  ['a damaged record', () => writeFileSync(file, '{')],
])('a folder with %s gets a new one', async (_, spoil) => {
  const [before, after] = await restart(spoil);
  expect(after.token).not.toBe(before.token);
  expect((await after.request('/api/pulse')).status).toBe(200);
});
