import { basename, resolve } from 'node:path';
import type { BuildOptions, Plugin } from 'esbuild';
import { PLAIN_EXPORTS } from '../core/bundling/banner';
import { DRAINER_FOLDER } from '../core/bundling/processor-bundle';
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
  footer: { js: PLAIN_EXPORTS },
};

/** esbuild splits only ES modules, so each chunk is an entry of its own, which the others require from `folder`. */
function chunksIn(folder: string, paths: readonly string[]): Plugin {
  const chunks = paths.map((path) => resolve(path));
  return {
    name: 'chunks',
    setup: (bundler) =>
      bundler.onResolve({ filter: /^\./ }, ({ path, resolveDir }) =>
        chunks.includes(resolve(resolveDir, path))
          ? { path: `${folder}/${basename(path)}.cjs`, external: true }
          : undefined,
      ),
  };
}

function chunked(outdir: string, paths: readonly string[], shared: readonly string[]): BuildOptions {
  return {
    ...IN_LAMBDA,
    entryPoints: paths.map((path) => resolve(`${path}.ts`)),
    entryNames: '[name]',
    outdir,
    outExtension: { '.js': '.cjs' },
    plugins: [leaveOut, chunksIn('.', shared)],
  };
}

const RECEIVER_CHUNKS = ['deliveries', 'invoke', 'probe', 'schemas'].map((name) => `lambda/receiver/${name}`);
const QUEUES = 'lambda/processor/queues';
/** A processor loads only one of the two drainers, so each is whole. */
const DRAINER_CHUNKS = [QUEUES, 'lambda/processor/drainer', 'lambda/processor/drainer-with-outputs'];

export const RECEIVER: BuildOptions = chunked(
  'dist/functions/receiver',
  ['lambda/receiver/index', ...RECEIVER_CHUNKS],
  RECEIVER_CHUNKS,
);

export const DRAINER: BuildOptions = chunked(`dist/${DRAINER_FOLDER}`, DRAINER_CHUNKS, [QUEUES]);

/** For code that calls `createProcessor`, and has the drainer's folder beside it. */
export const BESIDE_DRAINER: BuildOptions = {
  ...IN_LAMBDA,
  footer: {},
  plugins: [chunksIn(`./${DRAINER_FOLDER}`, DRAINER_CHUNKS)],
};
