// npm run bench [-- PATTERN]: our deployed bundles and client beside the baselines. A pattern picks measures by name.
import { join } from 'node:path';
import { build } from 'esbuild';
import { gatewayEvent, node24 } from '../test/support/lambda';
import { challenge, event } from '../test/support/platform';
import { range, saved, scratch } from '../test/support/processes';
import { interleaved, machine, table } from './harness';
import { journeys, QUEUE_HOP } from './journey';
import { deliveries, deployed, lambdaBench, onLambda, rings } from './lambda';

const COLD_ROUNDS = Number(process.env.COLD_ROUNDS ?? 21);
const WARM_ROUNDS = Number(process.env.WARM_ROUNDS ?? 3);
const WARM_UP = 500;
const WARM_EVENTS = 1500;
const CALL_TAKES = 5;
/** Long enough that calls which are made side by side overlap. */
const SLOW_CALL = 60;
/** Longer than a processor keeps anything that it has read. */
const SPARSE_PAUSE = 1500;

async function baseline(name) {
  const outfile = join(scratch(), 'index.cjs');
  await build({
    entryPoints: [join(__dirname, `${name}-baseline.ts`)],
    outfile,
    bundle: true,
    minify: true,
    platform: 'node',
    target: 'node24',
    mainFields: ['module', 'main'],
    // As in our bundles: this spares it Node's ES module loader.
    supported: { 'dynamic-import': false },
  });
  return outfile;
}

const messagesWithEvents = (count) =>
  range(0, count).map((at) => ({
    Records: [
      {
        messageId: String(at),
        body: JSON.stringify(event({ version: 3 })),
        attributes: { MessageGroupId: String(at) },
      },
    ],
  }));

