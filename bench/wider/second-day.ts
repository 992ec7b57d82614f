// The commands that act on many subscriptions, and forwarding.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { Dev } from '../../test/support/dev';
import { event, unique } from '../../test/support/platform';
import { gvhook, inParallel, range, saved, scratch, until } from '../../test/support/processes';
import { measure, rows, sizesFrom, timed, withPeakMemory } from './measure';

const SIZES = sizesFrom(50);

/** It takes every event until it is told to fail, and answers each question with the state that it has. */
async function startBackend() {
  const backend = { states: new Map(), asked: new Set(), fails: false };
  const server = createServer(async (request, response) => {
    const { subscription, gap } = await json(request);
    if (backend.fails) return response.writeHead(500).end();
    if (gap?.reason === 'periodic') backend.asked.add(gap.subscriptionId);
    if (subscription) backend.states.set(subscription.id, subscription);
    response.end(gap && JSON.stringify(backend.states.get(gap.subscriptionId)));
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;
  return Object.assign(backend, { forwardTo: { url: `${origin}/events`, reconcileUrl: `${origin}/reconcile` } });
}

async function runThrough(size, record) {
  const backend = await startBackend();
  const start = () => Dev.start({ forwardTo: backend.forwardTo, retryFor: 1 }, { direct: true });
  const [source, target] = [await start(), await start()];
  const take = async (dev, name, ...args) =>
    record(`gvhook ${name}`, await withPeakMemory(dev, [...name.split(' '), ...args]));
  const deliver = (dev) => inParallel(range(0, size), 4, () => dev.deliver(event()));
  const file = join(scratch(), `${unique('export')}.jsonl`);

  await take(source, 'pause', '--yes');
  await deliver(source);
  const resumeAndForward = async () => {
    await source.json('resume', '--yes');
    await until(() => backend.states.size >= size);
  };
  record('gvhook resume, until a backend has every event', { time: await timed(resumeAndForward) });
  await take(source, 'export', '--out', file);
  await take(target, 'restore', file, '--yes');
  await take(target, 'subscriptions resync', '--all', '--yes');
  await take(target, 'subscriptions reconcile', '--all', '--yes');
  await take(target, 'client-config');
  await take(target, 'customers show', 'org_customer_demo');
  const sheet = saved('customers.csv', (await target.cli(['subscriptions', 'list', '--format', 'csv'])).stdout);
  const checker = await Dev.start({ forwardTo: backend.forwardTo, reconcileEvery: 3600 }, { direct: true });
  await take(checker, 'subscriptions import', sheet, '--yes');
  await checker.stop();
  await checker.boot({ forwardTo: backend.forwardTo, reconcileEvery: 10 }, { direct: true });
  record('A periodic check of each, spread over 10 s', {
    time: await timed(() => until(() => backend.asked.size >= size)),
  });
  await checker.close();
  const local = await Dev.start({}, { direct: true });
  const env = { AWS_ENDPOINT_URL: source.aws.url };
  const pull = ['events', 'pull', '--state', 'processed', '--from', 'test', '--local', local.data];
  record('gvhook events pull', { time: await timed(() => gvhook(pull, { env })) });
  backend.fails = true;
  await deliver(source);
  await until(() => source.logs.filter(({ HandlerErrors }) => HandlerErrors).length >= size);
  await take(source, 'events skip', '--state', 'pending,failed', '--yes');
  await Promise.all([source, target, local].map((dev) => dev.close()));
}

export async function secondDay() {
  const taken = {};
  for (const size of SIZES) {
    await runThrough(size, (name, result) => {
      console.error(`${name}  ${size}  ${result.time.toFixed(0)} ms`);
      taken[name] = { ...taken[name], [size]: result };
    });
  }
  for (const [name, bySize] of Object.entries(taken)) {
    await measure(`${name} (subscriptions of one event)`, SIZES, 1, async (size) => bySize[size].time);
    const memory = SIZES.map((size) => bySize[size].megabytes);
    if (memory[0]) rows.push(['Its peak memory', SIZES.join(', '), ...memory.map((each) => `${each} MB`), '']);
  }
}
