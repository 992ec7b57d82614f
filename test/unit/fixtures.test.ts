import { join } from 'node:path';
import { compose } from '../../cli/commands/send/compose';
import { credentialKey } from '../../core/protocol/credentials';
import { readHeaders } from '../../core/protocol/headers';
import { signatureMatches } from '../../core/protocol/signature';
import { createProcessor } from '../../lambda/runtime';
import { membershipEvent, signEvent, subscriptionEvent, testProcessor } from '../../lambda/testing';

const ACTIVATED = 'oem.subscription.activated.v1';
const CHANGE = 'oem.subscription.synthetic_change.v1';
const MEMBERSHIP = 'oem.access_context.changed.v1';

test.each([
  [{}, [ACTIVATED, CHANGE, CHANGE, CHANGE]],
  [{ skip: [2] }, [CHANGE, CHANGE, CHANGE]],
  [{ type: ACTIVATED }, Array(4).fill(ACTIVATED)],
  [{ membership: true }, Array(4).fill(MEMBERSHIP)],
])('a sequence with %j has the types %j', (options, types) => {
  const events = compose(undefined, { sequence: [2, 3, 4, 5], ...options }, undefined);
  expect(events.map((event) => event.event_type)).toEqual(types);
});

test('a membership event from send or /testing reaches its handler', async () => {
  const seen: unknown[] = [];
  const handler = createProcessor({ on: { [MEMBERSHIP]: (_, { membershipId }) => seen.push(membershipId) } });
  await testProcessor(handler).deliver(
    membershipEvent({ id: 'm1' }),
    ...compose(undefined, { membership: true }, undefined),
  );
  expect(seen).toEqual(['m1', 'membership_demo']);
});

test('testProcessor holds events to the issued schemas', async () => {
  const processor = testProcessor(createProcessor(), { schemas: join(__dirname, '../fixtures/schemas') });
  await expect(processor.deliver(subscriptionEvent({ data: { seats: 3 } }))).rejects.toThrow(
    'data.seats is not in the issued schema',
  );
  expect(await processor.deliver(subscriptionEvent())).toMatchObject([{ state: 'processed' }]);
});

test('signEvent signs with the given secret and no other', () => {
  const { headers, body } = signEvent(subscriptionEvent({ note: 'é\u202e' }), {
    signingSecret: 'a',
    verificationToken: 't',
  });
  const sent = readHeaders({ headers: Object.fromEntries(new Headers(headers)) } as never);
  const matches = (secret) => signatureMatches(credentialKey('signing-secret', secret), sent, Buffer.from(body));
  expect([matches('a'), matches('b')]).toEqual([true, false]);
  expect(JSON.parse(body)).toMatchObject({ note: 'é\u202e', verification_token: 't' });
});
