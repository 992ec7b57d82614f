// The runbook's two procedures with `export` and `restore`, with their commands taken from the page itself.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Dev } from '../../support/dev';
import { DEMO, event, unique, withRaw } from '../../support/platform';
import { fixture, gvhook, range, scratch, until } from '../../support/processes';
import { fromRunbook } from '../../support/runbook';

const PROPS = { handlers: fixture('moving-handlers.ts'), organizationIds: 'any' };
const MAX_ROUNDS = 400;

let isMoving = true;
// Also if the first test fails, or its deliveries would run on into the next.
afterEach(() => {
  isMoving = false;
});

let old;
let fresh;
beforeAll(async () => {
  [old, fresh] = await Promise.all([Dev.start(PROPS, { direct: true }), Dev.start(PROPS, { direct: true })]);
});

test('a move with deliveries arriving throughout loses none and runs none twice', async () => {
  const FILE = join(scratch(), 'move.jsonl');
  const step = async (dev, start, options) =>
    expect(await fromRunbook(dev, 'Rename or move the stack', start, { FILE }, options)).toMatchObject({ code: 0 });
  const ids = range(0, 2).map(() => unique('sub'));
  let receiving = old;
  const sent = [];
  const sending = (async () => {
    for (let version = 2; isMoving && version < MAX_ROUNDS; version++) {
      const samples = ids.map((id) => event({ id, version }));
      await receiving.deliver(...samples);
      sent.push(...samples);
      await sleep(400);
    }
  })();
  const moreArrive = (count = sent.length + 2 * ids.length) => until(() => sent.length >= count);

  await step(fresh, 'secrets set signing-secret', { input: DEMO.secret });
  await step(fresh, 'secrets set verification-token', { input: DEMO.token });
  await until(() => old.versionsChanged(ids[0]).length > 0);
  await Promise.all([step(fresh, 'pause --stack NEW'), step(old, 'pause --stack OLD')]);
  await moreArrive();
  receiving = fresh;
  // GoodVision sends again what it is not sure of: some have run, and some are waiting.
  await fresh.deliver(...sent.slice(0, 2), ...sent.slice(-2));
  await moreArrive();
  await step(old, 'export');
  await step(fresh, 'restore');
  await step(fresh, 'resume');
  await moreArrive();
  isMoving = false;
  await sending;

  await until(async () => (await fresh.json('events', 'list', '--state', 'processed')).length === sent.length);
  for (const id of ids) {
    expect([...old.versionsChanged(id), ...fresh.versionsChanged(id)]).toEqual(range(2, sent.length / ids.length));
  }
  expect(statSync(FILE).mode & 0o777).toBe(0o600);
  expect(readdirSync(dirname(FILE))).toEqual(['move.jsonl']);
  expect(readFileSync(FILE, 'utf8')).not.toMatch(/demo-signing|demo-verification|"(lease|revision|\w+Shard)"/);
});

test('a backup is restored from tables by name, without the customer who was erased since', async () => {
  const [kept, erased] = [event(), event({ data: { organization_id: 'org_gone', plan_code: 'private' } })];
  expect(await old.send(kept, { plaintext: withRaw(kept, '9007199254740993.10') })).toBe(204);
  await old.deliver(erased);
  const values = {
    FILE: join(scratch(), 'backup.jsonl'),
    INBOX: old.tableName('inbox'),
    SUBSCRIPTIONS: old.tableName('subscriptions'),
    QUARANTINE: old.tableName('quarantine'),
    ORGANIZATION_ID: 'org_gone',
  };
  const step = async (dev, start) =>
    expect(await fromRunbook(dev, 'Restore a backup', start, values)).toMatchObject({ code: 0 });
  await step(fresh, 'pause');
  await step(old, 'export');
  for (const start of ['restore', 'erase', 'resume']) await step(fresh, start);
  await fresh.reached('processed', kept);
  await fromRunbook(fresh, 'Restore a backup', 'subscriptions reconcile');
  expect(fresh.handled(kept.resource_id).map(({ handler }) => handler)).toEqual(['onChange', 'reconcile']);
  expect(fresh.handled(erased.resource_id)).toEqual([]);

  // With no stack, and from standard output to standard input.
  const tables = ['inbox', 'subscriptions', 'quarantine'].flatMap((part) => [`--${part}-table`, old.tableName(part)]);
  const env = { AWS_ENDPOINT_URL: old.aws.url };
  const { stdout } = await gvhook(['export', ...tables, '--region', 'us-east-1'], { env });
  const input = `\ufeff${stdout.replaceAll('\n', '\r\n\r\n')}`;
  expect(await fresh.cli(['restore', '-', '--yes'], { input })).toMatchObject({ code: 0 });
  expect(await fresh.cli(['restore', '-', '--yes'], { input: stdout.slice(0, -200) })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('cut short'),
  });
  const again = await fresh.cli(['export']);
  expect(again.stderr).toContain('not paused');
  expect(again.stdout).toContain('9007199254740993.10');
  expect(again.stdout).not.toContain('private');
});
