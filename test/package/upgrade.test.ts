// This checkout after the real releases, which are built from git. This needs the history and the npm registry.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { change, notice } from '../fixtures/releases/events';
import { PROPS } from '../fixtures/releases/stored';
import { closeAll, Dev } from '../support/dev';
import { event } from '../support/platform';
import { ROOT, scratch, until } from '../support/processes';
import { build, RELEASES, timesProcessed } from './releases';
import { pack, snippetsOf, succeeds } from './user-shell';

jest.setTimeout(900_000);

afterEach(closeAll);

const built = {};
beforeAll(async () => {
  for (const release of RELEASES) built[release] = await build(release);
});

/** Who runs the folder, in turn. Only the last release may come back, as it does when a deploy rolls back. */
const TURNS = [
  ['0.1.0', 'this'],
  ['0.2.0', 'this', '0.2.0', 'this'],
].map((turns) => ({ turns, names: turns.join(', ') }));

test.each(TURNS)(
  'one folder runs $names, killed with work unfinished each time, and every event is committed once',
  async ({ turns }) => {
    const dev = await Dev.create();
    const sent = [];
    const deliver = async (...events) => {
      await dev.deliver(...events);
      sent.push(...events);
    };

    async function leaveUnfinished(turn) {
      const [held, failing, killed, unrung] = ['held', 'failing', 'killed', 'unrung'].map((name) => name + turn);
      dev.misbehave({ [`${failing}_2`]: 'throw', [`${killed}_2`]: 'hang' });
      dev.aws.fault = ({ action, input }) =>
        action.startsWith('sqs:SendMessage') && JSON.stringify(input).includes(unrung) ? 'down' : undefined;
      await deliver(change(held, 2), change(held, 4), change(failing, 2), change(failing, 3));
      await dev.reached('processed', change(held, 2));
      await dev.reached('held', change(held, 4));
      await dev.reached('retrying', change(failing, 2));
      await deliver(change(unrung, 2), change(unrung, 3), change(killed, 2), change(killed, 3));
      await until(() => dev.handled(killed).length > 0);
      await dev.stop('SIGKILL');
      dev.misbehave({});
      dev.aws.fault = () => undefined;
    }

    for (const [turn, release] of turns.entries()) {
      dev.root = built[release] ?? ROOT;
      await dev.boot({ ...PROPS, timeout: 10, gapWindow: 3600 });
      await deliver(change('steady', turn + 2), notice('notice', turn + 1));
      if (turn > 0) await deliver(change(`held${turn - 1}`, 3));
      // Under an old release, what this one has left unfinished may wait.
      if (release === 'this') {
        for (const each of sent) await dev.reached('processed', each);
        await dev.backfilled();
      } else await dev.reached('processed', change('steady', turn + 2));
      if (turn < turns.length - 1) await leaveUnfinished(turn);
    }

    const idsOf = (rows) => rows.map((row) => row.eventId ?? row.event_id);
    const listed = async (...filter) => idsOf(await dev.json('events', 'list', ...filter)).sort();
    const resources = [...new Set(sent.map(({ resource_id }) => resource_id))];
    for (const id of resources) {
      const inOrder = idsOf(sent.filter(({ resource_id }) => resource_id === id)).sort();
      expect(idsOf(dev.handled(id).filter(({ trouble }) => !trouble))).toEqual(inOrder);
      if (id !== 'notice') expect(await listed('--subscription', id)).toEqual(inOrder);
    }
    expect(await timesProcessed(dev)).toEqual(Object.fromEntries(idsOf(sent).map((id) => [id, 1])));
    for (const filter of [[], ['--state', 'processed'], ['--organization', 'org_kept']]) {
      expect(await listed(...filter)).toEqual(idsOf(sent).sort());
    }
    expect(await dev.json('subscriptions', 'list')).toHaveLength(resources.length - 1);
  },
);

describe.each(RELEASES)('the programs of %s, unchanged, on this package', (version) => {
  const TOOLS = ['aws-cdk-lib', 'constructs', 'typescript', 'tsx', '@types/node'];
  const CLIENTS = ['@aws-sdk/client-dynamodb', '@aws-sdk/lib-dynamodb'];
  let project;

  beforeAll(async () => {
    const release = built[version];
    project = scratch();
    const write = (name, content) => writeFileSync(join(project, name), JSON.stringify(content));
    const { devDependencies } = JSON.parse(readFileSync(join(release, 'package.json'), 'utf8'));
    const dependencies = Object.fromEntries([...TOOLS, ...CLIENTS].map((name) => [name, devDependencies[name]]));
    write('package.json', { dependencies: { ...dependencies, 'goodvision-webhooks': `file:${await pack()}` } });
    const compilerOptions = { strict: true, noEmit: true, skipLibCheck: true, module: 'nodenext', types: ['node'] };
    write('tsconfig.json', { compilerOptions, exclude: ['**/*.test.ts'] });
    for (const [name, code] of snippetsOf(readFileSync(join(release, 'README.md'), 'utf8'))) {
      writeFileSync(join(project, name), code);
    }
    cpSync(join(release, 'examples/saas'), join(project, 'saas'), { recursive: true });
    await succeeds(project, 'npm', 'install', '--prefer-offline', '--no-audit');
  });

  async function runActivation(app) {
    const dev = await Dev.create();
    dev.root = join(project, 'node_modules/goodvision-webhooks');
    await dev.boot({}, { app: `node --import tsx ${app}`, cwd: project });
    const activation = event({ id: 'sub_one' });
    await dev.deliver(activation);
    await dev.reached('processed', activation);
    return dev;
  }

  test("they compile, and the example's unit tests pass", async () => {
    await succeeds(project, 'npx', 'tsc');
    const config = { rootDir: project, transform: { '\\.ts$': require.resolve('@swc/jest') } };
    const { stderr } = await succeeds(
      project,
      join(ROOT, 'node_modules/.bin/jest'),
      '--config',
      JSON.stringify(config),
    );
    expect(stderr).toMatch(/Tests: +\d+ passed/);
  });

  test("the README's handlers hear of an activation", async () => {
    const { logs } = await runActivation('app.ts');
    expect(logs.flatMap(({ text }) => text ?? [])).toEqual(['sub_one is active', 'Welcome, org_customer_demo']);
  });

  test('the example stores a paid account', async () => {
    const dev = await runActivation('saas/app.ts');
    const { TableNames } = await dev.engine('DynamoDB_20120810.ListTables', {});
    const TableName = TableNames.find((name) => name.includes('Accounts'));
    const { Items } = await dev.engine('DynamoDB_20120810.Scan', { TableName });
    expect(Items).toMatchObject([{ id: { S: 'subscription#sub_one' }, paid: { BOOL: true } }]);
  });
});
