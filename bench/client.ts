// npm run bench:client: the built client's load time, and its latency, reads and cost against the local engine.
import { join } from 'node:path';
import { inParallel, ROOT, range, run } from '../test/support/processes';
import { dynamoDb } from './cost';
import { interleaved, machine, median, percentile, table } from './harness';
import { readUnitsOf } from './usage';
import { filledStack, SIZES } from './wider/filled-stack';
import { timed } from './wider/measure';

const { createClient } = require('../dist/client.js');

/** A round is over when no call has come for this long. */
const QUIET = 40;

async function loadTimes() {
  const inFreshNode = (type, load) => async () => {
    const code = `const start = performance.now(); ${load}.createClient({ config: 'gv1:us-east-1:aaa:bbb:ccc' });
      console.log(String(performance.now() - start));`;
    const { stdout, stderr } = await run(process.execPath, [`--input-type=${type}`], { input: code, cwd: ROOT });
    if (!stdout) throw new Error(stderr);
    return Number(stdout);
  };
  return interleaved(11, {
    require: inFreshNode('commonjs', `require(${JSON.stringify(join(ROOT, 'dist/client.js'))})`),
    import: inFreshNode('module', `(await import(${JSON.stringify(join(ROOT, 'dist/client.mjs'))}))`),
  });
}

function clientAt(dev, endpoint) {
  process.env.AWS_ENDPOINT_URL = endpoint;
  const tables = ['inbox', 'subscriptions', 'quarantine'].map((part) => dev.tableName(part));
  return createClient({ config: ['gv1', 'us-east-1', ...tables].join(':') });
}

/** The proxy holds calls until no more come, and lets them through as one round. A new client reads the policy too. */
async function readsOf(dev, organizationId) {
  const reads = { rounds: 0, calls: 0, readUnits: 0 };
  let held = [];
  let unanswered = 0;
  let timer;
  const release = () => {
    if (unanswered > held.length || held.length === 0) return;
    reads.rounds++;
    for (const resolve of held) resolve();
    held = [];
  };
  const waitForQuiet = () => {
    clearTimeout(timer);
    timer = setTimeout(release, QUIET);
  };
  dev.aws.onCall = () => reads.calls++;
  dev.aws.onReply = ({ input }, body) => {
    reads.readUnits += readUnitsOf(input, JSON.parse(body));
    unanswered--;
    waitForQuiet();
  };
  const hold = () => {
    unanswered++;
    waitForQuiet();
    return new Promise((resolve) => held.push(resolve));
  };
  await dev.aws.during(hold, () => clientAt(dev, dev.aws.url).customer(organizationId));
  return reads;
}

/** `version` and `subscriptions` are what the answer must show. */
async function measure(dev, name, organizationId, { version, subscriptions = 1, samples = 300 }) {
  const client = clientAt(dev, dev.aws.target);
  const answer = await client.customer(organizationId);
  const right = answer.subscriptions.filter(({ subscription }) => subscription.resource_version === version);
  if (right.length !== subscriptions || answer.doubts.length > 0) throw new Error(`${name}: the answer is wrong`);
  const times = [];
  for (const _ of range(0, samples)) times.push(await timed(() => client.customer(organizationId)));
  const { rounds, calls, readUnits } = await readsOf(dev, organizationId);
  const latency = [median(times), samples < 100 ? Math.max(...times) : percentile(times, 0.99)].map(
    (time) => `${time.toFixed(1)} ms`,
  );
  const row = [name, samples, ...latency, rounds, calls, readUnits, dynamoDb({ readUnits }).toFixed(2)];
  console.error(row.join('  '));
  return row;
}

async function main() {
  const load = await loadTimes();
  const { dev, fillTo, addSubscription, addMembers } = await filledStack(Date.now());
  const rows = [['Customer', 'Samples', 'Median', 'p99, or worst', 'Rounds', 'Calls', 'Read units', '$ per million']];
  try {
    // So that the first row does not pay for compiling.
    const client = clientAt(dev, dev.aws.target);
    for (const _ of range(0, 300)) await client.customer('org_customer_demo');

    for (const size of SIZES) {
      await fillTo(size);
      rows.push(await measure(dev, `One subscription, ${size} events in the table`, 'org7', { version: 10 }));
    }
    for (const count of [3, 3000]) {
      const name = `Busy${count}`;
      await Promise.all([addSubscription({ name, versions: count }), addMembers(`org${name}`, count)]);
      rows.push(await measure(dev, `${count} events and members`, `org${name}`, { version: count }));
    }
    await addSubscription({ name: 'Behind', versions: 1010, backlog: 1000 });
    rows.push(await measure(dev, 'A backlog of 1000 events', 'orgBehind', { version: 1010, samples: 11 }));
    await inParallel(range(0, 1000), 4, (at) =>
      addSubscription({ name: `Many${at}`, organizationId: 'orgMany', versions: 3 }),
    );
    rows.push(await measure(dev, '1000 subscriptions', 'orgMany', { version: 3, subscriptions: 1000, samples: 3 }));
  } finally {
    await dev.close();
  }
  table(rows);
  console.log(
    `Loading it and making a client: ${load.require.toFixed(0)} ms by require, ${load.import.toFixed(0)} ms by import.`,
  );
  console.log(machine());
  process.exit();
}

main();
