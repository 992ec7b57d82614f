// During a deploy, the last release's functions run beside this checkout's, on the same tables and FIFO queue.
import { isUnfinished } from '../fixtures/releases';
import { change } from '../fixtures/releases/events';
import { Dev } from '../support/dev';
import { gatewayEvent } from '../support/lambda';
import { signed } from '../support/platform';
import { fixture, inParallel, range, until } from '../support/processes';
import { functionsOf } from './old-function';
import { build, RELEASES, timesProcessed } from './releases';

/** An event that one release holds may wait for `gapWindow` when the other fills the gap, so that is short. */
const PROPS = { handlers: fixture('releases/overlap-handlers.ts'), organizationIds: 'any', gapWindow: 5 };

const VERSIONS = range(2, 5);

/** The orders in which versions arrive. One that comes again is a duplicate, and one with a letter is a twin. */
const ARRIVALS = [
  '2 3 4 5 6',
  '6 5 4 3 2',
  '2 4 6 3 5 4',
  '3 2 2 5 4 6 3',
  '2 3 3b 4 4b 4c 5 6 6b',
  '4b 2 4 5 3 3b 6 2b 4b',
];

/** Each order meets each handler that throws once. It does so at the odd versions. */
const SUBSCRIPTIONS = ['nothing', 'onChange', 'onEvent'].flatMap((throwsIn) =>
  ARRIVALS.map((order, at) => {
    const id = `${throwsIn}${at}`;
    const events = order.split(' ').map((name) => {
      const version = Number.parseInt(name, 10);
      return { ...change(id, version, version % 2 ? { throws_in: throwsIn } : {}), event_id: `${id}_${name}` };
    });
    return { id, events };
  }),
);

/** The messages that a call sends to the FIFO queue, as Lambda hands them to a function. */
function recordsSentBy({ action, input }) {
  if (!action.startsWith('sqs:SendMessage') || !input.QueueUrl.endsWith('.fifo')) return [];
  return (input.Entries ?? [input]).map(({ MessageBody, MessageAttributes = {} }) => ({
    body: MessageBody,
    messageAttributes: Object.fromEntries(
      Object.entries(MessageAttributes).map(([name, { StringValue }]) => [name, { stringValue: StringValue }]),
    ),
  }));
}

let dev;
let listed;
/** What the old processor answered to each message. */
const oldAnswers = [];

/** Of every three calls to the queue, the old processor has one's messages first, one's at the same time, and one's never. */
function shareRingsWith(processors) {
  let calls = 0;
  dev.aws.fault = (call) => {
    const records = recordsSentBy(call);
    if (records.length === 0) return;
    const turn = calls++ % 3;
    if (turn === 2) return;
    const handled = Promise.all(
      records.map(async (record) => oldAnswers.push(await processors[turn].invoke({ Records: [record] }))),
    );
    return turn === 0 ? handled : undefined;
  };
}

/** Each subscription's deliveries go to the two receivers in turn. As GoodVision does, it tries again after a 5xx. */
function deliverAll(oldReceiver) {
  const receivers = [
    (event) => dev.send(event),
    async (event) => (await oldReceiver.invoke(gatewayEvent(signed(event)))).result.statusCode,
  ];
  return inParallel(SUBSCRIPTIONS, 3, async ({ events }, first) => {
    for (const [at, event] of events.entries()) {
      const send = receivers[(first + at) % 2];
      expect(await until(() => send(event).then((status) => status < 500 && status))).toBe(204);
    }
  });
}

beforeAll(async () => {
  const root = await build(RELEASES.at(-1));
  dev = await Dev.start(PROPS);
  const start = await functionsOf(root, PROPS, dev);
  const [receiver, ...processors] = await Promise.all(['receiver', 'processor', 'processor'].map(start));
  shareRingsWith(processors);
  await deliverAll(receiver);

  // The deploy ends, and this checkout's functions finish what is left.
  dev.aws.fault = () => undefined;
  await Promise.all(processors.map(({ idle }) => idle()));
  await until(async () => {
    listed = await dev.json('events', 'list');
    return !listed.some(isUnfinished);
  });
}, 900_000);

const returned = (handler, id) =>
  dev.handled(id).filter((call) => call.handler === handler && call.step === 'returned');

test('both processors ran events, and the old one understood every message', () => {
  expect(new Set(returned('onEvent').map(({ by }) => by)).size).toBe(2);
  expect(dev.handled().some(({ step }) => step === 'threw')).toBe(true);
  expect(oldAnswers.filter(({ error }) => error)).toEqual([]);
});

test('no event is lost: only a twin that came too late has not run', async () => {
  for (const { id, events } of SUBSCRIPTIONS) {
    const rows = await dev.json('events', 'list', '--subscription', id);
    expect(rows.map(({ eventId }) => eventId).sort()).toEqual([...new Set(events.map((each) => each.event_id))].sort());
    const processed = rows.filter(({ state }) => state === 'processed');
    expect([id, new Set(processed.map(({ version }) => version))]).toEqual([id, new Set(VERSIONS)]);
  }
  const versions = (await dev.json('subscriptions', 'list')).map(({ version }) => version);
  expect(versions).toEqual(SUBSCRIPTIONS.map(() => VERSIONS.at(-1)));
});

test('each event is committed once', async () => {
  const times = Object.fromEntries(listed.map(({ eventId, state }) => [eventId, state === 'processed' ? 1 : 0]));
  expect(await timesProcessed(dev)).toEqual(times);
  const ran = returned('onEvent').map(({ eventId }) => eventId);
  expect(ran.sort()).toEqual(
    Object.keys(times)
      .filter((id) => times[id])
      .sort(),
  );
});

test("no subscription's handlers overlap", () => {
  for (const { id } of SUBSCRIPTIONS) {
    const steps = dev.handled(id).map(({ step }) => step);
    expect(`${id}: ${steps.join(' ')}`).toMatch(/^\w+:( started (returned|threw))+$/);
  }
});

test('onChange is given every version, and never goes back', () => {
  for (const { id } of SUBSCRIPTIONS) {
    const given = dev.handled(id).flatMap(({ handler, version }) => (handler === 'onChange' ? version : []));
    expect([id, given.filter((version, at) => version !== given[at - 1])]).toEqual([id, VERSIONS]);
  }
});
