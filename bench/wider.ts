// npm run bench:wider: each feature on a small input and on one ten times larger.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { synthesize } from '../local/assembly/synthesize';
import { partOf, resourcesOf } from '../local/assembly/template';
import { Dev } from '../test/support/dev';
import { CALLBACK, DEMO_KEY, event, signed, unique } from '../test/support/platform';
import {
  fixture,
  GVHOOK,
  gvhook,
  inParallel,
  ROOT,
  range,
  run,
  saved,
  scratch,
  until,
} from '../test/support/processes';
import { deliveries, interleaved, lambdaBench, machine, table } from './harness';

const rows = [['Measure', 'Sizes', 'Small', 'Large', 'Ratio']];
const shown = (ms) => (ms >= 1000 ? `${(ms / 1000).toFixed(1)} s` : `${ms.toFixed(ms < 10 ? 2 : 0)} ms`);

async function timed(work) {
  const start = performance.now();
  const result = await work();
  if (result?.code) throw new Error(result.stderr || result.stdout);
  return performance.now() - start;
}

async function measure(name, sizes, rounds, take) {
  const times = Object.values(
    await interleaved(rounds, Object.fromEntries(sizes.map((size) => [`at ${size}`, () => take(size)]))),
  );
  const [small, large] = times;
  rows.push([
    name,
    sizes.filter(Boolean).join(', '),
    shown(small),
    large ? shown(large) : '',
    large ? `${(large / small).toFixed(1)}x` : '',
  ]);
  console.error(rows.at(-1).join('  '));
}

const synthesized = async (props) => {
  const CDK_OUTDIR = scratch();
  const result = await run(process.execPath, [fixture('app.js')], {
    env: { CDK_OUTDIR, TEST_PROPS: JSON.stringify(props) },
  });
  return { ...result, outdir: CDK_OUTDIR };
};

async function assetOf({ outdir }, part) {
  const [{ template, assets }] = (await synthesize(outdir, outdir, console.error)).stacks;
  const [, { Properties }] = resourcesOf(template).find(([, resource]) => partOf(resource)?.part === part);
  return assets.get(Properties.Code.S3Key);
}

function schemaFolder(count) {
  const folder = scratch();
  cpSync(fixture('schemas'), folder, { recursive: true });
  const { $id, ...schema } = JSON.parse(readFileSync(join(folder, 'oem.subscription.activated.v1.json'), 'utf8'));
  for (const at of range(0, count))
    writeFileSync(join(folder, `oem.subscription.kind${at}.v1.json`), JSON.stringify(schema));
  return folder;
}

async function functions() {
  const lambda = await lambdaBench();
  const receiver = join(ROOT, 'dist/functions/receiver/index.cjs');
  const cpu = async (bundle, events, options) =>
    (await lambda.invoke(bundle, events, { warmUp: events.length / 5, ...options })).cpuPerEvent;
  const cold = async (bundle, events) => (await lambda.invoke(bundle, events)).firstAnswerAt;
  const lines = (kb) => ({ lines: range(0, kb * 25).map((at) => ({ sku: `item ${at}`, price: at + 0.25, n: 1 })) });

  await measure('Receiver, CPU per event (KB)', [20, 200], 3, (kb) =>
    cpu(receiver, deliveries(200, lines(kb)), { status: 204 }),
  );
  await measure('The same, encrypted (KB)', [18, 180], 3, (kb) =>
    cpu(receiver, deliveries(200, lines(kb), { key: DEMO_KEY }), { status: 204, encrypted: true }),
  );
  await measure('Receiver, CPU per encrypted 1 KB event', [''], 3, () =>
    cpu(receiver, deliveries(2500, {}, { key: DEMO_KEY }), { status: 204, encrypted: true }),
  );

  const folders = { 2: schemaFolder(2), 20: schemaFolder(20) };
  const withSchemas = {};
  await measure('Synth with handlers (issued schemas)', [2, 20], 3, (count) =>
    timed(
      async () =>
        (withSchemas[count] = await synthesized({ schemas: folders[count], handlers: join(__dirname, 'handlers.ts') })),
    ),
  );
  const receivers = { 2: await assetOf(withSchemas[2], 'receiver'), 20: await assetOf(withSchemas[20], 'receiver') };
  const issued = (count) => join(receivers[count], 'index.cjs');
  await measure('Receiver, first event from process start (issued schemas)', [2, 20], 15, (count) =>
    cold(issued(count), deliveries(1)),
  );
  await measure('Receiver, CPU per event (issued schemas)', [2, 20], 3, (count) =>
    cpu(issued(count), deliveries(2500), { status: 204 }),
  );
  await measure('gvhook types (issued schemas)', [2, 20], 3, (count) => timed(() => gvhook(['types', folders[count]])));

  const processor = join(await assetOf(withSchemas[2], 'processor'), 'index.mjs');
  const rings = (count) =>
    range(0, count).map(() => ({
      Records: [{ body: unique('evt'), attributes: { SentTimestamp: '0', ApproximateReceiveCount: '1' } }],
    }));
  await measure('Processor, first event from process start', [''], 15, () => cold(processor, rings(1)));
  await measure('Processor, CPU per event', [''], 3, () => cpu(processor, rings(1500)));
  lambda.stop();
}

