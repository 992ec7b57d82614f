// A running dev whose tables are filled directly, and the count of the rows that a question reads from them.
import { marshall, unmarshall } from '@aws-sdk/util-dynamodb';
import { inBatches } from '../../core/queries/merge';
import { Entries } from '../../core/store/entries';
import { indexedByTime } from '../../core/store/inbox';
import { subscriptionStream } from '../../core/store/inbox-row';
import { stamp } from '../../core/store/table';
import { received } from '../../core/stream/transitions';
import { Dev } from '../../test/support/dev';
import { event, MEMBERSHIP } from '../../test/support/platform';
import { inParallel, range } from '../../test/support/processes';
import { timed } from './measure';

export const SIZES = (process.env.SIZES ?? '10000,100000').split(',').map(Number);
const VERSIONS = 10;
const MAX_WRITES = 25;

/** The entries and links that the receiver writes for these rows. */
function entriesOf(inbox) {
  const rows = [];
  const entries = new Entries({ replace: (_, row) => rows.push(stamp(row)) });
  for (const row of inbox) void entries.add(row);
  return rows;
}

/** One subscription's rows, shaped like those that the functions wrote. Its last `backlog` events have not run. */
function subscriptionRows(shapes, { name, organizationId = `org${name}`, versions = VERSIONS, backlog = 0, endsAt }) {
  const id = `sub${name}`;
  const stream = subscriptionStream(id);
  const stored = versions - backlog;
  const body = (version) =>
    event({
      id,
      version,
      event_id: `evt_${name}_${version}`,
      tenant_id: organizationId,
      data: { organization_id: organizationId },
    });
  const inbox = range(1, versions).map((version) =>
    indexedByTime({
      ...shapes.row,
      ...{ stream, version, organizationId, resourceId: id, eventId: `evt_${name}_${version}` },
      eventType: body(version).event_type,
      deliveryId: `delivery_${name}_${version}`,
      receivedAt: endsAt - 1000 * (versions - version),
      event: JSON.stringify(body(version)),
      // It is not due, so the sweeper leaves it.
      ...(version > stored && { state: 'pending' }),
    }),
  );
  const head = { ...shapes.head, stream, organizationId, version: stored, summary: JSON.stringify(body(stored).data) };
  // Versions 1 and 2 both write the link.
  const entries = new Map(entriesOf(inbox).map((row) => [row.position, row]));
  return { inbox, subscriptions: [...entries.values(), head] };
}

/** One event for each member. */
function memberRows(organizationId, count) {
  const inbox = range(0, count).map((at) => {
    const value = event({
      id: `${organizationId}_member${at}`,
      event_type: MEMBERSHIP,
      tenant_id: organizationId,
      data: { organization_id: organizationId },
    });
    const { dueAt, ...row } = received({ value, text: JSON.stringify(value) }, 'delivery', 0);
    return stamp(indexedByTime({ ...row, state: 'processed' }));
  });
  return { inbox, subscriptions: entriesOf(inbox) };
}

async function write(dev, names, rows) {
  for (const [part, items] of Object.entries(rows)) {
    for await (const batch of inBatches(items, MAX_WRITES)) {
      const puts = batch.map((item) => ({ PutRequest: { Item: marshall(item, { removeUndefinedValues: true }) } }));
      const reply = await dev.engine('DynamoDB_20120810.BatchWriteItem', { RequestItems: { [names[part]]: puts } });
      if (reply.__type || Object.keys(reply.UnprocessedItems).length > 0) throw new Error(JSON.stringify(reply));
    }
  }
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
    head: stored.find(({ position }) => position === '#'),
  };

  const names = { inbox: dev.tableName('inbox'), subscriptions: dev.tableName('subscriptions') };
  const addSubscription = (fields) => write(dev, names, subscriptionRows(shapes, { endsAt: start, ...fields }));
  const addMembers = (organizationId, count) => write(dev, names, memberRows(organizationId, count));
  let filled = 0;
  const fillTo = async (size) => {
    await inParallel(range(filled / VERSIONS, (size - filled) / VERSIONS), 4, (name) =>
      addSubscription({ name, endsAt: start - 1000 * VERSIONS * name }),
    );
    filled = size;
  };
  return { dev, fillTo, addSubscription, addMembers };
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
