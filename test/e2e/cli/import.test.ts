import { Dev } from '../../support/dev';
import { untilState } from '../../support/inbox';
import { event, unique } from '../../support/platform';
import { saved } from '../../support/processes';

let dev;
beforeAll(async () => {
  dev = await Dev.start({}, { direct: true });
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
