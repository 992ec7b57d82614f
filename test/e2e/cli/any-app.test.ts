// `dev` and `audit` on fixtures/wide-app.js, in a project of its own.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { Dev } from '../../support/dev';
import { event, post, signed } from '../../support/platform';
import { fixture, GVHOOK, gvhook, scratch, until } from '../../support/processes';
import { atTerminal } from '../../support/terminal';

const [project, home, assembly] = [scratch(), scratch(), scratch()];
const app = `node ${fixture('wide-app.js')}`;
// No test may start a real Docker.
const env = { HOME: home, CDK_DOCKER: 'false', CDK_VALIDATION: 'false' };
const inProject = (...args) => gvhook(args, { cwd: project, env });
const save = (folder, name, value) => writeFileSync(join(folder, name), JSON.stringify(value));
const SECRET = { username: 'shop', password: 'local' };
let dev;
let seen;

beforeAll(async () => {
  save(home, '.cdk.json', { context: { flag: 'user', project: 'user', saved: 'user', user: 'user' } });
  save(project, 'cdk.context.json', { flag: 'saved', project: 'saved', saved: 'saved', large: 'x'.repeat(200_000) });
  save(project, 'cdk.json', {
    app,
    build: 'echo >> builds && touch cdk.context.json',
    context: { flag: 'project', project: 'project' },
  });
  save(project, 'values.json', {
    'ssm:/shop/application-id': 'app_demo_saas',
    'ssm:/shop/sender': 'shop@example.com',
    'secret:data.DatabaseSecret3B817195': SECRET,
    'secret:mail/key': 'key',
    'export:Outside': 'outside',
    'data.DatabaseB269D8BB.Endpoint.Address': '127.0.0.1',
    Tier: 'small',
  });
  dev = await Dev.create();
  const args = ['shop', '-c', 'flag=flag', '--values', 'values.json', '--value', 'Tier=large', '--allow-host', 'box'];
  await dev.boot({}, { app, args, cwd: project, direct: true, env });
  // A copy: any command in the project runs its build, and this dev then synthesizes again.
  cpSync(join(dev.data, 'gvhook.out'), assembly, { recursive: true });
  await dev.deliver(event());
  seen = JSON.parse((await until(() => dev.logs.find(({ text }) => text?.startsWith('seen ')), 30_000)).text.slice(5));
});

test("a nested receiver runs beside a stack that needs Docker, and its handler writes to another stack's table", async () => {
  const { TableNames } = await dev.engine('DynamoDB_20120810.ListTables', {});
  const others = TableNames.filter((name) => !name.includes('Webhooks'));
  expect(others).toEqual([expect.stringMatching(/^data-Accounts/), 'plans']);
  const { Items } = await dev.engine('DynamoDB_20120810.Scan', { TableName: others[0] });
  expect(Items).toEqual([{ id: { S: 'written' } }]);
});

test('the app gets the context that cdk would give, however large, and what its build writes starts no new synth', () => {
  expect(seen.SHOW_CONTEXT).toBe('flag project saved user');
  expect(readFileSync(join(project, 'builds'), 'utf8')).toBe('\n');
  expect(dev.logs.filter(({ message }) => message?.startsWith('The app has changed'))).toEqual([]);
});

test('given values reach parameters, conditions, mappings, imports, attributes, dynamic references and secrets', () => {
  expect(seen).toMatchObject({
    SHOW_IF: 'large',
    SHOW_MAP: '9',
    SHOW_IMPORT: 'outside',
    SHOW_HOST: '127.0.0.1',
    SHOW_SSM: 'shop@example.com',
    SHOW_KEY: 'key',
    SHOW_USER: 'shop',
    secret: JSON.stringify(SECRET),
  });
});

test('each value that nobody gave is named, with the way to give it', () => {
  expect(dev.logs.filter(({ text }) => text?.startsWith('Only a deploy')).map(({ text }) => text)).toEqual([
    expect.stringContaining("SHOW_PORT. Pass --value 'data.DatabaseB269D8BB.Endpoint.Port=...'"),
  ]);
  expect(seen.otherSecret).toContain("--value 'secret:not/given=...'");
  expect(dev.stderr).toMatch(/dummy values.*parameterName=\/looked\/up.*cdk\.context\.json/s);
});

test('dev does not start without an applicationId that is in SSM', async () => {
  const { code, stderr } = await inProject('dev', 'shop', '--port', '0', '--data', scratch(), '--app', assembly);
  expect([code, stderr]).toEqual([1, expect.stringContaining("Pass --value 'ssm:/shop/application-id=...'")]);
});

