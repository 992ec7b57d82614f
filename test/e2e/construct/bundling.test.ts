import { readdirSync, readFileSync, rmSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { App } from 'aws-cdk-lib';
import { addContextStacks } from '../../../lib/config/context-stacks';
import { ROOT, scratch } from '../../support/processes';
import { installed, project } from '../../support/project';
import { newApp, ofType, SANDBOX, skipTemplateValidation } from '../../support/stacks';
import { invoke, read, synth, using } from './bundled-project';

skipTemplateValidation();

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
    'goodvision-lists.json',
    'goodvision-processor',
    'index.mjs',
    'index.mjs.map',
    'node_modules',
  ]);
  for (const file of ['index.mjs', 'index.mjs.map']) {
    const text = readFileSync(join(first.asset, file), 'utf8');
    expect([first.root, ROOT].filter((folder) => text.includes(folder))).toEqual([]);
  }
});

test.each(['esm', 'cjs'])(
  'a processor in %s loads our code during init, and only the part that it needs',
  async (format) => {
    const code = `import { createProcessor } from 'goodvision-webhooks/runtime';
    createProcessor();
    export const handler = () => Object.keys(require.cache).flatMap((path) => path.split('goodvision-processor/')[1] ?? []);`;
    expect(await invoke(synth({ 'handlers.ts': code }, { format }))).toEqual(['drainer.cjs']);
  },
);
