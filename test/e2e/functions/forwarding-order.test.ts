import { Dice } from '../../simulation/dice';
import { reply, TestBackend, verifies } from '../../support/backend';
import { Dev } from '../../support/dev';
import { DEMO, event } from '../../support/platform';
import { inParallel, range, until } from '../../support/processes';

const VERSIONS = range(2, 8);
const FAULTS = { fails: reply(500, 'down'), hangs: () => {}, redirects: reply(307, '', { location: '/elsewhere' }) };

test('30 subscriptions, shuffled and doubled, reach a faulty backend in order and signed, across a rotation', async () => {
  const dice = new Dice(14);
  const ids = range(0, 30).map((at) => `sub_${at}`);
  const events = ids.flatMap((id) => VERSIONS.map((version) => event({ id, version, event_id: `${id}_v${version}` })));
  const deliveries = [...events, ...events]
    .map((sample) => ({ sample, place: dice.next() }))
    .sort((a, b) => a.place - b.place)
    .map(({ sample }) => sample);
  // Each fault costs its subscription a real backoff, so none has more than two.
  const faults = ids.flatMap((id) =>
    range(0, dice.below(3)).map(() => ({ of: `${id}_v${dice.pick(VERSIONS)}`, kind: dice.pick(Object.keys(FAULTS)) })),
  );
  expect(new Set(faults.map(({ kind }) => kind)).size).toBe(3);

  const backend = await TestBackend.start();
  const dev = await Dev.start({ forwardTo: { url: `${backend.url}/events`, timeout: 1 } }, { direct: true });
  const readKey = async () => (await dev.json('forwarding', 'secret')).secret;
  const oldKey = await readKey();
  let trusted = oldKey;
  const accepted = [];
  const refused = [];
  backend.answer = (request, response) => {
    if (!verifies(trusted, request)) {
      refused.push(request);
      return reply(401)(request, response);
    }
    const fault = faults.findIndex(({ of }) => of === request.body.context.eventId);
    if (fault >= 0) return FAULTS[faults.splice(fault, 1)[0].kind](request, response);
    accepted.push(request);
    reply(204)(request, response);
  };
  const deliver = (samples) => inParallel(samples, 4, (sample) => dev.deliver(sample));

  await deliver(deliveries.slice(0, 240));
  await until(() => accepted.length > 0);
  await dev.json('forwarding', 'rotate', '--yes');
  const sentBeforeRotation = backend.requests.length;
  const newKey = await readKey();
  const takeNewKey = until(() => refused.length > 0).then(() => {
    trusted = newKey;
  });
  await Promise.all([deliver(deliveries.slice(240)), takeNewKey]);
  const commits = () => dev.logs.filter(({ outcome }) => outcome === 'processed').map(({ eventId }) => eventId);
  await until(() => new Set(commits()).size === events.length);

  expect(commits().sort()).toEqual(events.map(({ event_id }) => event_id).sort());
  expect(faults).toEqual([]);
  for (const id of ids) {
    const of = (requests) => requests.filter(({ body }) => body.subscription.id === id);
    const tried = of(backend.requests).map(({ body }) => body.subscription.resource_version);
    expect(tried).toEqual(tried.toSorted((a, b) => a - b));
    // On a busy machine a 204 may come after the time-out. The retry then has the same webhook-id.
    const taken = new Map(of(accepted).map(({ headers, body }) => [headers['webhook-id'], body.event]));
    expect([...taken.values()]).toEqual(events.filter(({ resource_id }) => resource_id === id));
  }
  expect(new Set(backend.requests.map(({ headers }) => headers['webhook-id'])).size).toBe(events.length);
  expect(backend.requests.filter(({ path, text }) => path !== '/events' || text.includes(DEMO.token))).toEqual([]);
  const notByNewKey = (request) => !verifies(newKey, request);
  expect(backend.requests.filter(notByNewKey).filter((request) => !verifies(oldKey, request))).toEqual([]);
  expect(backend.requests.slice(sentBeforeRotation).filter(notByNewKey)).toEqual([]);
});
