// The receiver under the browser tests, and events in each state.
import { join } from 'node:path';
import { InspectorClient } from '../support/inspector';
import { event, unique } from '../support/platform';
import { until } from '../support/processes';

export const PROPS = { handlers: join(__dirname, 'handlers.ts'), organizationIds: 'any', retryFor: 1 };

/** Makes the versions of a new subscription. */
export function subscriptionOf(organization = unique('org'), data = {}) {
  const id = unique('sub');
  return (version) => event({ id, version, tenant_id: organization, data: { organization_id: organization, ...data } });
}

export async function stateOf(dev, { event_id }) {
  return (await new InspectorClient(dev.inspectorUrl).read('event', { id: event_id }))[0]?.state;
}

export const reaches = (dev, state, ...events) =>
  Promise.all(events.map((each) => until(async () => (await stateOf(dev, each)) === state, 60_000)));

/** Delivers each, and has its handler throw until the retries are over. After that the handler works again. */
export async function fail(dev, events, failure = { message: 'No such account', cause: 'The database is down' }) {
  dev.misbehave({ fail: Object.fromEntries(events.map(({ resource_id }) => [resource_id, failure])) });
  await dev.deliver(...events);
  await reaches(dev, 'failed', ...events);
  dev.misbehave({});
}

/** Gives version 4 of a new subscription, which waits for version 3. */
export async function held(dev, organization) {
  const version = subscriptionOf(organization);
  const [first, early] = [version(2), version(4)];
  await dev.deliver(first, early);
  await Promise.all([reaches(dev, 'processed', first), reaches(dev, 'held', early)]);
  return early;
}
