// A running dev whose tables are filled directly, and the count of the rows that a question reads from them.
import { marshall, unmarshall } from '@aws-sdk/util-dynamodb';
import { indexedByTime } from '../../core/store/inbox';
import { positionOf, subscriptionStream } from '../../core/store/inbox-row';
import { Dev } from '../../test/support/dev';
import { event } from '../../test/support/platform';
import { inParallel, range } from '../../test/support/processes';
import { timed } from './measure';

const VERSIONS = 10;

/** One subscription's rows, shaped like those that the functions wrote. A higher number is older. */
function rowsOf(number, shapes, start) {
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
      receivedAt: start - 1000 * (VERSIONS * (number + 1) - version),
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

async function fill(dev, shapes, start, from, to) {
  const names = { inbox: dev.tableName('inbox'), subscriptions: dev.tableName('subscriptions') };
  await inParallel(range(from / VERSIONS, (to - from) / VERSIONS), 4, async (number) => {
    const puts = Object.entries(rowsOf(number, shapes, start)).map(([part, items]) => [
      names[part],
      items.map((item) => ({ PutRequest: { Item: marshall(item) } })),
    ]);
    const reply = await dev.engine('DynamoDB_20120810.BatchWriteItem', { RequestItems: Object.fromEntries(puts) });
    if (reply.__type || Object.keys(reply.UnprocessedItems).length > 0) throw new Error(JSON.stringify(reply));
  });
}

/** `fillTo` adds events, a second apart and back from `start`, until there are that many. */
export async function filledStack(start) {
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

  let filled = 0;
  const fillTo = async (size) => {
    await fill(dev, shapes, start, filled, size);
    filled = size;
  };
  return { dev, fillTo };
}

/** Of the calls that go through the dev's proxy. */
export async function rowsAndTime(dev, work) {
  let read = 0;
  dev.aws.onReply = ({ action }, body) => {
    if (!action.startsWith('dynamodb:')) return;
    const { ScannedCount, Item, Responses = {} } = JSON.parse(body);
    read += ScannedCount ?? (Item ? 1 : Object.values(Responses).flat().length);
  };
  const time = await timed(work);
  return { value: read, shown: `${read} rows, ${time.toFixed(0)} ms` };
}
