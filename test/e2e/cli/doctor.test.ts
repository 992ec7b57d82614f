import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, openSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { from, onTable } from '../../support/aws-proxy';
import { Dev } from '../../support/dev';
import { CANCELLED, event, signed, unique } from '../../support/platform';
import { fixture, GVHOOK, run, saved } from '../../support/processes';

let dev;
/** Before anything had started the processor or the callbacks function. */
let unloadable;

async function doctor(fault = () => undefined, flags = ['--show-errors']) {
  const { code, stdout } = await dev.aws.during(fault, () => dev.cliAs('Operator', ['doctor', '--json', ...flags]));
  const { checks } = JSON.parse(stdout);
  const failing = checks.filter(({ level }) => level === 'fail');
  return { code, checks, failures: Object.fromEntries(failing.map(({ name, detail }) => [name, detail])), failing };
}
const refuse = (__type, message = '') => ({ status: 400, body: { __type, message } });

beforeAll(async () => {
  dev = await Dev.create();
  dev.misbehave({ load: 'Processor' });
  await dev.boot({
    handlers: fixture('fragile-handlers.ts'),
    callbacks: fixture('fragile-callbacks.ts'),
    schemas: fixture('schemas'),
  });
  const sweeps = dev.logs
    .slice(
      0,
      dev.logs.findIndex(({ url }) => url),
    )
    .filter(({ message }) => message === 'sweep');
  const processor = await doctor((call) => from('receiver', call) && call.action.startsWith('lambda') && 'down');
  const rings = dev.aws.calls.filter(({ action }) => action === 'sqs:SendMessage');
  dev.misbehave({ load: 'Callbacks' });
  unloadable = { sweeps, processor, rings, callbacks: await doctor(), inCi: await doctor(undefined, []) };
  dev.misbehave({});
});