async function startUp() {
  await measure("Node's own start", [''], 21, () => timed(() => run(process.execPath, ['-e', ''])));
  await measure('gvhook --help', [''], 21, () => timed(() => gvhook(['--help'])));
  await measure('cdk synth, both demo stacks', [''], 3, () =>
    timed(() => run(join(ROOT, 'node_modules/.bin/cdk'), ['synth', '--no-notices', '-q', '-o', scratch()])),
  );
  await measure('gvhook audit', [''], 3, () => timed(() => gvhook(['audit'])));
  await measure('gvhook dev, to ready', [''], 3, async () => {
    const child = spawn(process.execPath, [GVHOOK, 'dev', '--port', '0', '--data', scratch()], { cwd: ROOT });
    const time = await timed(() => once(child.stdout, 'data'));
    child.kill();
    await once(child, 'exit');
    return time;
  });
  const request = async (kb) =>
    saved(
      'request.http',
      (await gvhook(['send', '--print', saved('event.json', JSON.stringify(event({ pad: 'x'.repeat(kb * 1000) })))]))
        .stdout,
    );
  const requests = { 20: await request(20), 200: await request(200) };
  await measure('gvhook verify (KB)', [20, 200], 5, (kb) => timed(() => gvhook(['verify', requests[kb]])));
}

async function commands() {
  const props = { organizationIds: 'any', schemas: fixture('schemas'), callbacks: fixture('callbacks.ts') };
  const dev = await Dev.start(props, { direct: true });
  const command = (args, options) => timed(() => dev.cli(args, options));
  const idle = () => until(async () => (await dev.json('events', 'list', '--state', 'pending')).length === 0, 600_000);

  await measure('Draining held versions', [100, 1000], 1, async (count) => {
    const id = unique('sub');
    const held = range(4, count).map((version) => event({ id, version }));
    await dev.deliver(event({ id }), ...held);
    await dev.reached('held', held.at(-1));
    return timed(async () => dev.deliver(event({ id, version: 3 })).then(() => dev.reached('processed', held.at(-1))));
  });
  await measure('A callback, through HTTP', [''], 51, () =>
    timed(() => dev.post(signed({ event_id: 'evt', event_type: CALLBACK, action: 'a' }))),
  );
  await measure('gvhook send --sequence (events)', [100, 1000], 1, (count) =>
    command(['send', '--sequence', `1-${count}`, '--subscription', `sent${count}`, '--set', `tenant_id=org${count}`]),
  );
  await idle();
  await measure('gvhook events replay (events)', [100, 1000], 1, (count) =>
    command(['events', 'replay', '--subscription', `sent${count}`, '--yes']),
  );
  await idle();
  await measure('gvhook erase (events)', [100, 1000], 1, (count) =>
    command(['erase', '--organization', `org${count}`, '--yes']),
  );
  await measure('gvhook subscriptions import (lines)', [500, 5000], 1, (count) => {
    const file = saved(
      'in.jsonl',
      range(0, count)
        .map(() => JSON.stringify(event().data))
        .join('\n'),
    );
    return command(['subscriptions', 'import', file, '--yes']);
  });
  await measure('gvhook subscriptions list (5,500)', [''], 3, () => command(['subscriptions', 'list']));
  const [{ eventId, resourceId }] = await dev.json('events', 'list');
  for (const args of [
    ['events', 'show', eventId],
    ['subscriptions', 'show', resourceId],
    ['secrets', 'status'],
    ['doctor'],
    ['send'],
  ]) {
    await measure(`gvhook ${args.slice(0, 2).join(' ')}`, [''], 5, () => command(args));
  }
  await dev.close();
}

async function limits() {
  const props = { handlers: fixture('handlers.ts'), schemas: fixture('schemas'), callbacks: fixture('callbacks.ts') };
  const dev = await Dev.start(props, { direct: true });
  dev.misbehave({ slow: 'hang' });
  await measure('A callback that hangs, to its 504', [''], 1, () =>
    timed(() => dev.post(signed({ event_id: 'evt', event_type: CALLBACK, action: 'slow' }))),
  );
  await measure('Restart after kill -9 under load, until all is processed', [''], 1, async () => {
    const sending = inParallel(range(0, 2000), 8, () => dev.send(event()).catch(() => {}));
    await until(() => dev.logs.filter(({ outcome }) => outcome === 'accepted').length >= 500);
    await dev.stop('SIGKILL');
    await sending;
    return timed(async () => {
      await dev.boot(props, { direct: true });
      await until(async () => (await dev.json('events', 'list', '--state', 'pending')).length === 0);
    });
  });
  await dev.close();
}

async function listing() {
  const dev = await Dev.start({}, { direct: true });
  const sample = event();
  await dev.deliver(sample);
  await dev.reached('processed', sample);
  const [row] = await dev.rows('inbox');
  const table = dev.tableName('inbox');
  const peak = saved('peak.cjs', "process.on('exit', () => console.error(process.resourceUsage().maxRSS));");
  let stored = 1;
  let kilobytes;
  await measure('gvhook events list (events)', [5000, 50_000], 1, async (count) => {
    const put = () => ({ PutRequest: { Item: { ...row, eventId: { S: unique('evt') } } } });
    await inParallel(range(0, Math.ceil((count - stored) / 25)), 2, () =>
      dev.engine('DynamoDB_20120810.BatchWriteItem', { RequestItems: { [table]: range(0, 25).map(put) } }),
    );
    stored = count;
    return timed(async () => {
      kilobytes = Number((await dev.cli(['events', 'list'], { env: { NODE_OPTIONS: `--require ${peak}` } })).stderr);
    });
  });
  rows.push(['Its peak memory', '50000', '', `${Math.round(kilobytes / 1024)} MB`, '']);
  await dev.close();
}

async function main() {
  const parts = { functions, startUp, commands, limits, listing };
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts)) await parts[name]();
  table(rows);
  console.log(`Functions on Node 24. The rest: ${machine()}`);
  process.exit();
}

main();
