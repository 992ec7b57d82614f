import { basename, resolve } from 'node:path';
import type { BuildOptions, Plugin } from 'esbuild';
import { leaveOut } from '../lambda/aws/shortcuts/leave-out';

export const COMMON = {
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
export const IN_LAMBDA: BuildOptions = {
  minify: true,
  supported: { 'dynamic-import': false },
  plugins: [leaveOut],
};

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

export const RECEIVER: BuildOptions = {
  ...IN_LAMBDA,
  entryPoints: [resolve('lambda/receiver/index'), ...RECEIVER_CHUNKS].map((path) => `${path}.ts`),
  entryNames: '[name]',
  outdir: 'dist/functions/receiver',
  outExtension: { '.js': '.cjs' },
  plugins: [leaveOut, receiverChunks],
};
