// The tarball in a workspace of each package manager. Yarn has its default, Plug'n'Play, where there is no node_modules.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fixture, ROOT, run, scratch, until } from '../support/processes';
import { project } from '../support/project';
import { env, PNPM, pack, succeeds, succeedsWith, YARN } from './user-shell';

const { devDependencies } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));

const plans = (plan) => `import ms from 'ms';
  import pino from 'pino';
  export const describePlan = () => '${plan} for ' + ms(86_400_000);
  export const log = (text) => pino({ transport: { target: 'pino-pretty', options: { colorize: false } } }).info(text);
  export const refuse = () => { throw new Error('refused'); };`;

const workspace = (tarball, sibling) => ({
  'package.json': { private: true, workspaces: ['app', 'plans'] },
  'pnpm-workspace.yaml': 'packages: [app, plans]',
  // Only this part has the packages that are shipped unbundled. With a peer, Yarn gives it a path that is not on the disk.
  'plans/package.json': {
    name: 'plans',
    version: '1.0.0',
    main: 'index.ts',
    dependencies: { pino: '9.14.0', 'pino-pretty': '13.2.0' },
    peerDependencies: { ms: '*' },
  },
  'plans/index.ts': plans('basic'),
  'app/package.json': {
    name: 'app',
    dependencies: {
      'goodvision-webhooks': `file:${tarball}`,
      'aws-cdk-lib': devDependencies['aws-cdk-lib'],
      constructs: devDependencies.constructs,
      '@aws-sdk/util-arn-parser': '3.893.0',
      ms: '2.1.3',
      'is-odd': '3.0.1',
      plans: sibling,
    },
  },
  'app/cdk.json': { app: 'node app.js' },
  'app/app.js': `const { App, Stack } = require('aws-cdk-lib');
    new (require('goodvision-webhooks').WebhookReceiver)(new Stack(new App({ outdir: process.argv[2] }), 'test'), 'Webhooks', {
      applicationId: 'app_demo_saas', environment: 'sandbox', productCodes: ['relaydesk'], organizationIds: 'any',
      handlers: 'handlers.ts',
      schemas: 'schemas',
      processorProps: { nodeModules: ['pino', 'pino-pretty'], externalModules: ['@aws-sdk/*'] },
    });`,
  'app/handlers.ts': `import { createProcessor } from 'goodvision-webhooks/runtime';
    import { describePlan, log, refuse } from 'plans';

    async function onChange() {
      log(describePlan());
      await import('@aws-sdk/util-arn-parser').then(({ parse }) => console.log('SDK:', parse('arn:aws:sqs:::q').service), () => {});
      try { require(['is', 'odd'].join('-')); } catch {}
      try { refuse(); } catch (error) { console.log(error.stack); }
    }
    export const handler = Object.assign(createProcessor({ onChange }), { onChange });`,
  'app/entries.mjs': `import { createRequire } from 'node:module';
    import { createClient } from 'goodvision-webhooks/client';
    import { createProcessor } from 'goodvision-webhooks/runtime';
    import { subscriptionEvent, testProcessor } from 'goodvision-webhooks/testing';

    const [{ state }] = await testProcessor(createProcessor()).deliver(subscriptionEvent());
    const ask = async (create) => (await create({ config: process.argv[2] }).customer('org_customer_demo')).active;
    const required = createRequire(import.meta.url)('goodvision-webhooks/client');
    console.log(state, await ask(createClient), await ask(required.createClient));`,
});

let tarball;
let variables;

beforeAll(async () => {
  const tools = project({});
  [tarball] = await Promise.all([pack(), succeeds(tools, 'npm', 'install', '--prefer-offline', PNPM, YARN)]);
  variables = {
    PATH: `${join(tools, 'node_modules/.bin')}:${env.PATH}`,
    YARN_NPM_REGISTRY_SERVER: (await succeeds(ROOT, 'npm', 'config', 'get', 'registry')).stdout.trim(),
    // In CI, Yarn would refuse to write its first lock file.
    YARN_ENABLE_IMMUTABLE_INSTALLS: 'false',
    YARN_ENABLE_HARDENED_MODE: 'false',
    CDK_VALIDATION: 'false',
  };
});

