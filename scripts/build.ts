import { chmodSync, copyFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { type BuildOptions, build, type Metafile, type Plugin } from 'esbuild';
import { REQUIRE } from '../core/bundling/banner';
import { AWAIT_WARM_UP } from '../core/bundling/warm-up';
import { leaveOut } from '../lambda/aws/shortcuts/leave-out';
import { dependencies, name, peerDependencies } from '../package.json';
import { thirdPartyNotices } from './notices';

const COMMON = {
  bundle: true,
  platform: 'node',
  // `gvhook dev` runs the deployed bundles on the user's own Node.
  target: 'node20',
  format: 'cjs',
  mainFields: ['module', 'main'],
  legalComments: 'none',
  logLevel: 'warning',
  metafile: true,
} satisfies BuildOptions;

/** Code that runs in Lambda. Turning import() into require() spares a cold start Node's ES module loader. */
const IN_LAMBDA: BuildOptions = {
  minify: true,
  supported: { 'dynamic-import': false },
  plugins: [leaveOut],
};

const installed = [name, ...Object.keys({ ...dependencies, ...peerDependencies })];

/** esbuild splits only ES modules, so each of the receiver's chunks is an entry that the others require. */
const RECEIVER_CHUNKS = ['deliveries', 'invoke', 'probe', 'schemas']
  .map((name) => resolve('lambda/receiver', name))
  .concat(resolve('lambda/aws/shortcuts/pool'));
const receiverChunks: Plugin = {
  name: 'receiver-chunks',
  setup: (bundler) =>
    bundler.onResolve({ filter: /^\./ }, ({ path, resolveDir }) =>
      RECEIVER_CHUNKS.includes(resolve(resolveDir, path))
        ? { path: `./${basename(path)}.cjs`, external: true }
        : undefined,
    ),
};

const BUILDS: BuildOptions[] = [
  {
    ...IN_LAMBDA,
    entryPoints: [resolve('lambda/receiver/index'), ...RECEIVER_CHUNKS].map((path) => `${path}.ts`),
    entryNames: '[name]',
    outdir: 'dist/functions/receiver',
    outExtension: { '.js': '.cjs' },
    plugins: [leaveOut, receiverChunks],
  },
  {
    ...IN_LAMBDA,
    entryPoints: ['lambda/processor/index.ts'],
    outfile: 'dist/functions/processor/index.mjs',
    format: 'esm',
    banner: { js: REQUIRE },
    footer: { js: AWAIT_WARM_UP },
  },
  { ...IN_LAMBDA, entryPoints: ['lambda/sweeper/index.ts'], outfile: 'dist/functions/sweeper/index.cjs' },
  { ...IN_LAMBDA, entryPoints: ['lambda/runtime.ts'], outfile: 'dist/runtime.js' },
  { entryPoints: ['lambda/testing.ts'], outfile: 'dist/testing.js', external: installed },
  { entryPoints: ['lib/index.ts'], outfile: 'dist/index.js', external: installed },
  { entryPoints: ['local/functions/function-host.ts'], outfile: 'dist/function-host.js' },
  {
    entryPoints: { page: 'inspector/page/main.tsx' },
    outdir: 'dist/inspector',
    platform: 'browser',
    target: 'es2022',
    format: 'esm',
    mainFields: ['browser', 'module', 'main'],
    jsx: 'automatic',
    jsxImportSource: 'preact',
    minify: true,
  },
  {
    // Split, so that each command loads only what it uses.
    entryPoints: ['bin/gvhook.ts'],
    outdir: 'dist/cli',
    outExtension: { '.js': '.mjs' },
    format: 'esm',
    splitting: true,
    minifyWhitespace: true,
    external: installed,
    banner: {
      js: `const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);`,
    },
  },
];

async function main(): Promise<void> {
  rmSync('dist', { recursive: true, force: true });
  const results = await Promise.all(BUILDS.map((options) => build({ ...COMMON, ...options })));
  writeFileSync('dist/THIRD-PARTY-NOTICES.txt', thirdPartyNotices(results.map(({ metafile }) => metafile as Metafile)));
  for (const file of ['index.html', 'icon.svg']) copyFileSync(`inspector/page/${file}`, `dist/inspector/${file}`);
  chmodSync('dist/cli/gvhook.mjs', 0o755);
}

void main();
