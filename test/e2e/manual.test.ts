// The samples in the README and the manual. test/support/runbook.ts runs the runbook's commands in the drills.
import { copyFileSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { addContextStacks } from '../../lib/config/context-stacks';
import { Dev } from '../support/dev';
import { fixture, gvhook, inParallel, ROOT, run, saved, scratch } from '../support/processes';
import { newApp, ofType, skipTemplateValidation } from '../support/stacks';

skipTemplateValidation();

const PAGES = ['README.md', ...readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`)]
  .filter((path) => path.endsWith('.md'))
  .map((path) => ({ path, text: readFileSync(join(ROOT, path), 'utf8') }));

const SAMPLES = PAGES.flatMap(({ path, text }) =>
  [...text.matchAll(/^ *```(\w*)\n(.*?)^ *```/gms)].map(([, language, code]) => ({ path, language, code })),
);

const samples = (wanted, page = '') =>
  SAMPLES.filter(({ language, path }) => language === wanted && path.endsWith(page)).map(({ code }) => code);

/** The words after each `gvhook` that starts a command, in a shell sample or in backticks. */
const commandsIn = (text) =>
  [...text.matchAll(/(?:^ *|`|npx )gvhook ([^`#)\n]+)/gm)].map(([, words]) => words.trim().split(/ +/));

test('each sample names its language, so that none is left out here', () => {
  const languages = new Set(SAMPLES.map(({ language }) => language));
  expect([...languages].sort()).toEqual(['csv', 'json', 'mermaid', 'sh', 'text', 'ts']);
});

describe('the TypeScript', () => {
  const outer = scratch();
  const project = join(outer, 'project');
  const tool = (name, ...args) => run(join(ROOT, 'node_modules/.bin', name), args, { cwd: project });

  beforeAll(() => {
    symlinkSync(join(ROOT, 'node_modules'), join(outer, 'node_modules'));
    mkdirSync(join(project, 'node_modules'), { recursive: true });
    symlinkSync(ROOT, join(project, 'node_modules/goodvision-webhooks'));
    for (const [at, code] of samples('ts').entries()) writeFileSync(join(project, `${at}.ts`), `${code}export {};\n`);
  });

  test('compiles against the built package, in strict mode', async () => {
    copyFileSync(fixture('manual-names.d.ts'), join(project, 'names.d.ts'));
    const compilerOptions = { strict: true, noEmit: true, skipLibCheck: true, module: 'preserve', types: ['node'] };
    writeFileSync(join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions }));
    expect(await tool('tsc')).toMatchObject({ code: 0, stdout: '' });
  });

  test('passes, where it is a test', async () => {
    const files = samples('ts').flatMap((code, at) => (code.includes('node:test') ? `${at}.ts` : []));
    const { code, stdout } = await tool('tsx', '--test', '--test-reporter=tap', ...files);
    expect([code, stdout]).toEqual([0, expect.stringContaining('# pass 2')]);
  });
});

test('the JSON parses, and the entry for cdk.json becomes a stack', () => {
  const parsed = samples('json').map((code) => JSON.parse(code.startsWith('"') ? `{${code}}` : code));
  const app = newApp({ goodvision: parsed.find((each) => each['relaydesk-production']) });
  addContextStacks(app);
  const { template } = app.synth().getStackByName('relaydesk-production');
  expect(ofType(template, 'ApiGatewayV2::DomainName')).toMatchObject([{ DomainName: 'hooks.example.com' }]);
});

test('each command and each of its options exists', async () => {
  const optionsOf = new Map();
  for (const words of PAGES.flatMap(({ text }) => commandsIn(text))) {
    const name = /^((secrets|forwarding|events|subscriptions|customers) )?[a-z-]+/.exec(words.join(' '))[0];
    optionsOf.set(name, [...(optionsOf.get(name) ?? []), ...words.filter((word) => word.startsWith('--'))]);
  }
  expect(optionsOf.size).toBeGreaterThan(25);
  await inParallel([...optionsOf], 2, async ([name, options]) => {
    const { stdout } = await gvhook([...name.split(' '), '--help']);
    expect(stdout).toMatch(`Usage: gvhook ${name} `);
    expect([name, options.filter((option) => !stdout.includes(`  ${option} `))]).toEqual([name, []]);
  });
});

describe('under dev', () => {
  let dev;
  beforeAll(async () => {
    dev = await Dev.start({ organizationIds: 'any' }, { direct: true });
  });
  const answerFor = async (id) => (await dev.json('customers', 'show', id)).client;

  test('the first commands leave the example customer cancelled', async () => {
    const [, ...commands] = commandsIn(samples('sh', 'local.md')[0]);
    for (const words of commands) expect(await dev.cli(words)).toMatchObject({ code: 0 });
    expect(await answerFor('org_customer_demo')).toMatchObject({
      active: false,
      subscriptions: [{ subscription: { status: 'cancelled' } }],
    });
  });

  test('the spreadsheet imports', async () => {
    await dev.json('subscriptions', 'import', saved('customers.csv', samples('csv')[0]), '--yes');
    expect(await answerFor('org_acme')).toMatchObject({ active: true, plans: ['pro'] });
    expect(await answerFor('org_globex')).toMatchObject({ active: false });
  });
});
