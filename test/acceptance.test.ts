// The outside check over HTTP, where its folder lies beside the checkout.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Dev } from './support/dev';
import { ROOT, run } from './support/processes';

const CHECK = join(ROOT, '../shared/acceptance/run.mjs');
const app = 'node --import tsx bin/app.ts';

(existsSync(CHECK) ? test : test.skip).each([
  ['relaydesk-sandbox', {}, { app, args: ['relaydesk-sandbox'] }, []],
  ['relaydesk-production', {}, { app, args: ['relaydesk-production'] }, ['--environment', 'production', '--encrypted']],
  ['a REST API', { webAcl: 'arn:aws:wafv2:us-east-1:111111111111:regional/webacl/test/1' }, {}, []],
])('the acceptance check passes on %s', async (_, props, options, flags) => {
  const dev = await Dev.start(props, options);
  const { stdout } = await run(process.execPath, [CHECK, dev.url, ...flags]);
  await dev.close();
  expect(stdout).toMatch(/^acceptance: \d\d+ passed, 0 failed/);
});
