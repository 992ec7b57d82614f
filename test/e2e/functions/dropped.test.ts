// A signed request that the receiver can neither take nor keep.
import { from, onTable } from '../../support/aws-proxy';
import { Dev } from '../../support/dev';
import { challenge, event, signed } from '../../support/platform';
import { until } from '../../support/processes';

let dev;
beforeAll(async () => {
  dev = await Dev.start({});
});

const MIB = 1024 * 1024;
const large = (size = 300_000) => event({ data: { note: 'x'.repeat(size) } });
const writes = () => dev.aws.calls.filter((call) => from('receiver', call) && /Put|Send/.test(call.action));
const lines = () => dev.logs.filter(({ message }) => message === 'delivery');
const doctor = async () =>
  JSON.parse((await dev.cli(['doctor', '--json'])).stdout).checks.find(({ name }) => name === 'dropped');

/** The status, the counts in the receiver's log line, and how many writes it made. */
async function post(request) {
  const [logged, written] = [lines().length, writes().length];
  const { status } = await dev.post(request);
  const line = await until(() => lines()[logged]);
  return {
    status,
    counts: Object.keys(line).filter((key) => /^[A-Z]/.test(key) && line[key] === 1),
    writes: writes().length - written,
  };
}

test.each([
  ['has no headers', () => ({ headers: {}, body: signed(large()).body })],
  ['is signed with another secret', () => signed(large(), { secret: 'other' })],
  ['was signed an hour ago', () => signed(large(), { timestamp: Math.floor(Date.now() / 1000) - 3600 })],
  ['is a challenge', () => challenge('c', 'x'.repeat(300_000))],
])('a body over 256 KiB that %s writes nothing and counts for no alarm', async (_, request) => {
  expect(await post(request())).toEqual({ status: 413, counts: ['Refused'], writes: 0 });
});

test('doctor names an event with the wrong token until it is delivered again', async () => {
  const sample = event();
  expect(await dev.send(sample, { token: 'other' })).toBe(401);
  expect(await doctor()).toMatchObject({
    level: 'warn',
    detail: expect.stringContaining(`${sample.event_id} (invalid_token`),
  });
  await dev.deliver(sample);
  await dev.reached('processed', sample);
  expect(await doctor()).toMatchObject({ level: 'ok' });
});

test('a signed event over 256 KiB is counted as dropped, and doctor and events show name it', async () => {
  const sample = large(5 * MIB);
  expect(await post(signed(sample))).toMatchObject({ status: 413, counts: ['Refused', 'Dropped'] });
  const reason = 'body_too_large: body is over 256 KiB';
  expect(await doctor()).toMatchObject({
    level: 'warn',
    detail: expect.stringContaining(`1 signed event: ${sample.event_id} (${reason})`),
  });
  expect(await dev.json('events', 'show', sample.event_id)).toMatchObject({ state: 'dropped', reason, event: null });
});

test('a replay of a dropped request is neither counted nor recorded again', async () => {
  const sample = large();
  const { headers, body } = signed(sample);
  await post({ headers, body });
  const replayed = await post({ headers: { ...headers, 'X-GV-Event-ID': 'evt_made_up' }, body });
  expect(replayed).toMatchObject({ status: 413, counts: ['Refused'] });
  const ids = (await dev.json('events', 'list', '--state', 'dropped')).map(({ eventId }) => eventId);
  expect(ids.filter((id) => [sample.event_id, 'evt_made_up'].includes(id))).toEqual([sample.event_id]);
});

test('an export with dropped requests can be restored', async () => {
  const { stdout } = await dev.cli(['export']);
  expect(stdout).toContain('"state":"dropped"');
  expect(await dev.cli(['restore', '-', '--yes'], { input: stdout })).toMatchObject({ code: 0 });
});

test('one that cannot be recorded gets 503, so that GoodVision sends it again', async () => {
  const isDown = (call) => from('receiver', call) && onTable('quarantine', call) && 'down';
  expect(await dev.aws.during(isDown, () => dev.send(large()))).toBe(503);
});

test("the gateway refuses a body that passes Lambda's 6 MiB once it is in base64", async () => {
  const reply = await dev.post(signed(large(5 * MIB), { headers: { 'Content-Type': 'application/octet-stream' } }));
  expect([reply.status, JSON.parse(reply.text)]).toEqual([413, { message: 'Request Entity Too Large' }]);
});
