// The package as users get it, in empty projects outside the checkout. This needs the npm registry.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { ROOT, scratch, until } from '../support/processes';
import { env, PNPM, pack, snippetsOf, succeeds } from './user-shell';

jest.setTimeout(900_000);

const { devDependencies } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
const TOOLS = ['aws-cdk-lib', 'constructs', 'aws-cdk', 'typescript', 'tsx', '@types/node', 'jest'];
const SNIPPETS = snippetsOf(readFileSync(join(ROOT, 'README.md'), 'utf8'));

let tarball;
beforeAll(async () => {
  tarball = await pack();
});

test('publint and are-the-types-wrong are clean', async () => {
  expect((await succeeds(ROOT, 'npx', 'publint', 'run', tarball, '--strict', '--level', 'warning')).stdout).toContain(
    'All good',
  );
  expect((await succeeds(ROOT, 'npx', 'attw', tarball)).stdout).toContain('No problems found');
});

describe.each([
  ['the tarball', 'commonjs', 'npm'],
  ['the tarball', 'module', 'pnpm'],
  ['a git URL', 'commonjs', 'npm'],
  ['a git URL', 'module', 'pnpm'],
])('%s, in a %s project with %s', (source, type, manager) => {
  let project;
  const write = (name, content) =>
    writeFileSync(join(project, name), typeof content === 'string' ? content : JSON.stringify(content));

  beforeAll(async () => {
    project = scratch();
    const commit = (await succeeds(ROOT, 'git', 'rev-parse', 'HEAD')).stdout.trim();
    const spec = source === 'the tarball' ? `file:${tarball}` : `git+file://${ROOT}#${commit}`;
    const tools = Object.fromEntries(TOOLS.map((name) => [name, devDependencies[name]]));
    const pnpm = source === 'the tarball' ? {} : { onlyBuiltDependencies: [`goodvision-webhooks@${spec}`] };
    write('package.json', { private: true, type, dependencies: { ...tools, 'goodvision-webhooks': spec }, pnpm });
    write('cdk.json', { app: 'npx tsx app.ts' });
    write('tsconfig.json', { compilerOptions: { strict: true, noEmit: true, module: 'nodenext', types: ['node'] } });
    const withHandlers = (code) => code.replace("'any',", "'any', handlers: './handlers.ts',");
    for (const [name, code] of SNIPPETS) write(name, withHandlers(code));
    await succeeds(project, ...(manager === 'npm' ? ['npm'] : ['npx', '--yes', PNPM]), 'install');
  });

  test("the README's snippets compile, and cdk synth passes", async () => {
    expect(SNIPPETS.map(([name]) => name)).toEqual(['app.ts', 'server.ts', 'handlers.ts']);
    await succeeds(project, 'npx', 'tsc');
    expect((await succeeds(project, 'npx', 'cdk', 'synth', '--no-notices')).stdout).toContain('AWS::Lambda::Function');
  });

  test("npx gvhook dev takes an event through to the user's handler and the gated route", async () => {
    const dev = spawn('npx', ['gvhook', 'dev', '--port', '0'], {
      cwd: project,
      env: { ...process.env, ...env },
      detached: true,
    });
    const closed = once(dev, 'close');
    let output = '';
    for (const stream of [dev.stdout, dev.stderr]) {
      stream.on('data', (chunk) => {
        output += chunk;
      });
    }
    let server;
    try {
      await until(() => output.includes('is listening') || dev.exitCode !== null);
      const config = (await succeeds(project, 'npx', 'gvhook', 'client-config', '--local')).stdout.trim();
      const socket = join(scratch(), 'app.sock');
      const variables = { ...process.env, ...env, GOODVISION_CLIENT: config, PORT: socket };
      server = spawn(process.execPath, ['--import', 'tsx', 'server.ts'], { cwd: project, env: variables });
      const status = () =>
        once(get({ socketPath: socket }), 'response').then(
          ([reply]) => reply.resume().statusCode,
          () => undefined,
        );
      expect(await until(status)).toBe(402);
      await succeeds(project, 'npx', 'gvhook', 'send');
      expect(await status()).toBe(200);
      await until(() => output.includes('Welcome'));
      expect(output).toMatch(/sub_demo_cancel is active.*Welcome, org_customer_demo/s);
    } finally {
      server?.kill();
      if (dev.exitCode === null) process.kill(-dev.pid, 'SIGTERM');
      await closed;
    }
  });

  test('its three entries load from Node and from a default jest, and /runtime pulls in no CDK', async () => {
    write(
      'loads.test.cjs',
      `const { createProcessor } = require('goodvision-webhooks/runtime');
       const { subscriptionEvent, testProcessor } = require('goodvision-webhooks/testing');
       test('loads', async () => {
         expect(require('goodvision-webhooks').WebhookReceiver.name).toBe('WebhookReceiver');
         expect(await testProcessor(createProcessor()).deliver(subscriptionEvent())).toMatchObject([{ state: 'processed' }]);
       });`,
    );
    expect((await succeeds(project, 'npx', 'jest', 'loads')).stderr).toContain('1 passed');
    const modules = `import { createProcessor } from 'goodvision-webhooks/runtime';
      import { testProcessor } from 'goodvision-webhooks/testing';
      import { createRequire } from 'node:module';
      testProcessor(createProcessor());
      console.log(Object.keys(createRequire(import.meta.url).cache).length);`;
    write('loads.mjs', modules);
    expect((await succeeds(project, 'node', 'loads.mjs')).stdout).toBe('2\n');
  });
});
