// npm run bench:load [EVENTS]: duplicates, disorder, forgeries and failing store calls, through a real `gvhook dev`.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Dice } from '../test/simulation/dice';
import { Dev } from '../test/support/dev';
import { event } from '../test/support/platform';
import { inParallel, range, until } from '../test/support/processes';
import { Costs } from './cost';
import { machine, median, percentile, table } from './harness';
import { Usage } from './usage';

const EVENTS = Number(process.argv[2] ?? 50_000);
const VERSIONS = 10;
const SENDERS = 4;
/** Senders wait while this many acknowledged events are unprocessed, so that the rate is one that can be kept up. */
const MAX_BACKLOG = 40;
const dice = new Dice(7);

function plan(id) {
  const events = range(2, VERSIONS).map((version) => event({ id, version, data: { organization_id: `org_${id}` } }));
  // One of the ten comes before its predecessor.
  const at = dice.below(VERSIONS - 1);
  events.splice(at, 2, events[at + 1], events[at]);
  return events.flatMap((sample) => [
    { sample },
    ...(dice.chance(0.1) ? [{ sample, duplicate: true }] : []),
    ...(dice.chance(0.1) ? [{ sample: event(), forged: true }] : []),
  ]);
}

function receiverMegabytes(parent) {
  const processes = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,rss='], { encoding: 'utf8' }).trim().split('\n');
  const children = processes.map((line) => line.trim().split(/\s+/).map(Number)).filter(([, ppid]) => ppid === parent);
  const isReceiver = ([pid]) =>
    /AWS_ACCESS_KEY_ID=\w*Receiver/.test(execFileSync('ps', ['eww', '-p', String(pid)], { encoding: 'utf8' }));
  return Math.round(Math.max(...children.filter(isReceiver).map(([, , rss]) => rss)) / 1024);
}

async function idleSweep(dev) {
  const sweeps = () => dev.logs.filter(({ message }) => message === 'sweep');
  const afterSweeps = (more) => {
    const count = sweeps().length + more;
    return until(() => sweeps().length >= count);
  };
  await dev.backfilled();
  await afterSweeps(1);
  const usage = new Usage(true);
  dev.aws.onCall = (call) => usage.count(call);
  await afterSweeps(5);
  // On AWS each sweep also records its time, which here only one in twenty does.
  return { ...usage.per(5), writeUnits: 1, metrics: sweeps().at(-1)._aws.CloudWatchMetrics[0].Metrics.length };
}

