import { Dev } from '../../support/dev';
import { event, MEMBERSHIP } from '../../support/platform';
import { GVHOOK, run, saved } from '../../support/processes';

const BIG = '12345678901234567890.10';
const of = (id, version, fields = {}) =>
  event({
    id,
    version,
    event_id: `${id}${version}`,
    tenant_id: `org_${id}`,
    ...fields,
    data: { organization_id: `org_${id}`, ...fields.data },
  });
let dev;

/** Two commands joined by a real pipe, whose reader is waiting before anything is written. */
function piped(writer, reader) {
  const gvhook = (args) => `"${process.execPath}" "${GVHOOK}" ${args} --local "${dev.data}"`;
  return run('sh', ['-c', `(sleep 1; ${gvhook(writer)}) | ${gvhook(reader)}`]);
}

beforeAll(async () => {
  dev = await Dev.start({ organizationIds: 'any' }, { direct: true });
  const samples = [
    ['processed', of('gone', 2)],
    ['processed', of('a', 2)],
    ['processed', of('a', 3, { data: { status: 'suspended', plan_code: '=1+1' } })],
    ['held', of('a', 5)],
    ['processed', of('a', 1, { event_type: MEMBERSHIP, data: { subject_id: 'member_1' } })],
  ];
  for (const [outcome, sample] of samples) await dev.deliver(sample).then(() => dev.reached(outcome, sample));
  await dev.json('erase', '--organization', 'org_gone', '--yes');
});

afterAll(() => dev.close());

test('--limit gives the newest, oldest first, with status, plan and member', async () => {
  expect(await dev.json('events', 'list', '--limit', '2')).toMatchObject([
    { eventId: 'a5', status: 'active', plan: 'basic_monthly_demo' },
    { eventId: 'a1', member: 'member_1' },
  ]);
});

test('--until with a date alone takes in that day', async () => {
  const [{ receivedAt }] = await dev.json('events', 'list', '--delivery-id', 'delivery_a2');
  const day = receivedAt.slice(0, 10);
  expect(await dev.json('events', 'list', '--since', day, '--until', day)).toContainEqual(
    expect.objectContaining({ eventId: 'a2' }),
  );
  expect(await dev.json('events', 'list', '--until', '1d')).toEqual([]);
});

test('CSV is marked as UTF-8, and holds no formula', async () => {
  const { stdout } = await run('sh', [
    '-c',
    `"${process.execPath}" "${GVHOOK}" subscriptions list --waiting --format csv --local "${dev.data}" | base64`,
  ]);
  expect(Buffer.from(stdout, 'base64').toString().split('\r\n')).toEqual([
    '\ufeff"subscriptionId","version","status","organizationId","waiting","plan","currentPeriodEnd","productCode"',
    `"a","3","suspended","org_a","1","'=1+1","2026-11-06T00:00:00Z","relaydesk"`,
    '',
  ]);
});

test('customers show leads with the answer', async () => {
  const { stdout } = await dev.cli(['customers', 'show', 'org_a']);
  expect(stdout).toMatch(/^org_a has no active subscription/);
  expect(stdout).toMatch(/status active -> suspended.*\n +v4 +missing\n +v5 .* held/);
  expect(stdout).toContain('member_1');
});

test('subscriptions list goes into import with every digit, past an erased one', async () => {
  const summary = JSON.stringify(of('big', 2).data).replace('{', `{"amount":${BIG},`);
  await dev.json('subscriptions', 'import', saved('in.json', summary), '--yes');
  const { code, stderr, stdout } = await piped('subscriptions list --json', 'subscriptions import - --replace --yes');
  expect({ code, stderr }).toEqual({ code: 0, stderr: 'Passing over gone: it was erased, or has no state yet.\n' });
  expect(stdout).toContain('This will import 2 subscriptions');
  expect((await dev.cli(['subscriptions', 'show', 'big', '--json'])).stdout).toContain(BIG);
});

test('import refuses a listed entry whose two versions differ', async () => {
  const edited = { ...(await dev.json('subscriptions', 'show', 'a')), version: 9 };
  const { code, stderr } = await dev.cli([
    'subscriptions',
    'import',
    saved('in.json', JSON.stringify(edited)),
    '--yes',
  ]);
  expect(code).toBe(1);
  expect(stderr).toContain('differs from subscription.resource_version');
});

test('events show goes into send, unless the content is gone', async () => {
  expect(await piped('events show a2 --json', 'send - --event-id copy')).toMatchObject({ code: 0 });
  expect((await dev.json('events', 'show', 'copy')).event).toEqual({
    ...(await dev.json('events', 'show', 'a2')).event,
    event_id: 'copy',
  });
  expect((await piped('events show gone2 --json', 'send -')).stderr).toContain('erased, has expired');
});
