// examples/postgres under `gvhook dev`, on the cluster that .ci/with-postgres starts.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { Client } from 'pg';
import { Dev } from '../support/dev';
import { event } from '../support/platform';
import { ROOT, saved, until } from '../support/processes';

const { PGHOST, PGPORT, PGDATABASE, PGUSER, PGPASSWORD, PGSSLROOTCERT } = process.env;
const secret = { host: PGHOST, port: Number(PGPORT), dbname: PGDATABASE, username: PGUSER, password: PGPASSWORD };
if (!PGSSLROOTCERT) throw new Error('Run this with npm run test:postgres.');
const database = new Client({ ssl: { ca: readFileSync(PGSSLROOTCERT) } });
const accounts = async (id) =>
  (await database.query('SELECT paid, version::int FROM accounts WHERE subscription_id = $1', [id])).rows;

function start(caFile) {
  const values = saved('values.json', JSON.stringify({ 'secret:relaydesk-database': secret }));
  const args = ['-c', `caFile=${caFile}`, '--values', values];
  return Dev.start({}, { app: 'tsx examples/postgres/app.ts', args, direct: true, validate: true });
}

let dev;

beforeAll(async () => {
  await database.connect();
  await database.query(readFileSync(join(ROOT, 'examples/postgres/schema.sql'), 'utf8'));
  dev = await start(PGSSLROOTCERT);
});
afterAll(() => database.end());

test('an activation makes a paid account, and a cancellation ends it', async () => {
  const [activated, cancelled] = [
    event({ id: 'sub_a' }),
    event({ id: 'sub_a', version: 3, data: { status: 'cancelled' } }),
  ];
  await dev.deliver(activated);
  await dev.reached('processed', activated);
  expect(await accounts('sub_a')).toEqual([{ paid: true, version: 2 }]);
  await dev.deliver(cancelled);
  await dev.reached('processed', cancelled);
  expect(await accounts('sub_a')).toEqual([{ paid: false, version: 3 }]);
});

test.each([
  ['keeps an account that is at a later version', 9, false],
  ['repairs an account that is at the same version', 2, true],
])('the version guard %s', async (_, version, paid) => {
  const sample = event();
  await database.query("INSERT INTO accounts VALUES ($1, 'org', NULL, false, $2)", [sample.resource_id, version]);
  await dev.deliver(sample);
  await dev.reached('processed', sample);
  expect(await accounts(sample.resource_id)).toEqual([{ paid, version }]);
});

test('a server that the CA file does not vouch for gets nothing, and the event stays pending', async () => {
  const untrusting = await start(saved('other.pem', rootCertificates[0]));
  const sample = event();
  await untrusting.deliver(sample);
  await until(async () => /certificate/.test(JSON.stringify(await untrusting.json('events', 'show', sample.event_id))));
  expect(await untrusting.json('events', 'show', sample.event_id)).toMatchObject({ state: 'pending' });
  expect(await accounts(sample.resource_id)).toEqual([]);
});
