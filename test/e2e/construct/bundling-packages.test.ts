import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Architecture } from 'aws-cdk-lib/aws-lambda';
import { installed } from '../../support/project';
import { skipTemplateValidation } from '../../support/stacks';
import { invoke, read, synth, using } from './bundled-project';

skipTemplateValidation();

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