describe.each([
  ['npm', { sibling: '*', install: ['--prefer-offline'], exec: ['exec', '--no', '--'] }],
  ['pnpm', { sibling: 'workspace:*', install: ['--prefer-offline'], exec: ['exec'] }],
  ['yarn', { sibling: 'workspace:*', install: [], exec: ['exec'] }],
])('in a workspace of %s', (manager, { sibling, install, exec }) => {
  let root;
  let app;
  let dev;
  let closed;
  let output = '';
  const command = async (...args) => (await succeedsWith(variables, app, manager, ...exec, ...args)).stdout;
  const prints = (pattern) =>
    until(() => {
      if (dev.exitCode !== null) throw new Error(`gvhook dev ended: ${output}`);
      return pattern.exec(output);
    }, 60_000).catch(() => expect(output).toMatch(pattern));

  beforeAll(async () => {
    root = project(workspace(tarball, sibling));
    app = join(root, 'app');
    cpSync(fixture('schemas'), join(app, 'schemas'), { recursive: true });
    await succeedsWith(variables, root, manager, 'install', ...install);
    expect(existsSync(join(root, 'node_modules'))).toBe(manager !== 'yarn');
    const options = { cwd: app, env: { ...process.env, ...env, ...variables }, detached: true };
    dev = spawn(manager, [...exec, 'gvhook', 'dev', '--port', '0'], options);
    closed = once(dev, 'close');
    for (const stream of [dev.stdout, dev.stderr]) {
      stream.on('data', (chunk) => {
        output += chunk;
      });
    }
    await prints(/is listening/);
    await command('gvhook', 'send');
  });

  afterAll(async () => {
    if (dev?.exitCode === null) process.kill(-dev.pid, 'SIGTERM');
    await closed;
  });

  test('dev runs handlers that use a sibling, a bundled package and unbundled ones', async () => {
    expect(await prints(/INFO \(\d+\): basic for 1d/)).toBeTruthy();
  });

  test("under dev, the project's SDK stands in for Lambda's, and a package that is not shipped is named", async () => {
    expect(await prints(/SDK: sqs/)).toBeTruthy();
    expect(await prints(/is-odd is in your project but not in the function/)).toBeTruthy();
  });

  test("a stack trace names the sibling's own file", async () => {
    expect(await prints(/at refuse \(\.\.\/plans\/index\.ts:5/)).toBeTruthy();
  });

  test("dev serves the inspector's page", async () => {
    const [url] = await prints(/http:\/\/\S+(?=#)/);
    const [, script] = /<script[^>]* src="(.+?)"/.exec(await (await fetch(url)).text());
    const reply = await fetch(new URL(script, url));
    expect([reply.status, await reply.text()]).toEqual([
      200,
      readFileSync(join(ROOT, 'dist/inspector/page.js'), 'utf8'),
    ]);
  });

  test('/testing runs a processor, and /client reads what dev stored', async () => {
    const config = (await command('gvhook', 'client-config', '--local')).trim();
    expect(await command('node', 'entries.mjs', config)).toBe('processed true true\n');
  });

  test('gvhook types writes types', async () => {
    expect(await command('gvhook', 'types')).toMatch(/^export (interface|type) /m);
  });

  test('an edit of the sibling is reloaded', async () => {
    writeFileSync(join(root, 'plans/index.ts'), plans('premium'));
    await command('gvhook', 'send', '--resource-version', '3');
    expect(await prints(/INFO \(\d+\): premium for 1d/)).toBeTruthy();
  });

  test("the synthesized asset runs alone, and names no folder of this machine's", async () => {
    const outdir = scratch();
    await command('node', 'app.js', outdir);
    const isProcessor = (name) => /^asset/.test(name) && existsSync(join(outdir, name, 'index.mjs'));
    const task = join(outdir, readdirSync(outdir).find(isProcessor));
    for (const file of ['index.mjs', 'index.mjs.map'])
      expect(readFileSync(join(task, file), 'utf8')).not.toMatch(/\.zip\/|\.yarn\/|gvhook-test-/);
    project({ 'invoke.mjs': `import { handler } from './index.mjs'; await handler.onChange();` }, task);
    expect((await run(process.execPath, ['invoke.mjs'], { cwd: task })).stdout).toMatch(/INFO \(\d+\): \w+ for 1d/);
  });
});