async function main() {
  const dev = await Dev.start({ handlers: join(__dirname, 'handlers.ts'), heap: 128, organizationIds: 'any' });
  const costs = new Costs(dev.template(), await idleSweep(dev));
  const sentAt = new Map();
  const changes = new Map();
  const [toAcknowledge, toHandler, memory, wrong] = [[], [], [], []];
  let handled = 0;
  dev.onLog = ({ text = '' }) => {
    const [word, id, version, at] = text.split(' ');
    if (word !== 'changed') return text && wrong.push(text);
    changes.set(id, [...(changes.get(id) ?? []), Number(version)]);
    toHandler.push(at - sentAt.get(`${id} ${version}`));
    handled++;
  };
  let usage = new Usage();
  let failedCalls = 0;
  const commits = new Map();
  const lastCommitAt = new Map();
  dev.aws.onCall = (call, fault) => {
    if (fault) failedCalls++;
    if (fault === 'down') return;
    usage.count(call);
    // A head keeps its last commit through other writes, so a commit is a write that changes it.
    const { Item, ExpressionAttributeValues: condition } = call.input;
    const eventId = Item?.lastCommit?.M.eventId.S;
    if (!eventId) return;
    lastCommitAt.set(Item.revision.S, eventId);
    if (lastCommitAt.get(condition[':previous']?.S) === eventId) return;
    commits.set(eventId, (commits.get(eventId) ?? new Set()).add(Item.revision.S));
  };

  let requests = 0;
  async function send({ sample, duplicate, forged }) {
    const start = performance.now();
    if (!duplicate && !forged) sentAt.set(`${sample.resource_id} ${sample.resource_version}`, Date.now());
    let status = 503;
    for (let attempt = 0; attempt < 8 && status >= 500; attempt++) {
      if (attempt > 0) await sleep(100 * 2 ** attempt);
      status = await dev.send(sample, forged && { secret: 'forged' });
      requests++;
    }
    if (status !== (forged ? 401 : 204)) wrong.push(`${sample.event_id} was answered ${status}`);
    if (!forged) toAcknowledge.push(performance.now() - start);
  }

  // First, what an event costs when nothing goes wrong.
  for (const version of range(2, 100)) {
    await send({ sample: event({ id: 'sub_in_order', version }) });
    await until(() => handled === version - 1);
  }
  await sleep(500);
  const inOrder = usage.per(100);
  [usage, handled, requests] = [new Usage(), 0, 0];
  for (const collection of [sentAt, changes, commits]) collection.clear();
  for (const list of [toAcknowledge, toHandler]) list.length = 0;

  dev.aws.fault = () => dice.chance(0.01) && dice.pick(['down', 'lost reply']);
  const ids = range(0, EVENTS / VERSIONS).map((at) => `sub_load_${at}`);
  const start = performance.now();
  await inParallel(ids, SENDERS, async (id, at) => {
    if (at > 0 && at % (ids.length / 5) === 0) memory.push(receiverMegabytes(dev.pid));
    await until(() => sentAt.size - handled < MAX_BACKLOG, 300_000);
    for (const delivery of plan(id)) await send(delivery);
  });
  await until(() => handled >= EVENTS, 300_000);
  const seconds = (performance.now() - start) / 1000;
  memory.push(receiverMegabytes(dev.pid));
  dev.aws.fault = () => undefined;
  await until(async () => (await dev.json('events', 'list', '--state', 'pending,held,failed,superseded')).length === 0);
  const faults = {
    Lost: EVENTS + 100 - (await dev.json('events', 'list', '--state', 'processed')).length,
    'Never committed': EVENTS - commits.size,
    'Committed twice': [...commits.values()].filter(({ size }) => size > 1).length,
    'Subscriptions out of order, or with a handler run twice': ids.filter(
      (id) => String(changes.get(id)) !== String(range(2, VERSIONS)),
    ).length,
    'Wrong answers and crashes': wrong.length,
  };
  await dev.close();

  const times = (values) => `${median(values).toFixed(0)} ms, ${percentile(values, 0.99).toFixed(0)} ms`;
  table([
    ['Events, requests, failed store calls', `${EVENTS}, ${requests}, ${failedCalls}`],
    ...Object.entries(faults),
    ['Events a second', (EVENTS / seconds).toFixed(0)],
    ['To the acknowledgement (median, p99)', times(toAcknowledge)],
    ['To the handler (median, p99)', times(toHandler)],
    ['Largest receiver process after each fifth (MB)', memory.join(', ')],
  ]);
  const mixed = usage.per(EVENTS);
  const compare = (a, b) => Object.keys(b).map((name) => [name, (a[name] ?? 0).toFixed(2), b[name].toFixed(2)]);
  const counts = ({ calls, writeUnits, readUnits }) => ({
    ...calls,
    'Write units': writeUnits,
    'Read units': readUnits,
  });
  table([['Per event', 'In order', 'This run'], ...compare(counts(inOrder), counts(mixed))]);
  table([
    ['$ per million events', 'In order', 'This run'],
    ...compare(costs.perMillionEvents(inOrder, 1), costs.perMillionEvents(mixed, requests / EVENTS)),
  ]);
  const bill = (title, parts) =>
    table([[title], ...Object.entries(parts).map(([name, dollars]) => [name, dollars.toFixed(2)])]);
  bill('$ per idle month', costs.perIdleMonth());
  bill('$ per month of 10,000 sparse events', costs.perSparseMonth(inOrder, 10_000));
  console.log(machine(), ...wrong.slice(0, 10));
  process.exit(Object.values(faults).some(Boolean) ? 1 : 0);
}

main();
