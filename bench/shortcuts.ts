// npm run bench:shortcuts: what each of lambda/aws/shortcuts gains, by building the functions without it.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { WARM_UP_LINE } from '../core/bundling/processor-bundle';
import { leaveOut } from '../lambda/aws/shortcuts/leave-out';
import { COMMON, RECEIVER } from '../scripts/build-options';
import { scratch } from '../test/support/processes';
import { interleaved, table } from './harness';
import { deliveries, deployed, lambdaBench, onLambda, rings } from './lambda';

/** Each edit is a file, what to find in it, and what to put there. */
const WITHOUT = {
  nothing: {},
  'left-out modules': { loadsAll: true },
  aws4: { edits: [['create-client.ts', /signer: signer.*/, '']] },
  'known endpoints': { edits: [['create-client.ts', /\.\.\.\(url && .*/, 'endpoint: url.href,']] },
  'removed middleware, and the left-out modules, which need it': {
    loadsAll: true,
    edits: [['create-client.ts', /removeNeedlessMiddleware\(client.*/, '']],
  },
};

const editing = (edits) => ({
  name: 'edit',
  setup(bundler) {
    for (const [file, find, put] of edits) {
      bundler.onLoad({ filter: new RegExp(`lambda/.*${file}$`) }, ({ path }) => {
        const source = readFileSync(path, 'utf8');
        if (!find.test(source)) throw new Error(`${file} no longer has ${find}`);
        return { contents: source.replace(find, put), loader: 'ts' };
      });
    }
  },
});

async function receiverWith({ edits = [], loadsAll = false }) {
  const outdir = scratch();
  const plugins = [editing(edits), ...RECEIVER.plugins.filter((each) => !(loadsAll && each === leaveOut))];
  await build({ ...COMMON, ...RECEIVER, outdir, plugins });
  return join(outdir, 'index.cjs');
}

async function main() {
  const { invoke, stop } = await lambdaBench();
  const bundles = await Promise.all(
    Object.entries(WITHOUT).map(async ([name, how]) => [name, await receiverWith(how)]),
  );
  const each = (measure) => Object.fromEntries(bundles.map(([name, bundle]) => [name, () => measure(bundle)]));
  const status = 204;
  const cold = await interleaved(
    21,
    each(async (bundle) => (await invoke(bundle, deliveries(1), { status, callTakes: 5 })).moments.firstAnswer.wall),
  );
  const warm = await interleaved(
    3,
    each(async (bundle) => (await invoke(bundle, deliveries(1500), { status, warmUp: 500 })).cpuPerEvent),
  );
  table([
    ['The receiver without', 'Cold event, ms more', 'CPU per event, ms more'],
    ...bundles
      .slice(1)
      .map(([name]) => [name, (cold[name] - cold.nothing).toFixed(1), (warm[name] - warm.nothing).toFixed(2)]),
  ]);

  const { bundle, memorySize } = (await deployed({ handlers: join(__dirname, 'handlers.ts') })).processor;
  const notWarmed = bundle.replace('index', 'not-warmed');
  writeFileSync(notWarmed, readFileSync(bundle, 'utf8').replace(WARM_UP_LINE.esm, WARM_UP_LINE.cjs));
  const first = (file) => async () =>
    onLambda(await invoke(file, rings(1), { callTakes: 5 }), 'firstHandler', memorySize);
  const { deploys, ...without } = await interleaved(21, {
    deploys: first(bundle),
    'warm-up': first(notWarmed),
  });
  table([
    ['The processor without', 'Cold to the handler, ms more'],
    ...Object.entries(without).map(([name, time]) => [name, (time - deploys).toFixed(0)]),
  ]);
  stop();
}

main();