async function main() {
  const { receiver, processor } = await deployed({ handlers: join(__dirname, 'handlers.ts') });
  const { invoke, stop } = await lambdaBench();
  const receivers = {
    ours: { ...receiver, events: deliveries, status: 204 },
    baseline: { ...receiver, bundle: await baseline('receiver'), events: deliveries, status: 204 },
  };
  const processors = {
    ours: { ...processor, events: rings },
    baseline: { ...processor, bundle: await baseline('processor'), events: messagesWithEvents },
  };
  const asks = { events: (count) => range(0, count), status: 200 };
  const apps = {
    ours: { ...asks, bundle: join(__dirname, 'app.js') },
    baseline: { ...asks, bundle: await baseline('app') },
  };
  const both = (sides, measure) => ({ ours: () => measure(sides.ours), baseline: () => measure(sides.baseline) });
  const challenged = { events: () => [gatewayEvent(challenge('c'))], status: 200 };
  const empty = { ...challenged, bundle: saved('index.cjs', 'exports.handler = async () => ({ statusCode: 200 });') };

  const cold = async ({ bundle, events, status, memorySize = Infinity }, moment = 'firstAnswer') =>
    onLambda(await invoke(bundle, events(1), { status, callTakes: CALL_TAKES }), moment, memorySize);
  const coldLessNode = async (sides, moment?) => {
    const times = await interleaved(COLD_ROUNDS, {
      ...both(sides, (side) => cold(side, moment)),
      empty: () => cold(empty),
    });
    return { ours: times.ours - times.empty, baseline: times.baseline - times.empty };
  };
  const warm = async ({ bundle, events, status }) =>
    (await invoke(bundle, events(WARM_UP + WARM_EVENTS), { warmUp: WARM_UP, status })).cpuPerEvent;
  const secondEvent = async ({ bundle, events, status }, pause = 0) =>
    (await invoke(bundle, events(2), { status, pause, callTakes: SLOW_CALL })).invocations[1];
  const roundsIn = (calls) => new Set(calls.map(({ round }) => round)).size;
  const perWarmEvent = async (side) => roundsIn((await secondEvent(side)).calls);
  const beforeHandler = async (side) => {
    const { calls, handler } = await secondEvent(side);
    return roundsIn(calls.filter(({ at }) => at < handler.at));
  };
  const callsAfter = (pause) => async (side) => (await secondEvent(side, pause)).calls.length;

  const faster = (target, digits, measure) => async () => {
    const { ours, baseline } = await measure();
    const times = [ours, baseline].map((time) => `${time.toFixed(digits)} ms`);
    const verdict = target ? [`${target}x`, baseline / ours >= target ? 'met' : 'MISSED'] : ['', ''];
    return [...times, `${(baseline / ours).toFixed(2)}x`, ...verdict];
  };
  const atMost = (target, measures) => async () => {
    const { ours, baseline } = await interleaved(1, measures);
    return [ours, baseline, '', target, ours <= target ? 'met' : 'MISSED'];
  };
  const journey = journeys(
    invoke,
    { receivers, processors, apps },
    { coldRounds: COLD_ROUNDS, warmRounds: WARM_ROUNDS, warmUp: WARM_UP, callTakes: CALL_TAKES },
  );
  const fromDelivery = (start, target) => ({
    [`Delivery, ${start}: to the app's read, no queue hop`]: faster(target, 1, () => journey.toRead(start, 0)),
    [`Delivery, ${start}: to the app's read, ${QUEUE_HOP} ms hop`]: faster(undefined, 1, () =>
      journey.toRead(start, QUEUE_HOP),
    ),
    [`Delivery, ${start}: to your handler, no queue hop`]: faster(undefined, 1, () => journey.toHandler(start)),
  });
  const measures = {
    ...fromDelivery('cold', 3),
    ...fromDelivery('warm', 1.2),
    'Receiver: cold challenge, from process start': faster(4, 1, () =>
      interleaved(
        COLD_ROUNDS,
        both(receivers, (side) => cold({ ...side, ...challenged })),
      ),
    ),
    [`Receiver: cold event at ${receiver.memorySize} MB, less Node's start`]: faster(2, 1, () =>
      coldLessNode(receivers),
    ),
    'Receiver: CPU per warm event': faster(1.5, 2, () =>
      interleaved(
        WARM_ROUNDS,
        both(receivers, (side) => warm({ ...side, events: (count) => deliveries(count, { version: 3 }) })),
      ),
    ),
    "Receiver: the same, for a subscription's first": faster(1.5, 2, () =>
      interleaved(WARM_ROUNDS, both(receivers, warm)),
    ),
    'Receiver: AWS calls in a row per warm event': atMost(3, both(receivers, perWarmEvent)),
    [`Processor: cold to the handler at ${processor.memorySize} MB, less Node's start`]: faster(undefined, 1, () =>
      coldLessNode(processors, 'firstHandler'),
    ),
    'Processor: CPU per warm event': faster(undefined, 2, () => interleaved(WARM_ROUNDS, both(processors, warm))),
    'Processor: AWS calls in a row from a message to the handler': atMost(3, both(processors, beforeHandler)),
    'Processor: AWS calls for an in-order event': atMost(6, both(processors, callsAfter(0))),
    'Processor: AWS calls for a sparse in-order event': atMost(6, both(processors, callsAfter(SPARSE_PAUSE))),
  };

  const rows = [];
  for (const [name, measure] of Object.entries(measures)) {
    if (!new RegExp(process.argv[2] ?? '', 'i').test(name)) continue;
    rows.push([name, ...(await measure())]);
    console.error(rows.at(-1).join('  '));
  }
  table([['Measure', 'Ours', 'Baseline', 'Ratio', 'Target', ''], ...rows]);
  const { empty: start } = await interleaved(11, { empty: () => cold(empty) });
  const { rss } = await invoke(receiver.bundle, deliveries(500), { status: 204 });
  stop();
  console.log(
    `An empty handler answers at ${start.toFixed(1)} ms. Our receiver holds ${Math.round(rss / 2 ** 20)} MB after 500 events.`,
  );
  for (const line of journey.legs()) console.log(line);
  console.log(machine(node24()));
}

main();
