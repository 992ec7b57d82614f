import { cpSync, existsSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { App } from 'aws-cdk-lib';
import { Architecture } from 'aws-cdk-lib/aws-lambda';
import { addContextStacks } from '../../../lib/config/context-stacks';
import { ROOT, run, scratch } from '../../support/processes';
import { installed, project } from '../../support/project';
import { newApp, ofType, receiverStack, SANDBOX, skipTemplateValidation } from '../../support/stacks';

skipTemplateValidation();

/** Synthesizes a project whose entry is `handlers.ts`. Paths in `files` are from its root. */
function synth(files, { entry = 'handlers.ts', ...options } = {}, app = newApp()) {
  const root = typeof files === 'string' ? files : project(files);
  const processorProps = { ...options, files: options.files?.map((path) => join(root, path)) };
  const { webhooks } = receiverStack({ handlers: join(root, entry), processorProps }, app);
  const warnings = webhooks.node.metadata.flatMap(({ type, data }) => (type === 'aws:cdk:warning' ? data : []));
  return { root, warnings, asset: join(app.outdir, webhooks.processor.node.findChild('Code').assetPath) };
}

/** What the handler returns when the function has nothing but its asset. */
async function invoke({ asset }) {
  const cwd = scratch();
  cpSync(asset, cwd, { recursive: true });
  const file = existsSync(join(cwd, 'index.mjs')) ? 'index.mjs' : 'index.cjs';
  const script = `import('./${file}').then(async ({ handler }) => console.log(JSON.stringify(await handler())))`;
  writeFileSync(join(cwd, 'invoke.cjs'), script);
  const { code, stdout, stderr } = await run(process.execPath, ['invoke.cjs'], { cwd });
  if (code !== 0) throw new Error(stderr);
  return JSON.parse(stdout);
}

const using = (name) => `import value from '${name}'; export const handler = async () => value;`;
const read = (path) => `require('node:fs').readFileSync(${path}, 'utf8')`;

describe('files', () => {
  const welcome = {
    'handlers.ts': `export const handler = () => ${read("require('node:path').join(__dirname, 'welcome.html')")};`,
    'welcome.html': '<p>Hello</p>',
  };

  test('a template that the handler reads but that is not shipped is named at synth', () => {
    expect(synth(welcome).warnings).toEqual([expect.stringMatching(/reads welcome.html.*processorProps.files/)]);
  });

  test.each(['esm', 'cjs'])('a shipped template is read beside the %s bundle', async (format) => {
    const built = synth(welcome, { files: ['welcome.html'], format });
    expect(built.warnings).toEqual([]);
    expect(await invoke(built)).toBe('<p>Hello</p>');
  });

  test.each(['esm', 'cjs'])('%s: a folder from outside the project, with a link and a worker', async (format) => {
    const files = {
      'app/package.json': {},
      'app/handlers.ts': `import { Worker } from 'node:worker_threads';
        export const handler = () => new Promise((done) => new Worker(new URL('./jobs/a.cjs', import.meta.url)).on('message', done));`,
      'jobs/a.cjs': { link: 'real.cjs' },
      'jobs/circle': { link: 'jobs' },
      'real.cjs': `require('node:worker_threads').parentPort.postMessage('worked');`,
    };
    expect(await invoke(synth(files, { entry: 'app/handlers.ts', files: ['jobs'], format }))).toBe('worked');
  });

  test.each([
    [['a/ca.pem', 'b/CA.pem'], /both need the name CA.pem/],
    [['a/index.js'], /the bundle both need the name index.js/],
    [['none.pem'], /processorProps.files names no file or folder/],
  ])('%j is refused', (files, message) => {
    expect(() => synth({ ...welcome, 'a/ca.pem': 'a', 'b/CA.pem': 'b', 'a/index.js': '' }, { files })).toThrow(message);
  });

  test('a function past 250 MB is refused, with its largest part', () => {
    const root = project({ ...welcome, 'model.bin': '' });
    truncateSync(join(root, 'model.bin'), 251 * 1024 * 1024);
    expect(() => synth(root, { files: ['model.bin'] })).toThrow(/Lambda takes 250 MB.*model.bin \(251 MB\)/);
  });
});

describe('packages', () => {
  test.each([
    ['__dirname', `module.exports = ${read("__dirname + '/font.afm'")};`],
    ['a template', `module.exports = ${read('`$' + '{__dirname}/font.afm`')};`],
    [
      'import.meta.url',
      `import fs from 'node:fs'; export default fs.readFileSync(new URL('font.afm', import.meta.url), 'utf8');`,
    ],
  ])('one that finds its data by %s is named at synth, and works unbundled', async (_, code) => {
    const manifest = code.startsWith('import') ? { type: 'module', exports: './index.js' } : {};
    const files = {
      'handlers.ts': using('pdf'),
      ...installed('pdf', code, manifest),
      'node_modules/pdf/font.afm': 'A',
    };
    expect(synth(files).warnings).toEqual([expect.stringContaining("Add 'pdf' to processorProps.nodeModules")]);
    const built = synth(files, { nodeModules: ['pdf'] });
    expect(built.warnings).toEqual([]);
    expect(await invoke(built)).toBe('A');
  });

  test('a driver that is loaded by name is warned of, and works when it is shipped', async () => {
    const files = {
      'handlers.ts': using('orm'),
      ...installed('orm', `const name = ['driver'][0];\nmodule.exports = require(name);`),
      ...installed('driver', `module.exports = 'rows';`),
    };
    const bundled = synth(files);
    expect(bundled.warnings).toEqual([expect.stringMatching(/^orm loads a module by a name.*nodeModules/)]);
    await expect(invoke(bundled)).rejects.toThrow("Cannot find module 'driver'");
    expect(await invoke(synth(files, { nodeModules: ['driver'] }))).toBe('rows');
  });

  test('an optional peer that is not installed names both ways out, and each works', async () => {
    const code = `module.exports = process.env.NEVER ? require('oracle') : 'fine';`;
    const files = { 'handlers.ts': using('sql'), ...installed('sql', code) };
    expect(() => synth(files)).toThrow(/add 'sql' to processorProps.nodeModules, or add 'oracle' to .*externalModules/);
    expect(await invoke(synth(files, { nodeModules: ['sql'] }))).toBe('fine');
    expect(await invoke(synth(files, { externalModules: ['oracle'] }))).toBe('fine');
  });

  test("under pnpm's links, in a workspace, each package keeps its own version of a dependency", async () => {
    const store = (id, name) => `node_modules/.pnpm/${id}/node_modules/${name}`;
    const needsC = [`module.exports = require('c');`, { dependencies: { c: '*' } }];
    const files = {
      'app/package.json': {},
      'app/handlers.ts': using('db'),
      'app/node_modules/db': { link: 'db' },
      'db/index.ts': `import a from 'a'; import b from 'b'; export default [a, b];`,
      'db/node_modules/a': { link: store('a', 'a') },
      'db/node_modules/b': { link: store('b', 'b') },
      ...installed('a', ...needsC, store('a', 'a')),
      ...installed('b', ...needsC, store('b', 'b')),
      [store('a', 'c')]: { link: store('c1', 'c') },
      [store('b', 'c')]: { link: store('c2', 'c') },
      ...installed('c', 'module.exports = 1;', {}, store('c1', 'c')),
      ...installed('c', 'module.exports = 2;', { dependencies: { c: '*' } }, store('c2', 'c')),
    };
    expect(await invoke(synth(files, { entry: 'app/handlers.ts', nodeModules: ['a', 'b'] }))).toEqual([1, 2]);
  });

  test("Prisma's generated client goes along with @prisma/client", async () => {
    const files = {
      'handlers.ts': using('@prisma/client'),
      ...installed('@prisma/client', `module.exports = require('.prisma/client');`),
      ...installed('.prisma/client', `module.exports = 'generated';`),
    };
    expect(await invoke(synth(files, { nodeModules: ['@prisma/client'] }))).toBe('generated');
  });

  test('one that is not installed, or is left out with no layer to have it, is named', () => {
    const files = { 'handlers.ts': using('gone') };
    expect(() => synth(files, { nodeModules: ['gone'] })).toThrow('gone is not installed');
    expect(synth(files, { externalModules: ['gone'] }).warnings).toEqual([expect.stringContaining('has no layers')]);
  });
});

describe('native addons', () => {
  const elf = (machine) => Buffer.from([0x7f, 0x45, 0x4c, 0x46, ...Array(14).fill(0), machine, 0]);
  const [ARM, X64, MAC] = [elf(183), elf(62), Buffer.from('cffaedfe', 'hex')];
  const native = (builds) => ({
    'handlers.ts': using('hash'),
    ...installed('hash', `module.exports = require('./hash.node');`, {
      optionalDependencies: { 'hash-linux': '*', 'hash-linux-musl': '*' },
    }),
    ...Object.fromEntries(Object.entries(builds).map(([name, bytes]) => [`node_modules/${name}/hash.node`, bytes])),
  });

  test('a .node file in a bundled package names the way out', () => {
    expect(() => synth(native({ hash: ARM }))).toThrow("cannot be bundled: add 'hash' to processorProps.nodeModules");
  });

  test.each([
    ['x86-64', { hash: X64 }],
    ['macOS', { hash: MAC }],
    ['musl', { 'hash-linux-musl': ARM }],
  ])('one for %s alone is refused, with the command that installs the right one', (_, builds) => {
    expect(() => synth(native(builds), { nodeModules: ['hash'] })).toThrow(/^- .*hash has no.*--os=linux --cpu=arm64/m);
  });

  test("one for the function's architecture is shipped, also from a package for that platform", () => {
    const both = synth(native({ hash: MAC, 'hash-linux': ARM }), { nodeModules: ['hash'] });
    expect(readFileSync(join(both.asset, 'node_modules/hash-linux/hash.node'))).toEqual(ARM);
    const intel = synth(native({ hash: X64 }), { nodeModules: ['hash'], architecture: Architecture.X86_64 });
    expect(readFileSync(join(intel.asset, 'node_modules/hash/hash.node'))).toEqual(X64);
  });
});

describe("esbuild's settings", () => {
  test('a file of an unknown kind names its loader, and loaders and define take effect', async () => {
    const files = {
      'handlers.ts': `import sql from './q.sql'; import html from './a.html'; import wasm from './m.wasm';
        export const handler = () => [sql, html, WebAssembly.validate(wasm), STAGE];`,
      'q.sql': 'SELECT 1',
      'a.html': '<p>',
      'm.wasm': Buffer.from('0061736d01000000', 'hex'),
    };
    expect(() => synth(files)).toThrow("Set processorProps.loader to { '.sql': 'text' }");
    const loader = { '.sql': 'text', '.html': 'text', '.wasm': 'binary' };
    expect(await invoke(synth(files, { loader, define: { STAGE: '"live"' } }))).toEqual([
      'SELECT 1',
      '<p>',
      true,
      'live',
    ]);
  });

  test("tsconfig's paths and decorators work, and emitDecoratorMetadata is warned of", async () => {
    const compilerOptions = {
      paths: { '@/*': ['./src/*'] },
      experimentalDecorators: true,
      emitDecoratorMetadata: true,
    };
    const built = synth({
      'tsconfig.json': { compilerOptions },
      'handlers.ts': using('@/entity'),
      'src/entity.ts': `const seen = []; class A { @((_, key) => { seen.push(key); }) id: string; } export default seen;`,
    });
    expect(await invoke(built)).toEqual(['id']);
    expect(built.warnings).toEqual([expect.stringContaining('emitDecoratorMetadata has no effect')]);
  });

  test('a CommonJS entry works', async () => {
    expect(await invoke(synth({ 'a.cjs': 'exports.handler = () => 1;' }, { entry: 'a.cjs' }))).toBe(1);
  });

  test('they can be given in cdk.json, where each wrong one is reported', () => {
    const handlers = join(project({ 'a.ts': 'export const handler = 1;' }), 'a.ts');
    const stacks = (processorProps) => {
      const app = newApp({ goodvision: { shop: { ...SANDBOX, handlers, processorProps } } });
      addContextStacks(app);
      return app.synth().stacks;
    };
    const [{ template }] = stacks({ architecture: 'x86_64', minify: true });
    expect(ofType(template, 'Lambda::Function').flatMap(({ Architectures }) => Architectures)).toContain('x86_64');
    expect(() => stacks({ files: 'a', nodeModules: ['../a'], loader: [], minify: 1, architecture: 'arm' })).toThrow(
      /files must.*nodeModules must.*loader must.*minify must.*architecture must/s,
    );
  });
});

describe('stack traces', () => {
  const files = {
    'handlers.ts': `import { fail } from './src/fail';\nexport const handler = () => fail().stack;`,
    'src/fail.ts': `type Unused = 1;\n\nexport const fail = () => new TypeError('no');`,
  };

  test.each([{}, { minify: true }, { format: 'cjs' }])("name the user's file and line with %j", async (options) => {
    expect(await invoke(synth(files, options))).toMatch(
      /^TypeError: no\n {4}at .*\(src\/fail.ts:3:27\)\n.*\(handlers.ts:2:/,
    );
  });

  test('the map is not opened until a stack is read', async () => {
    const banner = `const files = process.getBuiltinModule('fs'), open = files.readFileSync; globalThis.opened = 0;
      files.readFileSync = (...given) => (globalThis.opened++, open(...given));`;
    const code = `export function handler() { const error = new Error(); return [opened, error.stack && opened]; }`;
    expect(await invoke(synth({ 'handlers.ts': code }, { banner }))).toEqual([0, 1]);
  });

  test('a lost map leaves the trace as it was', async () => {
    const built = synth(files);
    rmSync(join(built.asset, 'index.mjs.map'));
    expect(await invoke(built)).toMatch(/^TypeError: no\n {4}at .*index.mjs:/);
  });
});

test.each([[[]], [['another']]])(
  'handlers that do not build are left alone when the CDK bundles %j',
  async (stacks) => {
    const app = newApp({ 'aws:cdk:bundling-stacks': stacks });
    await expect(invoke(synth({ 'handlers.ts': 'not code (' }, {}, app))).rejects.toThrow('without bundling');
  },
);

test('the same project in another folder gives the same asset, which names no folder of this machine', () => {
  const files = {
    'handlers.ts': `import a from 'a'; import b from 'b'; import { createProcessor } from 'goodvision-webhooks/runtime';
      export const handler = createProcessor({ onChange: () => a + b });`,
    'ca.pem': 'CA',
    ...installed('a', 'module.exports = 1;'),
    ...installed('b', 'module.exports = 2;'),
  };
  const options = { files: ['ca.pem'], nodeModules: ['b'] };
  const first = synth(files, options);
  const second = synth(project(files, join(scratch(), 'deeper/down')), options, new App({ outdir: scratch() }));
  expect(second.asset.split('/').at(-1)).toBe(first.asset.split('/').at(-1));
  expect(readdirSync(first.asset)).toEqual([
    'ca.pem',
    'goodvision-engine',
    'goodvision-lists.json',
    'index.mjs',
    'index.mjs.map',
    'node_modules',
  ]);
  for (const file of ['index.mjs', 'index.mjs.map']) {
    const text = readFileSync(join(first.asset, file), 'utf8');
    expect([first.root, ROOT].filter((folder) => text.includes(folder))).toEqual([]);
  }
});
