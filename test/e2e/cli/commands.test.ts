import { Dev } from '../../support/dev';
import { CANCELLED, event, unique } from '../../support/platform';
import { fixture, gvhook, inParallel, range, saved, scratch } from '../../support/processes';
import { atTerminal } from '../../support/terminal';

let dev;
beforeAll(async () => {
  dev = await Dev.start({ handlers: fixture('handlers.ts') }, { direct: true });
});

const COMMANDS = [
  ...['dev', 'ui', 'send', 'verify', 'types', 'audit', 'doctor', 'erase', 'pause', 'resume', 'export', 'restore'],
  ...['begin', 'set', 'retire', 'status'].map((name) => `secrets ${name}`),
  ...['secret', 'rotate'].map((name) => `forwarding ${name}`),
  ...['list', 'show', 'replay', 'release', 'readmit'].map((name) => `events ${name}`),
  ...['list', 'show', 'import', 'resync', 'reconcile'].map((name) => `subscriptions ${name}`),
];

test.each(COMMANDS)('%s has --json, and --help with an example', async (command) => {
  const { code, stdout } = await gvhook([...command.split(' '), '--help']);
  expect(code).toBe(0);
  expect(stdout).toContain('--json');
  expect(stdout).toMatch(new RegExp(`Examples?:\n  gvhook ${command}`));
});

describe('one line with the fix, and no stack trace, for', () => {
  const denied = { status: 400, body: { __type: 'AccessDeniedException' } };
  const overruled = {
    status: 400,
    body: { ...denied.body, message: 'User: x is not authorized with an explicit deny in a service control policy' },
  };
  const invalid = {
    status: 400,
    body: '<ErrorResponse><Error><Code>ValidationError</Code><Message>Not now</Message></Error></ErrorResponse>',
  };
  const noCredentials = { AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined };
  test.each([
    ['no credentials', () => dev.cliAs('x', ['doctor'], { env: noCredentials }), /No AWS credentials.*--profile/],
    [
      'an unknown stack',
      () => gvhook(['doctor', '--stack', 'other'], { env: { AWS_ENDPOINT_URL: dev.aws.url } }),
      /no stack "other".*--region/,
    ],
    [
      "a stack's path in place of its name",
      () => gvhook(['doctor', '--stack', 'Pipeline/Prod/Hooks'], { env: { AWS_ENDPOINT_URL: dev.aws.url } }),
      /name in CloudFormation, such as Prod-Hooks/,
    ],
    [
      'another refusal by CloudFormation',
      () =>
        dev.aws.during(
          ({ caller }) => caller === 'x' && invalid,
          () => dev.cliAs('x', ['doctor']),
        ),
      /refused to describe "test": Not now/,
    ],
    [
      'a call that a service control policy denies',
      () =>
        dev.aws.during(
          ({ caller, action }) => caller === 'x' && action === 'dynamodb:Query' && overruled,
          () => dev.cliAs('x', ['events', 'list']),
        ),
      /^(?!.*grantOperate).*explicit deny in a service control policy/,
    ],
    ['no answer from AWS', () => gvhook(['doctor', '--stack', 'test']), /no answer \(ECONNREFUSED\)/],
    [
      'a denied call',
      () =>
        dev.aws.during(
          ({ caller, action }) => caller === 'x' && action === 'dynamodb:Query' && denied,
          () => dev.cliAs('x', ['events', 'list']),
        ),
      /dynamodb:Query.*grantOperate/,
    ],
    ['no running dev', () => gvhook(['events', 'list', '--local', scratch()]), /No dev is running.*gvhook dev --data/],
    ['a port in use', () => gvhook(['dev', '--port', new URL(dev.url).port, '--data', scratch()]), /is in use.*--port/],
    ['a data folder in use', () => gvhook(['dev', '--port', '0', '--data', dev.data]), /Another gvhook dev.*--data/],
    [
      'an argument taken for the data folder',
      () => gvhook(['events', 'replay', '--local', 'evt_1']),
      /put it before --local/,
    ],
    [
      'an env file that would move the inbox',
      () => gvhook(['dev', '--env-file', saved('.env', 'AWS_ENDPOINT_URL=x')]),
      /Rename it/,
    ],
    ['no schemas folder', () => gvhook(['types', 'none']), /none is not a folder/],
    ['no CDK app', () => gvhook(['audit'], { cwd: scratch() }), /no cdk\.json.*--app/],
    ['an unknown event', () => dev.cli(['events', 'show', 'evt_none']), /no event evt_none.*events list/],
    ['an unknown subscription', () => dev.cli(['subscriptions', 'show', 'none']), /no subscription none/],
    ['a replay of everything', () => dev.cli(['events', 'replay', '--yes']), /by id, or with --state/],
    ['a missing file', () => dev.cli(['subscriptions', 'import', 'none.json']), /none\.json: there is no such file/],
    [
      'a file in UTF-16',
      () => dev.cli(['send', saved('a.json', Buffer.from('\ufeff{}', 'utf16le'))]),
      /Save it again as UTF-8/,
    ],
    [
      'an empty secret',
      () => dev.cli(['secrets', 'set', 'signing-secret'], { input: ' \n' }),
      /Nothing was stored.*empty/,
    ],
    ['a key without encryption', () => dev.cli(['secrets', 'set', 'encrypt-key'], { input: 'k' }), /encrypted: true/],
    ['a time without a zone', () => dev.cli(['events', 'list', '--since', '2026-10-06T09:00']), /with a zone/],
    [
      'a URL that does not answer',
      () => gvhook(['send', '--url', 'http://127.0.0.1:9/', '--attempts', '1']),
      /No answer from/,
    ],
    [
      "a real stack without the sender's credentials",
      () => dev.cliAs('x', ['send', '--test']),
      /Set GOODVISION_SIGNING_SECRET/,
    ],
  ])('%s', async (_, command, message) => {
    const { code, stderr } = await command();
    expect([code, stderr.trimEnd().split('\n')]).toEqual([1, [expect.stringMatching(message)]]);
  });
});

