import { chmodSync, copyFileSync, cpSync, rmSync, writeFileSync } from 'node:fs';
import { SQSClient } from '@aws-sdk/client-sqs';
import { type BuildOptions, build, type Metafile } from 'esbuild';
import { REQUIRE } from '../core/bundling/banner';
import { DRAINER_FOLDER, WARM_UP_LINE } from '../core/bundling/processor-bundle';
import { removeNeedlessMiddleware } from '../lambda/aws/shortcuts/middleware';
import { dependencies, name, peerDependencies } from '../package.json';
import { billOfMaterials } from './bill-of-materials';
import { BESIDE_DRAINER, COMMON, DRAINER, IN_LAMBDA, RECEIVER } from './build-options';
import { bundledPackages } from './bundled-packages';
import { thirdPartyNotices } from './notices';

const installed = [name, ...Object.keys({ ...dependencies, ...peerDependencies })];

const CLIENT: BuildOptions = {
  entryPoints: ['client/index.ts'],
  minify: true,
  // The SDK is pinned and bundled, so its notice about later releases is nothing that an app can act on.
  define: { 'process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED': '"true"' },
};

const BUILDS: BuildOptions[] = [
  RECEIVER,
  DRAINER,
  {
    ...BESIDE_DRAINER,
    entryPoints: ['lambda/processor/index.ts'],
    outfile: 'dist/functions/processor/index.mjs',
    format: 'esm',
    banner: { js: REQUIRE },
    footer: { js: WARM_UP_LINE.esm },
  },
  { ...IN_LAMBDA, entryPoints: ['lambda/sweeper/index.ts'], outfile: 'dist/functions/sweeper/index.cjs' },
  { ...BESIDE_DRAINER, entryPoints: ['lambda/runtime.ts'], outfile: 'dist/runtime.js' },
  { ...BESIDE_DRAINER, entryPoints: ['lambda/processor/index.ts'], outfile: 'dist/no-handlers.js' },
  // Without import(), which jest refuses by default.
  { ...CLIENT, outfile: 'dist/client.js', supported: { 'dynamic-import': false } },
  { ...CLIENT, outfile: 'dist/client.mjs', format: 'esm' },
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
    // Without the parsers of a dozen other languages.
    plugins: [
      {
        name: 'prettier',
        setup: (bundler) =>
          bundler.onResolve({ filter: /^prettier$/ }, () => ({ path: require.resolve('prettier/standalone') })),
      },
    ],
    external: installed,
    banner: {
      js: `const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);`,
    },
  },
];

async function main(): Promise<void> {
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
  // This throws if the SDK no longer has a middleware that the functions remove.
  removeNeedlessMiddleware(new SQSClient({ region: 'none' }), 'SQS');
  rmSync('dist', { recursive: true, force: true });
  const results = await Promise.all(BUILDS.map((options) => build({ ...COMMON, ...options })));
  const packages = bundledPackages(results.map(({ metafile }) => metafile as Metafile));
  writeFileSync('dist/THIRD-PARTY-NOTICES.txt', thirdPartyNotices(packages));
  writeFileSync('dist/bom.cdx.json', billOfMaterials(packages));
  cpSync(`dist/${DRAINER_FOLDER}`, `dist/functions/processor/${DRAINER_FOLDER}`, { recursive: true });
  for (const file of ['index.html', 'icon.svg']) copyFileSync(`inspector/page/${file}`, `dist/inspector/${file}`);
  writeFileSync('dist/client.d.mts', "export * from './types/client/index.js';\n");
  chmodSync('dist/cli/gvhook.mjs', 0o755);
}

void main();
