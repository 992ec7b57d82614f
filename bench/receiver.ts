// npm run bench: our deployed receiver bundle against baseline.ts.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { gatewayEvent, node24 } from '../test/support/lambda';
import { challenge } from '../test/support/platform';
import { ROOT, saved, scratch } from '../test/support/processes';
import { deliveries, interleaved, lambdaBench, machine, table } from './harness';

const COLD_ROUNDS = 31;
const WARM_ROUNDS = 9;
const WARM_UP = 500;
const WARM_EVENTS = 2000;

async function main() {
  const folder = scratch();
  cpSync(join(ROOT, 'dist/functions/receiver'), folder, { recursive: true });
  const ours = join(folder, 'index.cjs');
  const baseline = join(scratch(), 'index.cjs');
  const empty = saved('index.cjs', 'exports.handler = async () => ({ statusCode: 200 });');
  await build({
    entryPoints: [join(__dirname, 'baseline.ts')],
    outfile: baseline,
    bundle: true,
    minify: true,
    platform: 'node',
    target: 'node24',
    mainFields: ['module', 'main'],
    // For an http:// endpoint only, the SDK's import("node:http") costs 35 ms. As require() it costs neither side.
    supported: { 'dynamic-import': false },
  });

  const lambda = await lambdaBench();
  const cold = (bundle, events, status) => async () =>
    (await lambda.invoke(bundle, events(), { status })).firstAnswerAt;
  const warm = (bundle) => async () =>
    (await lambda.invoke(bundle, deliveries(WARM_UP + WARM_EVENTS), { warmUp: WARM_UP, status: 204 })).cpuPerEvent;
  const both = (measure) => ({ ours: measure(ours), baseline: measure(baseline) });
  const aChallenge = () => [gatewayEvent(challenge('c'))];

  const challenged = await interleaved(COLD_ROUNDS, {
    ...both((bundle) => cold(bundle, aChallenge, 200)),
    empty: cold(empty, aChallenge, 200),
  });
  const first = await interleaved(COLD_ROUNDS, {
    ...both((bundle) => cold(bundle, () => deliveries(1), 204)),
    empty: cold(empty, aChallenge, 200),
  });
  const cpu = await interleaved(WARM_ROUNDS, both(warm));
  const inARow = await interleaved(
    1,
    both(
      (bundle) => async () =>
        ((await lambda.callsInARow(bundle, deliveries(21))) - (await lambda.callsInARow(bundle, deliveries(1)))) / 20,
    ),
  );
  const { rss } = await lambda.invoke(ours, deliveries(500));
  lambda.stop();

  const ratio = (name, target, { ours, baseline }, digits = 1) => [
    name,
    `${ours.toFixed(digits)} ms`,
    `${baseline.toFixed(digits)} ms`,
    `${(baseline / ours).toFixed(2)}x`,
    `${target}x`,
    baseline / ours >= target ? 'met' : 'MISSED',
  ];
  const rows = [
    ratio('Cold challenge, from process start', 4, challenged),
    ratio("Cold first event, less Node's own start", 2, {
      ours: first.ours - first.empty,
      baseline: first.baseline - first.empty,
    }),
    ratio('CPU per warm event', 2, cpu, 2),
    ['AWS calls in a row per warm event', inARow.ours, inARow.baseline, '', 3, inARow.ours <= 3 ? 'met' : 'MISSED'],
  ];
  table([['Measure', 'Ours', 'Baseline', 'Ratio', 'Target', ''], ...rows]);
  console.log(
    `An empty handler answers at ${challenged.empty.toFixed(1)} ms. Ours holds ${Math.round(rss / 2 ** 20)} MB after 500 events.`,
  );
  console.log(machine(node24()));
}

main();
