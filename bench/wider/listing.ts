// The rows that each indexed question reads at two sizes, and the time and memory of a whole list.
import { marshall, unmarshall } from '@aws-sdk/util-dynamodb';
import { indexedByTime } from '../../core/store/inbox';
import { positionOf, subscriptionStream } from '../../core/store/inbox-row';
import { Dev } from '../../test/support/dev';
import { event } from '../../test/support/platform';
import { inParallel, range, saved } from '../../test/support/processes';
import { rows, timed } from './measure';

const SIZES = [10_000, 100_000];
const VERSIONS = 10;
const START = Date.UTC(2026, 0, 1);
const iso = (time) => new Date(time).toISOString();

const QUESTIONS = [
  'events list --limit 50',
  `events list --since ${iso(START - 199_000)} --until ${iso(START - 100_000)}`,
  'events list --state pending,held,failed',
  'events list --subscription sub7',
  'events list --organization org7',
  'events list --delivery-id delivery_7_3',
  'subscriptions list --organization org7',
  'subscriptions list --waiting',
  'customers show org7',
];

/** One subscription's rows, shaped like those that the functions wrote. A higher number is older. */
function rowsOf(number, shapes) {
  const [id, organizationId] = [`sub${number}`, `org${number}`];
  const stream = subscriptionStream(id);
  const body = (version) =>
    event({
      id,
      version,
      event_id: `evt_${number}_${version}`,
      tenant_id: organizationId,
      data: { organization_id: organizationId },
    });
  const inbox = range(1, VERSIONS).map((version) =>
    indexedByTime({
      ...shapes.row,
      ...{ stream, version, organizationId, resourceId: id, eventId: `evt_${number}_${version}` },
      deliveryId: `delivery_${number}_${version}`,
      receivedAt: START - 1000 * (VERSIONS * (number + 1) - version),
      event: JSON.stringify(body(version)),
    }),
  );
  const entries = inbox.map((row) => ({
    ...shapes.entry,
    ...{ eventId: row.eventId, version: row.version, receivedAt: row.receivedAt },
    stream: `entries#${id}`,
    position: `subscription#${positionOf(row)}`,
  }));
  const summary = JSON.stringify(body(VERSIONS).data);
  return { inbox, subscriptions: [...entries, { ...shapes.head, stream, organizationId, version: VERSIONS, summary }] };
}

async function fill(dev, shapes, from, to) {
  const names = { inbox: dev.tableName('inbox'), subscriptions: dev.tableName('subscriptions') };
  await inParallel(range(from / VERSIONS, (to - from) / VERSIONS), 4, async (number) => {
    const puts = Object.entries(rowsOf(number, shapes)).map(([part, items]) => [
      names[part],
      items.map((item) => ({ PutRequest: { Item: marshall(item) } })),
    ]);
    const reply = await dev.engine('DynamoDB_20120810.BatchWriteItem', { RequestItems: Object.fromEntries(puts) });
    if (reply.__type || Object.keys(reply.UnprocessedItems).length > 0) throw new Error(JSON.stringify(reply));
  });
}

async function ask(dev, question) {
  let read = 0;
  dev.aws.onReply = ({ action }, body) => {
    if (!action.startsWith('dynamodb:')) return;
    const { ScannedCount, Item, Responses = {} } = JSON.parse(body);
    read += ScannedCount ?? (Item ? 1 : Object.values(Responses).flat().length);
  };
  const time = await timed(() => dev.cliAs('bench', question.split(' ')));
  return { value: read, shown: `${read} rows, ${time.toFixed(0)} ms` };
}

async function listAll(dev, command) {
  const peak = saved('peak.cjs', "process.on('exit', () => console.error(process.resourceUsage().maxRSS));");
  const env = { NODE_OPTIONS: `--max-old-space-size=128 --require ${peak}` };
  const time = await timed(() => dev.cli(command.split(' '), { env }));
  const megabytes = Math.round(Number(dev.printed.pop().stderr) / 1024);
  return { value: time, shown: `${(time / 1000).toFixed(1)} s, ${megabytes} MB` };
}

export async function listing() {
  const dev = await Dev.start({}, { direct: true });
  const [first, held] = [event({ id: 'real' }), event({ id: 'real', version: 4 })];
  await dev.deliver(first, held);
  await Promise.all([dev.reached('processed', first), dev.reached('held', held), dev.backfilled()]);
  const stored = [...(await dev.rows('inbox')), ...(await dev.rows('subscriptions'))].map((item) => unmarshall(item));
  const shapes = {
    row: stored.find(({ state }) => state === 'processed'),
    entry: stored.find(({ stream }) => stream === 'entries#real'),
    head: stored.find(({ position }) => position === '#'),
  };

  const results = new Map([...QUESTIONS, 'events list', 'subscriptions list'].map((name) => [name, []]));
  for (const [at, size] of SIZES.entries()) {
    await fill(dev, shapes, SIZES[at - 1] ?? 0, size);
    for (const [name, taken] of results) {
      taken.push(await (QUESTIONS.includes(name) ? ask : listAll)(dev, name));
      console.error(`${name}  ${size}  ${taken.at(-1).shown}`);
    }
  }
  for (const [name, [small, large]] of results) {
    rows.push([
      `gvhook ${name}`,
      SIZES.join(', '),
      small.shown,
      large.shown,
      `${(large.value / small.value).toFixed(1)}x`,
    ]);
  }
  await dev.close();
}
