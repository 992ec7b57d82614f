// Real packages that bundling breaks, each under `gvhook dev` and from the synthesized asset alone on Node 24.
import { cpSync, existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Dev } from '../support/dev';
import { node24 } from '../support/lambda';
import { event } from '../support/platform';
import { ROOT, run, scratch, until } from '../support/processes';
import { project } from '../support/project';
import { succeeds } from './user-shell';

const FILES = {
  'app.js': `const { App, Stack } = require('aws-cdk-lib');
    new (require('goodvision-webhooks').WebhookReceiver)(new Stack(new App(), 'test'), 'Webhooks', {
      applicationId: 'app_demo_saas', environment: 'sandbox', productCodes: ['relaydesk'], organizationIds: 'any',
      handlers: 'handlers.ts',
      ...JSON.parse(process.env.TEST_PROPS),
    });`,
  'handlers.ts': `import { once } from 'node:events';
    import { readFileSync } from 'node:fs';
    import { createServer } from 'node:net';
    import { join } from 'node:path';
    import { createProcessor } from 'goodvision-webhooks/runtime';
    import pino from 'pino';
    import { Sequelize } from 'sequelize';

    async function useLibraries() {
      // A server that shows what the driver sends first, and hangs up.
      const server = createServer((socket) => socket.once('data', (bytes) => {
        console.log('pg sent', bytes.includes('relaydesk') && 'its start-up message');
        socket.destroy();
      })).listen(0, '127.0.0.1');
      await once(server, 'listening');
      const sequelize = new Sequelize('postgres://relaydesk@127.0.0.1:' + server.address().port + '/db');
      await sequelize.authenticate().catch(() => {});
      server.close();
      pino({ transport: { target: 'pino-pretty', options: { colorize: false } } }).info('through the transport');
      console.log(readFileSync(join(__dirname, 'welcome.html'), 'utf8'));
    }
    export const handler = Object.assign(createProcessor({ onChange: useLibraries }), { useLibraries });`,
  'welcome.html': '<p>Welcome</p>',
};
const SHIPPED = { nodeModules: ['pino', 'pino-pretty', 'sequelize', 'pg'], files: ['welcome.html'] };
const PRINTS = [
  ['pino with a transport', /INFO \(\d+\): through the transport/],
  ['Sequelize with pg', /pg sent its start-up message/],
  ['a template file', /<p>Welcome<\/p>/],
];

let cwd;
let dev;
let alone;

const synth = (processorProps, outdir = scratch()) =>
  run(process.execPath, ['app.js'], {
    cwd,
    env: { CDK_OUTDIR: outdir, CDK_VALIDATION: 'false', TEST_PROPS: JSON.stringify({ processorProps }) },
  });

beforeAll(async () => {
  cwd = project(FILES);
  await succeeds(cwd, 'npm', 'install', '--ignore-scripts', 'pino@9', 'pino-pretty@13', 'sequelize@6', 'pg@8');
  symlinkSync(ROOT, join(cwd, 'node_modules/goodvision-webhooks'));
  symlinkSync(join(ROOT, 'node_modules/aws-cdk-lib'), join(cwd, 'node_modules/aws-cdk-lib'));
  dev = await Dev.start({ processorProps: SHIPPED }, { cwd, app: 'node app.js' });
  const sample = event();
  await dev.deliver(sample);
  await dev.reached('processed', sample);

  const [outdir, task] = [scratch(), scratch()];
  await synth(SHIPPED, outdir);
  const asset = readdirSync(outdir).find((name) => /^asset/.test(name) && existsSync(join(outdir, name, 'index.mjs')));
  cpSync(join(outdir, asset), task, { recursive: true });
  project({ 'invoke.mjs': `import { handler } from './index.mjs'; await handler.useLibraries();` }, task);
  alone = await run(node24(), ['invoke.mjs'], { cwd: task });
});

test.each(PRINTS)('%s runs under dev', async (_, line) => {
  expect(await until(() => dev.logs.find(({ text }) => line.test(text)))).toBeDefined();
});

test.each(PRINTS)('%s runs from the asset alone on Node 24', (_, line) => {
  expect(alone).toMatchObject({ code: 0, stderr: '', stdout: expect.stringMatching(line) });
});

test('without the props, the synth names the way out', async () => {
  expect((await synth({})).stderr).toContain("add 'sequelize' to processorProps.nodeModules");
});
