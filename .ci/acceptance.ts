// Runs the outside acceptance check, whose path is the argument, over HTTP against each kind of stack.
import '../test/support/offline';
import { Dev } from '../test/support/dev';
import { run } from '../test/support/processes';

const app = 'node --import tsx bin/app.ts';
const STACKS = [
  { name: 'relaydesk-sandbox', options: { app, args: ['relaydesk-sandbox'] } },
  {
    name: 'relaydesk-production',
    options: { app, args: ['relaydesk-production'] },
    flags: ['--environment', 'production', '--encrypted'],
  },
  {
    name: 'examples/governed',
    options: { app: 'node --import tsx examples/governed/app.ts' },
    flags: ['--environment', 'production', '--encrypted'],
  },
  { name: 'a REST API', props: { webAcl: 'arn:aws:wafv2:us-east-1:111111111111:regional/webacl/test/1' } },
];

async function main(check) {
  for (const { name, props, options, flags = [] } of STACKS) {
    const dev = await Dev.start(props, options);
    const { code, stdout, stderr } = await run(process.execPath, [check, dev.url, ...flags]).finally(() => dev.close());
    console.log(`${name}: ${stdout}${stderr}`.trimEnd());
    if (code !== 0 || !/^acceptance: \d\d+ passed, 0 failed/.test(stdout)) process.exitCode = 1;
  }
}

void main(process.argv[2]);
