// Usage: npm run simulate -- SEEDS [FIRST_SEED] [--keep-going] [--trace] [--only PATTERN]
// It stops at the first broken promise. --trace prints every write and handler call, and is meant for one seed.
// --only passes over the broken promises that do not match.
import { parseArgs } from 'node:util';
import { START } from './scheduler';
import { World } from './world';

const UNTRACED = ['event', 'summary', 'history', 'revision', 'format', 'digest', 'eventType', 'resourceId'].concat([
  'organizationId',
  'deliveryId',
  'correlationId',
  'receivedAt',
  'timeShard',
  'dueShard',
  'error',
  'stream',
]);

function traceLine(now: number, actor, what: string, detail) {
  const brief = (key, value) => (UNTRACED.includes(key) ? undefined : value >= START ? value - START : value);
  const marker = /"marker":"(\w+)"/.exec(detail.event ?? detail.summary ?? '')?.[1];
  const text = JSON.stringify({ marker, ...detail }, brief).replaceAll('"', '');
  return `${now - START} [${actor.name}] ${what} ${text}`;
}

async function main() {
  const options = { 'keep-going': { type: 'boolean' }, trace: { type: 'boolean' }, only: { type: 'string' } } as const;
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const [seeds = 500, first = 1] = positionals.map(Number);
  const counts = {};
  const count = (what) => {
    counts[what] = (counts[what] ?? 0) + 1;
  };
  for (let seed = first; seed < first + seeds; seed++) {
    const trace = (...step) => console.error(traceLine(world.scheduler.now, ...step));
    const world = new World(seed, count, values.trace ? trace : undefined);
    try {
      await world.run();
    } catch (error) {
      if (values.only && !error.message.match(values.only)) continue;
      if (values.trace) console.error(world.scheduler.now - START, error);
      console.log(JSON.stringify({ seed, broken: error.message }));
      process.exitCode = 1;
      if (!values['keep-going']) return;
    }
  }
  const { user, system } = process.cpuUsage();
  console.log(
    JSON.stringify({ first, seeds, counts, cpuMillisecondsPerSeed: Math.round((user + system) / seeds) / 1000 }),
  );
}

main();
