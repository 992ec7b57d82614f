import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { ROOT, run, scratch } from '../support/processes';

/** Runs the simulation on the source, with one piece of one file replaced if a `mutation` is given. */
export async function simulate(seeds, mutation) {
  const outfile = join(scratch(), 'simulation.js');
  const mutate = (bundler) =>
    bundler.onLoad({ filter: new RegExp(`${mutation.file}$`) }, ({ path }) => {
      const source = readFileSync(path, 'utf8');
      if (!source.includes(mutation.remove)) throw new Error(`${mutation.file} no longer has: ${mutation.remove}`);
      return { contents: source.replace(mutation.remove, mutation.leave ?? ''), loader: 'ts' };
    });
  const plugins = mutation ? [{ name: 'mutate', setup: mutate }] : [];
  await build({
    entryPoints: [join(ROOT, 'test/simulation/run.ts')],
    bundle: true,
    platform: 'node',
    outfile,
    plugins,
  });
  const only = mutation ? ['--only', mutation.broken.source] : [];
  return JSON.parse((await run(process.execPath, [outfile, String(seeds), ...only])).stdout);
}