describe('doctor', () => {
  test('finds that dev has swept by the time it says that it is listening', () => {
    expect(unloadable.sweeps.length).toBeGreaterThan(0);
    expect(unloadable.processor.checks.find(({ name }) => name === 'sweeper').level).toBe('ok');
  });

  test('shows why a bundle does not load, and leaves no message for a processor that cannot take it', () => {
    expect(unloadable.processor).toMatchObject({
      code: 1,
      failures: { processor: expect.stringContaining('DATABASE_URL') },
    });
    expect(unloadable.rings).toEqual([]);
    expect(unloadable.callbacks.failures).toEqual({ 'receiver-callbacks': expect.stringContaining('DATABASE_URL') });
    expect(unloadable.inCi.failures['receiver-callbacks']).toMatch(/^(?!.*DATABASE_URL).*doctor --show-errors/);
  });

  test('passes a sound stack, runs no handler, writes no row and shows no secret', async () => {
    const rows = async () =>
      (await Promise.all(['nonces', 'inbox', 'subscriptions', 'quarantine'].map((part) => dev.rows(part))))
        .flat()
        .filter(({ stream }) => stream?.S !== 'control');
    const before = await rows();
    const { code, checks } = await doctor();
    expect([code, checks.filter(({ level }) => level !== 'ok')]).toEqual([0, []]);
    expect(checks.find(({ name }) => name === 'processor').detail).toContain(`onChange, reactions to ${CANCELLED}`);
    expect(checks.map(({ name }) => name)).toEqual(expect.arrayContaining(['receiver-queue', 'receiver-callbacks']));
    expect([await rows(), dev.handled()]).toEqual([before, []]);
    expect(JSON.stringify([before, dev.logs, checks])).not.toMatch(/probe#|demo-signing/);
  });

  test.each([
    ['empty', { status: 200, body: { SecretString: ' ' } }, /empty or not set/],
    ['unset', refuse('ResourceNotFoundException'), /empty or not set/],
    [
      'scheduled for deletion',
      refuse('InvalidRequestException', 'It was marked for deletion.'),
      /scheduled for deletion/,
    ],
    ['denied', refuse('AccessDeniedException'), /AccessDenied/],
    ['under a key that KMS refuses', refuse('AccessDeniedException', 'Access to KMS is not allowed'), /KMS refused/],
  ])('fails on a secret that is %s, although the receiver has it cached', async (_, answer, said) => {
    await dev.deliver(event());
    const { code, failures } = await doctor(
      ({ action, input }) => action.endsWith('GetSecretValue') && /Signing/.test(input.SecretId) && answer,
    );
    expect([code, failures]).toEqual([1, { 'receiver-signing-secret': expect.stringMatching(said) }]);
  });

  test.each([
    ['receiver', ['nonces', 'inbox', 'subscriptions', 'quarantine', 'queue']],
    ['processor', ['inbox', 'subscriptions', 'queue']],
  ])("names each write that the %s's role is denied", async (part, targets) => {
    const { failures } = await doctor(
      (call) => from(part, call) && /PutItem|SendMessage/.test(call.action) && refuse('AccessDeniedException'),
    );
    expect(Object.keys(failures)).toEqual(targets.map((target) => `${part}-${target}`));
  });

  test('names the endpoint that a function has no route to', async () => {
    const { failures } = await doctor((call) => from('processor', call) && call.action === 'sqs:SendMessage' && 'slow');
    expect(failures).toEqual({ 'processor-queue': expect.stringContaining('com.amazonaws.us-east-1.sqs') });
  });

  test('goes on when a call of its own is denied, and names a KMS denial as such', async () => {
    const { failures, checks } = await doctor(
      (call) =>
        from('Operator', call) &&
        onTable('quarantine', call) &&
        refuse('AccessDeniedException', 'KMS key access denied error'),
    );
    expect(failures).toEqual({ tables: expect.stringContaining('KMS refused the key') });
    expect(checks.find(({ name }) => name === 'receiver').level).toBe('ok');
  });

  test('fails with the error while an event is being retried, and says which', async () => {
    const sample = event();
    dev.misbehave({ [sample.event_id]: 'throw' });
    await dev.deliver(sample);
    await dev.reached('retrying', sample);
    expect(await doctor()).toMatchObject({
      code: 1,
      failing: [{ detail: expect.stringContaining('RangeError: no account'), events: { ids: [sample.event_id] } }],
    });
    const inCi = await doctor(undefined, []);
    expect(JSON.stringify(inCi)).not.toContain('no account');
    expect(inCi.failures.retrying).toContain(
      `RangeError. For its message, pass --show-errors or run: gvhook events show ${sample.event_id}`,
    );
    dev.misbehave({});
    // Its own retry may come first, and the replay then finds nothing to do.
    await dev.cli(['events', 'replay', sample.event_id, '--yes']);
    await dev.reached('processed', sample);
    expect((await doctor()).code).toBe(0);
  });

  test('cannot be imitated through the gateway', async () => {
    const { status, text } = await dev.post(signed(event(), { plaintext: '{"probe":"all"}', secret: 'another' }));
    expect([status, text.includes('findings')]).toEqual([401, false]);
  });
});

test('replay counts only the reactions that the deployed processor has', async () => {
  const id = unique('sub');
  const samples = [event({ id }), event({ id, version: 2, event_type: CANCELLED })];
  await dev.deliver(...samples);
  await dev.reached('processed', samples[1]);
  const { notes } = await dev.json('events', 'replay', '--subscription', id, '--dry-run');
  expect(notes).toEqual(['1 reaction will run again:', `  1 of ${CANCELLED}`]);
});

describe('output that fails', () => {
  const sample = event({ data: { organization_id: 'org_customer_demo' } });
  const erase = ['erase', '--organization', 'org_customer_demo', '--yes'];
  beforeAll(async () => {
    await dev.deliver(sample);
    await dev.reached('processed', sample);
  });

  /** Where there is no /dev/full, a file that is open only for reading refuses writes as well. */
  async function withBroken(fd, how, args) {
    const stdio = ['ignore', 'pipe', 'pipe'];
    if (how === 'full') stdio[fd] = existsSync('/dev/full') ? openSync('/dev/full', 'w') : openSync(GVHOOK, 'r');
    const child = spawn(process.execPath, [GVHOOK, ...args, '--local', dev.data], { stdio, env: process.env });
    if (how === 'full') closeSync(stdio[fd]);
    else child.stdio[fd].destroy();
    const [other, [code]] = await Promise.all([text(child.stdio[3 - fd]), once(child, 'exit')]);
    return { code, other };
  }

  test.each([
    [1, 'full', erase],
    [1, 'closed', erase],
    [2, 'full', [...erase, '--json']],
    [2, 'closed', [...erase, '--json']],
  ])('changes nothing when the plan cannot be shown (descriptor %i is %s)', async (fd, how, args) => {
    expect((await withBroken(fd, how, args)).code).toBe(1);
    expect((await dev.json('events', 'show', sample.event_id)).event).toMatchObject({ event_id: sample.event_id });
  });

  test.each([
    ['events list', 'closed', 0],
    ['erase --organization org_customer_demo --dry-run', 'closed', 0],
    ['events list --help', 'closed', 0],
    ['events show evt_none', 'closed', 1],
    ['events list', 'full', 1],
    ['events list --help', 'full', 1],
    ['send --print', 'full', 1],
    ['secrets retire', 'closed', 1],
  ])('%s with its output %s exits %i', async (command, how, expected) => {
    const { code, other } = await withBroken(1, how, command.split(' '));
    expect([code, other === '']).toEqual([expected, expected === 0]);
  });

  test('a file that takes only a part of the output is a failure', async () => {
    const script = `ulimit -f 1; trap '' XFSZ; exec "$0" "$1" events list --json --local "$2" > "$3"`;
    const { code, stderr } = await run('sh', ['-c', script, process.execPath, GVHOOK, dev.data, saved('out', '')]);
    expect([code, stderr]).toEqual([1, expect.stringContaining('could not be written (EFBIG)')]);
  });
});
