import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { closeAll, Dev } from '../../support/dev';
import { InspectorClient } from '../../support/inspector';
import { event, MEMBERSHIP, post, unique } from '../../support/platform';
import { fixture, GVHOOK, gvhook, ROOT, range, run, saved, scratch, until } from '../../support/processes';

afterEach(closeAll);

test('npm start delivers the example to itself, shows it processed, and keeps serving; so does a second run', async () => {
  const data = scratch();
  const { start } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8')).scripts;
  for (const outcome of ['accepted', 'duplicate']) {
    const child = spawn(process.execPath, [GVHOOK, ...start.split(' ').slice(2), '--port', '0', '--data', data], {
      cwd: ROOT,
      // The second run has the same template.
      env: { ...process.env, CDK_VALIDATION: String(outcome === 'accepted') },
    });
    const closed = once(child, 'close');
    let output = '';
    child.stderr.resume();
    child.stdout.on('data', (chunk) => {
      output += chunk;
    });
    try {
      await until(() => output.includes('Still serving') || child.exitCode !== null);
      expect(child.exitCode).toBeNull();
      expect(output).toMatch(/^relaydesk-sandbox is listening at http:\/\/127\.0\.0\.1:\d+\/webhooks\/goodvision\n/);
      // The receiver's log comes from another process.
      await until(() => output.includes(`204 ${outcome} evt_demo_activated`));
      expect(output).toContain('evt_demo_activated was acknowledged (204) and is processed.');
      expect((await gvhook(['send', '--local', data])).code).toBe(0);
    } finally {
      // Ctrl-C, and then a closed window.
      child.kill(outcome === 'accepted' ? 'SIGINT' : 'SIGHUP');
      await closed;
    }
    expect(child.exitCode).toBe(0);
  }
});

test('a request to the tables that breaks off, or is under way when dev stops, prints no error', async () => {
  const dev = await Dev.start();
  const headers = { 'x-amz-target': 'DynamoDB_20120810.Scan', 'content-length': 100, expect: '100-continue' };
  const broken = request(dev.aws.target, { method: 'POST', headers }).on('error', () => {});
  await once(broken, 'continue');
  broken.destroy();
  const scans = range(0, 300).map(() => dev.rows('subscriptions'));
  await Promise.any(scans);
  await dev.close();
  expect(dev.stderr).not.toContain('Error');
});

test('npx gvhook works in the checkout, and does not rebuild under a running dev', async () => {
  const builtAt = statSync(GVHOOK).mtimeMs;
  const { stdout } = await run('npx', ['gvhook', '--help'], {
    env: { npm_config_cache: scratch(), npm_config_update_notifier: 'false' },
  });
  expect([stdout, statSync(GVHOOK).mtimeMs]).toEqual([expect.stringContaining('Usage: gvhook'), builtAt]);
});

test('an ES module app runs, --env-file feeds its handlers, and a change reloads them; after a broken one, events wait', async () => {
  const source = (word) => `
    import { createProcessor } from 'goodvision-webhooks/runtime';
    const word = await Promise.resolve('${word}');
    export const handler = createProcessor({ onChange: () => console.log(word, process.env.FIRST, process.env.SECOND) });`;
  const handlers = saved('handlers.mts', source('one'));
  const envFile = saved('.env', '\ufeffFIRST=a\r\n  \r\n  # note\r\nexport SECOND="b c"\r\n');
  const dev = await Dev.start({ handlers }, { app: `node ${fixture('app.mjs')}`, args: ['--env-file', envFile] });
  const says = async (text) => {
    await dev.deliver(event());
    await until(() => dev.logs.splice(0).some((line) => line.text === text));
  };
  expect(await dev.json('events', 'list')).toEqual([]);
  await says('one a b c');

  writeFileSync(handlers, "export { handler } from './later.mts';");
  await until(() => dev.stderr.includes('The processor will not run until this is fixed'));
  expect(dev.stderr).toContain('handlers.mts:1: Could not resolve');
  expect(dev.stderr).not.toMatch(/^\s+at /m);
  const waiting = event();
  await dev.deliver(waiting);
  expect(await dev.json('events', 'show', waiting.event_id)).toMatchObject({ state: 'pending' });

  writeFileSync(join(handlers, '../later.mts'), source('two'));
  await until(() => dev.logs.some(({ message }) => message === 'Reloaded the handlers.'));
  await dev.reached('processed', waiting);
  expect(dev.logs.flatMap(({ text }) => text ?? [])).toEqual(['two a b c']);

  writeFileSync(envFile, 'FIRST=d\nSECOND=e');
  await says('two d e');
  // The inspector has outlived the reloads.
  expect((await new InspectorClient(dev.inspectorUrl).read('events')).events.length).toBeGreaterThan(0);
});

test('the example app keeps accounts in its own table', async () => {
  const dev = await Dev.start({}, { app: 'tsx examples/saas/app.ts', validate: true });
  const id = unique('sub');
  const samples = [
    event({ id }),
    event({ id, version: 3, data: { status: 'cancelled' } }),
    event({ event_type: MEMBERSHIP, data: { subject_id: 'm' } }),
  ];
  await dev.deliver(...samples);
  for (const sample of samples) await dev.reached('processed', sample);
  const { TableNames } = await dev.engine('DynamoDB_20120810.ListTables', {});
  const { Items } = await dev.engine('DynamoDB_20120810.Scan', {
    TableName: TableNames.find((name) => name.includes('Accounts')),
  });
  expect(Items.map((item) => [item.id.S, item.paid?.BOOL]).sort()).toEqual([
    ['member#m', undefined],
    [`subscription#${id}`, false],
  ]);
  const fromBrowser = await post(dev.aws.target, { headers: { origin: 'http://example.com' }, body: '' });
  expect(fromBrowser.status).toBe(403);
});

test("an index added to the user's own table asks for a restart, which fills it", async () => {
  const source = (indexes) => `
    const { App, Stack, aws_dynamodb: { Table } } = require(${JSON.stringify(require.resolve('aws-cdk-lib'))});
    const { WebhookReceiver } = require(${JSON.stringify(ROOT)});
    const stack = new Stack(new App(), 'test');
    new WebhookReceiver(stack, 'Webhooks', { applicationId: 'a', environment: 'sandbox', productCodes: ['p'], organizationIds: 'any' });
    const table = new Table(stack, 'Accounts', { tableName: 'accounts', partitionKey: { name: 'id', type: 'S' } });
    for (const name of ${JSON.stringify(indexes)}) table.addGlobalSecondaryIndex({ indexName: name, partitionKey: { name, type: 'S' } });`;
  const app = saved('app.js', source([]));
  const options = { app: `node ${app}` };
  const dev = await Dev.start({}, options);
  const Item = { id: { S: 'one' }, plan: { S: 'pro' } };
  await dev.engine('DynamoDB_20120810.PutItem', { TableName: 'accounts', Item });

  writeFileSync(app, source(['plan']));
  await until(() => dev.stderr.includes('The indexes of accounts have changed. Restart gvhook dev'));
  await dev.stop();
  await dev.boot({}, options);
  const { Items } = await dev.engine('DynamoDB_20120810.Scan', { TableName: 'accounts', IndexName: 'plan' });
  expect(Items).toEqual([Item]);
});