test('a call that the local DynamoDB lacks says so, and what to do', () => {
  expect(seen.transaction).toMatch(/has no transactions.*endpoint of another DynamoDB/);
  expect(seen.statement).toContain('has no PartiQL');
});

test("audit sees the nested processor's wildcard, and needs no Docker", async () => {
  const { code, stdout } = await inProject('audit', '--check', '--json', '-c', 'flag=flag');
  expect([code, stdout]).toEqual([1, expect.stringMatching(/"findings":[^\]]*secretsmanager:\*/)]);
});

test('an error from the CDK shows as its message', async () => {
  const { stderr } = await inProject('dev', '--port', '0', '--data', scratch(), '-c', 'mistake=1');
  expect(stderr).toMatch(/^.*FIFO queue names must end in '\.fifo'/);
  expect(stderr.length).toBeLessThan(600);
});

test('of two stacks with one name, the path chooses, and dev says that they share tables', async () => {
  const other = await Dev.create();
  await other.boot({}, { app: assembly, args: ['America/Hooks'], cwd: project, direct: true });
  expect(other.stderr).toContain('Running America/Hooks. Europe/Hooks has the same name');
  await other.close();
});

test.each([
  [{ origin: 'http://example.com' }, 403, 403],
  [{ origin: 'null', 'x-forwarded-for': '192.0.2.1' }, 403, 403],
  [{ 'sec-fetch-site': 'cross-site' }, 403, 403],
  [{ host: 'rebound.example:8787' }, 403, 403],
  [{ host: 'tunnel.example', 'x-forwarded-for': '192.0.2.1' }, 204, 403],
  [{ host: 'box:8787' }, 204, 403],
  [{ host: 'localhost:8787', 'sec-fetch-mode': 'cors' }, 204, 200],
])('with %j the gateway answers %i and the AWS endpoint %i', async (headers, gateway, endpoint) => {
  const request = signed(event());
  const delivery = await dev.post({ ...request, headers: { ...request.headers, ...headers } });
  const call = await post(dev.aws.target, { headers, body: 'Action=GetCallerIdentity' });
  expect([delivery.status, call.status]).toEqual([gateway, endpoint]);
});

describe('what a synth has started ends with the command', () => {
  /** A command whose process, under a shell, runs for as long as its connection to us lasts. */
  async function endless() {
    const server = createServer().listen(0, '127.0.0.1');
    await once(server, 'listening');
    const started = once(server, 'connection').then(([socket]) => {
      server.close();
      return { ended: once(socket.resume(), 'close') };
    });
    return { command: `node -e "net.connect(${server.address().port}, '127.0.0.1').resume()"; true`, started };
  }

  test.each([
    ['audit', 'SIGINT', []],
    ['dev', 'SIGTERM', ['--port', '0']],
  ])('%s, on %s during its first synth', async (name, signal, args) => {
    const { command, started } = await endless();
    const child = spawn(process.execPath, [GVHOOK, name, '--app', command, ...args], {
      cwd: scratch(),
      env: process.env,
    });
    const { ended } = await started;
    child.kill(signal);
    expect(await Promise.all([once(child, 'exit'), ended])).toEqual([[null, signal], [false]]);
  });

  test('audit, on a signal in the moment that its synth starts', async () => {
    const cwd = scratch();
    // The reader of this pipe gets its end when the last process of the synth has ended.
    execFileSync('mkfifo', ['pipe'], { cwd });
    const command = 'exec 3> pipe; kill -INT $PPID; sleep 10; echo outlived >&3';
    for (let attempt = 0; attempt < 5; attempt++) {
      const [said] = await Promise.all([
        readFile(join(cwd, 'pipe'), 'utf8'),
        gvhook(['audit', '--app', command], { cwd }),
      ]);
      expect(said).toBe('');
    }
  });

  test('dev, during a later one, and it still stops in good order', async () => {
    const { command, started } = await endless();
    // Again and again, since a save during an earlier build is taken as that build's own.
    const saving = setInterval(() => save(project, 'cdk.json', { app, build: command }), 300);
    const { ended } = await started.finally(() => clearInterval(saving));
    await dev.close();
    await ended;
    expect(existsSync(join(dev.data, 'dev.json'))).toBe(false);
  });
});

test('at a terminal, the app can ask for a password', async () => {
  const ask = `printf "Pass%s" "word:" > /dev/tty; read -r answer < /dev/tty; echo "got $answer" >&2; false`;
  const { seen } = await atTerminal(`audit --app '${ask}'`, { prompt: 'Password:', answer: 'open\n' });
  expect(seen).toContain('got open');
});
