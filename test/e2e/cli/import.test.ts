import { Dev } from '../../support/dev';
import { untilState } from '../../support/inbox';
import { event, unique } from '../../support/platform';
import { fixture, saved, until } from '../../support/processes';

let dev;
beforeAll(async () => {
  dev = await Dev.start({ handlers: fixture('handlers.ts'), organizationIds: 'any' }, { direct: true });
});

const summary = (id, data) => event({ id, version: 7, data }).data;
const pretty = (value) => JSON.stringify(value, undefined, 2);
const forms = {
  'JSON Lines': (records) => records.map((each) => JSON.stringify(each)).join('\n'),
  'an array': pretty,
  'an array on one line': JSON.stringify,
  'objects one after another': (records) => records.map(pretty).join('\n'),
};

test.each(Object.keys(forms))('takes %s, with a byte-order mark, CRLF and blank lines', async (form) => {
  const records = [summary(unique('sub'), { plan_code: '基础版 "}]' }), summary(unique('sub'))];
  const file = saved('in.json', `\ufeff\r\n${forms[form](records).replaceAll('\n', '\r\n\r\n')}\r\n \r\n`);
  expect(await dev.json('subscriptions', 'import', file, '--yes')).toMatchObject({ imported: 2 });
  expect((await dev.json('subscriptions', 'show', records[0].id)).subscription).toEqual(records[0]);
});

test('quotes an id in the command that it suggests', async () => {
  const id = 'sub one; two';
  const at = (version) => saved('in.json', pretty(event({ id, version }).data));
  await dev.json('subscriptions', 'import', at(7), '--yes');
  const late = event({ id, version: 5, event_id: unique('evt') });
  await dev.deliver(late);
  await untilState(dev, late, 'superseded');
  const { stdout } = await dev.cli(['subscriptions', 'import', at(2), '--replace', '--dry-run']);
  expect(stdout).toContain(`--subscription '${id}' `);
});

test('checks the whole file first, and names the line of each mistake', async () => {
  const good = summary('sub_unimported');
  const lines = [
    good,
    summary('b', { status: 7 }),
    '',
    '{"id":',
    summary('c', { environment: 'production' }),
    { ...good, plan_code: 'x' },
    event(),
  ];
  const file = saved(
    'in.jsonl',
    lines.map((line) => (typeof line === 'string' ? line : JSON.stringify(line))).join('\n'),
  );
  const { code, stderr } = await dev.cli(['subscriptions', 'import', file, '--yes']);
  expect([code, ...stderr.replaceAll(file, 'FILE').trimEnd().split('\n')]).toEqual([
    1,
    'FILE, line 2: status must be a string of 1 to 256 characters',
    'FILE, line 4: the record is not JSON',
    'FILE, line 5: environment does not match the environment prop',
    'FILE, line 6: id is on line 1 too, at the same version with other content',
    'FILE, line 7: this is not a subscription: give only what is in its "data"',
    'gvhook: Nothing was done. Fix the 5 mistakes in FILE and run this again.',
  ]);
  expect((await dev.cli(['subscriptions', 'show', good.id])).code).toBe(1);
});

test.each([
  [pretty([summary('a'), summary('b', { id: null })]), 'line 24: id must be'],
  [pretty([summary('a')]).replace('"sandbox",', '"sandbox"'), 'line 7: the record is not JSON'],
  [pretty([summary('a'), summary('b')]).slice(0, -40), 'line 24: a bracket is never closed'],
])('names the line in an array too', async (content, message) => {
  expect((await dev.cli(['subscriptions', 'import', saved('in.json', content), '--yes'])).stderr).toContain(message);
});

test('the plan for a sheet counts what is active, and names the other statuses', async () => {
  const rows = ['Subscription ID;Organization ID;Status;Name', 'p1;org_1;Paid;A', 'p2;org_1;Active;B'];
  const { stdout, stderr } = await dev.cli([
    'subscriptions',
    'import',
    saved('in.csv', rows.join('\r\n')),
    '--dry-run',
  ]);
  expect(stderr).toBe('These columns are not stored: "Name".\n');
  expect(stdout).toMatch(/Active: 1. Not active: 1 "Paid".\nActive with no plan: 1.*\nActive with no period end: 1/);
  expect(stdout).toContain('With no version: 2.');
});

test('after a row with no version the first event runs at once, and the row is passed over from then on', async () => {
  const id = unique('sub');
  const file = saved('in.csv', `id,organization,status,period end\n${id},org_customer_demo,active,2099-01-01\n`);
  expect(await dev.json('subscriptions', 'import', file, '--yes')).toMatchObject({ imported: 1, withoutVersion: 1 });
  const first = event({ id, version: 57 });
  await dev.deliver(first);
  await untilState(dev, first, 'processed');
  await until(() => dev.logs.some((line) => line.eventId === first.event_id && line.Processed));
  const alarming = ['OverdueGaps', 'Contradictions', 'SkippedReactions', 'HandlerErrors', 'Quarantined'];
  const logged = dev.logs.filter(({ eventId }) => eventId === first.event_id);
  expect(alarming.filter((metric) => logged.some((line) => line[metric]))).toEqual([]);
  expect(dev.versionsChanged(id)).toEqual([57]);
  expect(await dev.json('subscriptions', 'import', file, '--yes')).toMatchObject({
    imported: 0,
    unchanged: 0,
    passedOver: [id],
  });
  expect(await dev.json('subscriptions', 'show', id)).toMatchObject({ version: 57, gaps: [], waiting: [] });
});

test('the CSV of subscriptions list goes back in', async () => {
  const data = { organization_id: 'org_round_trip', plan_code: '=1+1' };
  await dev.json('subscriptions', 'import', saved('in.json', pretty(summary('007', data))), '--yes');
  const list = async () =>
    (await dev.cli(['subscriptions', 'list', '--organization', 'org_round_trip', '--format', 'csv'])).stdout;
  const before = await list();
  const { stdout, stderr } = await dev.cli(['subscriptions', 'import', '-', '--replace', '--yes'], { input: before });
  expect([stderr, stdout]).toEqual(['', expect.stringContaining('Imported 1 subscription.')]);
  expect(await list()).toBe(before);
  expect((await dev.json('subscriptions', 'show', '007')).subscription).toMatchObject(data);
});
