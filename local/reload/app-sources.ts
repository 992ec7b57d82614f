import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Plugin } from 'esbuild';
import { readJson } from '../../core/files';

const onlyRelative: Plugin = {
  name: 'only-relative',
  setup: (bundler) =>
    bundler.onResolve({ filter: /^[^.]/ }, ({ kind }) => (kind === 'entry-point' ? undefined : { external: true })),
};

/** The CDK app's settings, the scripts that its command names, and what those import by a relative path. */
export async function appSources(app: string | undefined): Promise<string[]> {
  const command = app ?? readJson<{ app?: string }>('cdk.json').app ?? '';
  const words = [...command.matchAll(/"([^"]*)"|'([^']*)'|\S+/g)].map(
    ([word, double, single]) => double ?? single ?? word,
  );
  const entryPoints = words.filter((word) => /\.[cm]?[jt]sx?$/.test(word) && existsSync(word));
  const { build } = await import('esbuild');
  const imported = await build({
    entryPoints,
    bundle: true,
    write: false,
    metafile: true,
    outdir: 'unused',
    platform: 'node',
    format: 'esm',
    logLevel: 'silent',
    plugins: [onlyRelative],
  }).then(
    ({ metafile }) => Object.keys(metafile.inputs),
    // The app runs, so it only uses something that esbuild does not know.
    () => entryPoints,
  );
  return ['cdk.json', 'cdk.context.json', ...imported].map((path) => resolve(path));
}
