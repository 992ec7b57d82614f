import { Dev } from '../../support/dev';
import { event, unique } from '../../support/platform';
import { fixture, gvhook, saved } from '../../support/processes';

let dev;
beforeAll(async () => {
  dev = await Dev.start({ handlers: fixture('handlers.ts') });
});

test('sends a file as people save it, with fields overridden and its numbers intact', async () => {
  const sample = event({ data: { seats: 'RAW' } });
  const text = JSON.stringify(sample, undefined, 2).replace('"RAW"', '9007199254740993').replaceAll('\n', '\r\n');
  const flags = [
    '--resource-version',
    '1',
    '--set',
    'data.plan_code=007',
    '--set',
    'data.order_id=42',
    '--set',
    'data.tags=["a","b"]',
    '--set',
    'data.tags.1=c',
  ];
  expect(await dev.json('send', saved('event.json', `\ufeff${text}\r\n\r\n`), ...flags)).toMatchObject([
    { status: 204 },
  ]);
  const { stdout } = await dev.cli(['events', 'show', sample.event_id, '--json']);
  expect(stdout).toContain('"seats": 9007199254740993');
  expect(JSON.parse(stdout).event).toMatchObject({
    resource_version: 1,
    data: { resource_version: 1, plan_code: '007', order_id: '42', tags: ['a', 'c'] },
  });
});

test('sends a sequence with duplicates, a gap and shuffling', async () => {
  const id = unique('sub');
  const sent = await dev.json(
    'send',
    '--subscription',
    id,
    '--sequence',
    '2-7',
    '--skip',
    '6',
    '--duplicates',
    '1',
    '--shuffle',
    '--seed',
    '1',
  );
  const versions = sent.map(({ version }) => version);
  expect(versions.toSorted()).toEqual([2, 2, 3, 3, 4, 4, 5, 5, 7, 7]);
  expect(versions).not.toEqual(versions.toSorted());
  await dev.reached('processed', { event_id: sent.find(({ version }) => version === 5).eventId });
  expect(dev.versionsChanged(id)).toEqual([2, 3, 4, 5]);
});

test('retries a 503 and not a 422, and makes one attempt at a test event', async () => {
  let failures = 4;
  const flaky = ({ input }) => /Nonces/.test(input.TableName) && input.Item && failures-- > 0 && 'down';
  expect(await dev.aws.during(flaky, () => dev.json('send'))).toMatchObject([{ status: 204, attempts: 3 }]);
  failures = 2;
  const once = async (...args) =>
    JSON.parse((await dev.aws.during(flaky, () => dev.cli(['send', '--json', ...args]))).stdout);
  expect(await once('--test')).toMatchObject([{ status: 503, attempts: 1 }]);
  expect(await once('--encrypted')).toMatchObject([{ status: 422, attempts: 1 }]);
});

test('sends a challenge or an event to any URL, and asks before a real event goes to a real stack', async () => {
  expect(await gvhook(['send', '--challenge', '--url', dev.url])).toMatchObject({
    stdout: expect.stringMatching(/^200 /),
  });
  expect((await gvhook(['send', '--url', dev.url])).code).toBe(0);
  const env = {
    GOODVISION_SIGNING_SECRET: 'demo-signing-secret-only',
    GOODVISION_VERIFICATION_TOKEN: 'demo-verification-token-only',
  };
  expect((await dev.cliAs('x', ['send', '--test'], { env })).code).toBe(0);
  expect((await dev.cliAs('x', ['send'], { env })).stderr).toContain('--yes');
});