test('events are found by state, type, time, delivery id and correlation id', async () => {
  const id = unique('sub');
  const [first, held] = [event({ id, correlation_id: 'req_wanted' }), event({ id, version: 4, event_type: CANCELLED })];
  await dev.deliver(first, held);
  await dev.reached('held', held);
  const found = async (...filter) =>
    (await dev.json('events', 'list', '--subscription', id, ...filter)).map(({ eventId }) => eventId);
  expect(await found('--since', '1h')).toEqual([first.event_id, held.event_id]);
  expect(await found('--since', '2999-01-01')).toEqual([]);
  expect(await found('--correlation-id', 'req_wanted')).toEqual([first.event_id]);
  for (const filter of [
    ['--state', 'held,failed'],
    ['--type', CANCELLED],
    ['--delivery-id', `delivery_${held.event_id}`],
  ]) {
    expect(await found(...filter)).toEqual([held.event_id]);
  }
});

test('a list pages through more than DynamoDB returns at once', async () => {
  const samples = range(0, 12).map(() =>
    event({ event_type: 'oem.subscription.large.v1', version: 1, filler: 'x'.repeat(200_000) }),
  );
  await dev.deliver(...samples);
  expect(await dev.json('events', 'list', '--type', 'oem.subscription.large.v1')).toHaveLength(12);
});

