import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Dev } from '../../support/dev';
import { event, unique } from '../../support/platform';
import { fixture, GVHOOK, gvhook, until } from '../../support/processes';

// One dev stands in for a deployed stack. The local one has another application and environment.
const LOCAL = { handlers: fixture('handlers.ts'), environment: 'production', applicationId: 'app_other' };
const DIRECT = { direct: true };
let source;
let local;
beforeAll(async () => {
  [source, local] = await Promise.all([Dev.start({}, DIRECT), Dev.start(LOCAL, DIRECT)]);
});

const reading = (from) => ({ AWS_ENDPOINT_URL: from.aws.url, AWS_ACCESS_KEY_ID: 'Reader' });
const pull = (into, ...args) => ['events', 'pull', ...args, '--from', 'test', '--local', into.data];

test('pull --follow misses nothing and runs nothing twice across an outage and a restart of itself and of dev', async () => {
  let child;
  let closed;
  let printed = '';
  const start = async () => {
    printed = '';
    const env = { ...process.env, ...reading(source) };
    child = spawn(process.execPath, [GVHOOK, ...pull(local, '--follow', '--test')], { env });
    closed = once(child, 'close');
    for (const stream of [child.stdout, child.stderr])
      stream.on('data', (chunk) => {
        printed += chunk;
      });
    await until(() => printed.includes('Following test'));
  };
  const id = unique('sub');
  const samples = [2, 3, 4, 5, 6].map((version) => event({ id, version }));
  await source.deliver(samples[0]);
  try {
    await start();
    await source.deliver(samples[1]);
    await local.reached('processed', samples[1]);

    child.kill('SIGKILL');
    await closed;
    await source.deliver(samples[2]);
    await start();
    await local.reached('processed', samples[2]);

    const expired = { status: 400, body: { __type: 'ExpiredTokenException' } };
    await source.aws.during(
      ({ caller }) => caller === 'Reader' && expired,
      async () => {
        await source.deliver(samples[3]);
        await until(() => printed.includes('AWS refused your credentials'));
      },
    );
    await local.reached('processed', samples[3]);

    await local.stop();
    const consoleTest = event({ event_id: unique('evt_webhook_test') });
    await source.deliver(samples[4], consoleTest);
    await local.boot(LOCAL, DIRECT);
    for (const sample of [samples[4], consoleTest]) await local.reached('processed', sample);
  } finally {
    child.kill('SIGKILL');
    await closed;
  }
  expect(local.versionsChanged(id)).toEqual([3, 4, 5, 6]);
  const actions = source.aws.calls.flatMap(({ caller, action }) => (caller === 'Reader' ? action : []));
  expect(actions.filter((action) => !/:(Describe|Query|Scan|GetItem|BatchGetItem)/.test(action))).toEqual([]);
});

test('pull copies a named event, and from production only after a yes', async () => {
  const sample = event({ version: 7 });
  await source.deliver(sample);
  expect(await gvhook(pull(local, sample.event_id), { env: reading(source) })).toMatchObject({ code: 0 });
  await local.reached('processed', sample);

  const back = (...args) => gvhook(pull(source, sample.event_id, ...args), { env: reading(local) });
  expect(await back()).toMatchObject({ code: 1, stderr: expect.stringContaining('Add --yes') });
  expect((await source.json('events', 'show', sample.event_id)).state).not.toBe('processed');
  expect((await back('--yes')).stdout).toContain('was here already, and runs again');
  await source.reached('processed', sample);
});
