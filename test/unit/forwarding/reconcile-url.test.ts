import { printedKey } from '../../../core/forwarding/signature';
import { reply, verifies } from '../../support/backend';
import { MINUTE, v } from '../../support/memory-stack';
import { forwarding } from './forwarding-stack';

/** Version 3 is missing, and gapWindow has ended. */
async function gapAnsweredWith(answer, { handlers = {}, events = [v(2), v(4)] } = {}) {
  const parts = await forwarding({ settings: { gapWindow: MINUTE }, reconciles: true, handlers });
  const { stack, backend } = parts;
  backend.answer = (request, response) => (request.path === '/reconcile' ? answer : reply(204))(request, response);
  await stack.deliver(...events);
  await stack.pass(MINUTE);
  const to = (path) => backend.requests.filter((request) => request.path === path);
  const versions = () => to('/events').map(({ body }) => body.subscription.resource_version);
  return { ...parts, questions: () => to('/reconcile'), versions };
}

test('a gap is asked about by a signed POST, and the summary lets the held event and then itself through', async () => {
  const { secret, questions, versions } = await gapAnsweredWith(reply(200, v(5).data));
  const ids = { subscriptionId: 'sub', organizationId: 'org_customer_demo' };
  const gap = { reason: 'gap', ...ids, currentVersion: 2, heldVersion: 4, missingVersions: [3] };
  expect(questions().map(({ body }) => body)).toEqual([{ type: 'gvhook.reconcile', gap }]);
  expect(verifies(printedKey(secret.value), questions()[0])).toBe(true);
  expect(versions()).toEqual([2, 4, 5]);
});

test('currentVersion is null for a subscription that has no state yet', async () => {
  const { questions } = await gapAnsweredWith(reply(204), { events: [v(4)] });
  expect(questions()[0].body.gap.currentVersion).toBeNull();
});

test('204 means later: the event stays held without an error, and the next question has a new webhook-id', async () => {
  const { stack, questions } = await gapAnsweredWith(reply(204));
  await stack.pass(MINUTE);
  expect([stack.row('v4').state, stack.row('v4').error]).toEqual(['held', undefined]);
  expect(new Set(questions().map(({ headers }) => headers['webhook-id'])).size).toBe(2);
});

test("a summary's numbers come back with every digit", async () => {
  const summary = JSON.stringify({ ...v(5).data, amount: 'RAW' }).replace('"RAW"', '9007199254740993.10');
  const { backend } = await gapAnsweredWith(reply(200, summary));
  expect(backend.requests.at(-1).text).toContain('"amount":9007199254740993.10');
});

test.each([
  ['an error', reply(500, 'down'), 'answered 500: down'],
  ['a redirect', reply(302, '', { location: '/events' }), 'not followed'],
  ['an empty 200', reply(200), 'answered 200'],
  [
    'a page',
    reply(200, '<html>Home</html>'),
    'forwardTo.reconcileUrl, and have that route answer JSON or 204. If a gate wants headers',
  ],
  ['OK', reply(200, 'OK'), 'must answer with the summary'],
  ['a 404', reply(404), 'forwardTo.reconcileUrl names a route'],
  [
    'a body that breaks off',
    (_request, response) => response.socket.end('HTTP/1.1 200 OK\r\ncontent-length: 99\r\n\r\n{"id"'),
    'broke off',
  ],
  ['null', reply(200, 'null'), 'answered 200'],
  ['half a summary', reply(200, { id: 'sub' }), 'In the answer'],
  ["another subscription's summary", reply(200, v(5, { id: 'other' }).data), 'another subscription'],
  ['too much', reply(200, { ...v(5).data, padding: 'x'.repeat(300_000) }), 'over 256 KiB'],
])('%s for an answer is stored as the error, and the gap stays open', async (_, answer, error) => {
  const { stack, versions } = await gapAnsweredWith(answer);
  expect(stack.row('v4')).toMatchObject({ state: 'held', error: expect.stringContaining(error) });
  expect(versions()).toEqual([2]);
  expect(JSON.stringify(stack.logs)).not.toContain(error);
});

test('an operator can have it asked', async () => {
  const { stack, questions, versions } = await gapAnsweredWith(reply(200, v(7).data), { events: [v(2)] });
  await stack.reconcile();
  expect([questions()[0].body.gap.reason, versions()]).toEqual(['operator', [2, 7]]);
});

test('a reconcile in the handlers is asked instead', async () => {
  const { questions, versions } = await gapAnsweredWith(reply(500), { handlers: { reconcile: () => v(4).data } });
  expect([questions(), versions()]).toEqual([[], [2, 4]]);
});