test('a change asks first: --dry-run and a missing --yes change nothing, and a replay runs in version order', async () => {
  const id = unique('sub');
  const samples = [2, 3, 4].map((version) => event({ id, version, ...(version > 2 && { event_type: CANCELLED }) }));
  await dev.deliver(...samples);
  await dev.reached('processed', samples[2]);
  const replay = ['events', 'replay', '--subscription', id];
  expect(await dev.cli([...replay, '--dry-run'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('This will replay 3 events'),
  });
  expect(await dev.cli(replay)).toMatchObject({ code: 1, stderr: expect.stringContaining('--yes') });
  expect(await dev.json('events', 'list', '--subscription', id, '--state', 'processed')).toHaveLength(3);
  expect(dev.handled(id)).toHaveLength(5);

  dev.logs.length = 0;
  await dev.json('events', 'replay', ...samples.map(({ event_id }) => event_id).reverse(), '--yes');
  await dev.reached('processed', samples[2]);
  expect(
    dev
      .handled(id)
      .slice(5)
      .map(({ handler, version }) => `${handler} ${version}`),
  ).toEqual(['on 3', 'onChange 4', 'on 4']);
});

test('control characters in an event never reach the terminal raw', async () => {
  const hostile = 'a\x1b[2J\x07\x9b31m\u202e\r\nb';
  const sample = event({ id: hostile, correlation_id: hostile, data: { status: hostile, [hostile]: hostile } });
  await dev.deliver(sample);
  await dev.reached('processed', sample);
  const file = saved('event.json', JSON.stringify(sample));
  const commands = [
    ['events', 'list'],
    ['events', 'show', sample.event_id],
    ['events', 'replay', sample.event_id, '--dry-run'],
    ['subscriptions', 'list'],
    ['subscriptions', 'show', hostile],
    ['subscriptions', 'show', `${hostile}x`],
    ['send', file, '--print'],
  ];
  for (const { stdout, stderr } of await inParallel(
    [...commands, ...commands.map((each) => [...each, '--json'])],
    2,
    (each) => dev.cli(each),
  )) {
    expect((stdout + stderr).replace(/\r?\n(?!b)/g, '')).not.toMatch(/[\p{Cc}\u202e]/u);
  }
  expect((await dev.json('events', 'show', sample.event_id)).event).toEqual(sample);
});

describe('at a terminal', () => {
  test('long work asks first, and shows a progress bar', async () => {
    const lines = range(0, 40).map((at) => JSON.stringify(event({ id: `bar_${at}` }).data));
    const file = saved('in.jsonl', lines.join('\n'));
    // The writes wait for the bar, so the work is long on any machine.
    let onScreen;
    const barShows = new Promise((resolve) => {
      onScreen = (seen) => /Importing: \d+ of/.test(seen) && resolve();
    });
    const env = { AWS_ENDPOINT_URL: dev.aws.url };
    const { code, seen } = await dev.aws.during(
      ({ action }) => action === 'dynamodb:PutItem' && barShows,
      () =>
        atTerminal(`subscriptions import '${file}' --stack test`, { prompt: 'Go ahead?', answer: 'y', env, onScreen }),
    );
    expect([code, seen]).toEqual([0, expect.stringMatching(/Importing: \d+ of 40.*Imported 40/s)]);
  });

  test('secrets set opens the change window first, and takes the value unseen; doctor then names what is left to do', async () => {
    const { code, seen } = await atTerminal(`secrets set signing-secret --local '${dev.data}'`, {
      prompt: '◆',
      answer: 'typed-secret\r',
    });
    expect([code, seen]).toEqual([
      0,
      expect.stringMatching(/change window is open.*GoodVision Console.*Stored signing-secret/s),
    ]);
    expect(seen).not.toContain('typed-secret');
    expect(await dev.send(event(), { secret: 'typed-secret' })).toBe(204);

    const { url, checks } = JSON.parse((await dev.cli(['doctor', '--json'])).stdout);
    const retire = { level: 'warn', fix: expect.stringContaining('gvhook secrets retire --local') };
    expect(url).toBe(dev.url);
    expect(Object.fromEntries(checks.map((check) => [check.name, check]))).toMatchObject({
      'change-window': retire,
      previous: retire,
      waiting: { level: 'warn' },
    });
  });
});

test('doctor fails on a secret that is not set, and gives the command', async () => {
  const empty = ({ action, input }) =>
    action.endsWith('VersionIds') && /Token/.test(input.SecretId) && { status: 200, body: { Versions: [] } };
  const { code, stdout } = await dev.aws.during(empty, () => dev.cliAs('x', ['doctor']));
  expect([code, stdout]).toEqual([
    1,
    expect.stringMatching(/verification-token is not set.*\n.*gvhook secrets set verification-token --stack test/),
  ]);
});
