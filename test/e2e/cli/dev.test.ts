import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { closeAll, Dev } from '../../support/dev';
import { event, MEMBERSHIP, post, unique } from '../../support/platform';
import { fixture, GVHOOK, gvhook, ROOT, run, saved, scratch, until } from '../../support/processes';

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
    let output = '';
    child.stdout.on('data', (chunk) => {
      output += chunk;
    });
    try {
      await until(() => output.includes('Still serving'));
      expect(output).toMatch(/^relaydesk-sandbox is listening at http:\/\/127\.0\.0\.1:\d+\/webhooks\/goodvision\n/);
      expect(output).toContain(`204 ${outcome} evt_demo_activated`);
      expect(output).toContain('evt_demo_activated was acknowledged (204) and is processed.');
      expect((await gvhook(['send', '--local', data])).code).toBe(0);
    } finally {
      child.kill('SIGINT');
      await once(child, 'exit');
    }
  }
});

test('npx gvhook works in the checkout, and does not rebuild under a running dev', async () => {
  const builtAt = statSync(GVHOOK).mtimeMs;
  const { stdout } = await run('npx', ['gvhook', '--help'], { env: { npm_config_cache: scratch() } });
  expect([stdout, statSync(GVHOOK).mtimeMs]).toEqual([expect.stringContaining('Usage: gvhook'), builtAt]);
});

test('an ES module app runs, --env-file feeds its handlers, and a change reloads them unless it is broken', async () => {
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
  await until(() => dev.stderr.includes('The last good handlers are still running'));
  expect(dev.stderr).toContain('handlers.mts:1: Could not resolve');
  expect(dev.stderr).not.toMatch(/^\s+at /m);
  await says('one a b c');

  writeFileSync(join(handlers, '../later.mts'), source('two'));
  await until(() => dev.logs.some(({ message }) => message === 'Reloaded the handlers.'));
  await says('two a b c');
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

test('rows and secrets in format 1 open whole, and their work goes on', async () => {
  const props = { handlers: fixture('handlers.ts') };
  const dev = await Dev.start(props);
  const stored = JSON.parse(readFileSync(fixture('format-1/rows.json'), 'utf8'));
  for (const [TableName, items] of Object.entries(stored)) {
    for (const Item of items) await dev.engine('DynamoDB_20120810.PutItem', { TableName, Item });
  }
  await dev.stop();
  cpSync(fixture('format-1/secrets.json'), join(dev.data, 'secrets.json'));
  await dev.boot(props);

  const states = Object.fromEntries((await dev.json('events', 'list')).map(({ eventId, state }) => [eventId, state]));
  expect(states).toEqual({
    evt_done: 'processed',
    evt_failed: 'failed',
    evt_held: 'held',
    evt_erased: 'processed',
    evt_refused: 'quarantined',
  });
  const erased = event({
    event_id: 'evt_erased',
    id: 'sub_erased',
    tenant_id: 'org_gone',
    data: { organization_id: 'org_gone' },
  });
  await dev.redeploy({ ...props, organizationIds: 'any' });
  expect(await dev.send(erased, { secret: 'stored-secret' })).toBe(204);
  await dev.json('events', 'replay', 'evt_failed', '--yes');
  await dev.reached('processed', { event_id: 'evt_held' });
  expect(dev.handled().map(({ id, version }) => `${id} ${version}`)).toEqual(['sub_stored 3', 'sub_stored 4']);
});
