// The built client on a running `gvhook dev`, both with a local config and as a deployed app has it.
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { Dev } from '../support/dev';
import { CANCELLED, event, unique } from '../support/platform';
import { fixture, ROOT, run, saved, scratch, until } from '../support/processes';

const { createClient } = require('../../dist/client.js');

const PROPS = { handlers: fixture('handlers.ts'), organizationIds: 'any' };

let dev;
let config;

beforeAll(async () => {
  dev = await Dev.start(PROPS);
  ({ config } = await dev.json('client-config'));
});

/** The events of a new customer's subscription. */
function newCustomer() {
  const [organization, id] = [unique('org'), unique('sub')];
  const sample = (version, data = {}, fields = {}) =>
    event({ id, version, tenant_id: organization, data: { organization_id: organization, ...data }, ...fields });
  return { organization, id, sample };
}

test('the answer is right at the 204, behind a failing handler, and customers show has the same', async () => {
  const { organization, id, sample } = newCustomer();
  const client = createClient({ config });
  dev.misbehave({ [id]: 'throw' });
  await dev.deliver(sample(2));
  expect((await client.customer(organization)).active).toBe(true);
  await dev.deliver(sample(3, { status: 'cancelled' }, { event_type: CANCELLED }));
  const answer = await client.customer(organization);
  expect(answer).toMatchObject({ active: false, subscriptions: [{ handled: false }] });
  expect((await dev.json('customers', 'show', organization)).client).toEqual(answer);
  dev.misbehave({});
});

test.each([
  ['CommonJS', 'app.cjs', `const { createClient } = require('${ROOT}/dist/client.js');`],
  ['an ES module', 'app.mjs', `import { createClient } from '${ROOT}/dist/client.mjs';`],
  ['a bundled ES module', 'bundled.mjs', `import { createClient } from '${ROOT}/dist/client.mjs';`],
])('an app in %s finds it by GOODVISION_CLIENT, and prints no warning', async (_, name, head) => {
  let app = saved(name, `${head} createClient().customer('nobody').then(({ active }) => console.log(active));`);
  if (name === 'bundled.mjs') {
    const outfile = join(scratch(), name);
    buildSync({ entryPoints: [app], bundle: true, platform: 'node', format: 'esm', outfile });
    app = outfile;
  }
  const result = await run(process.execPath, [app], { env: { GOODVISION_CLIENT: `${config}\n` } });
  expect(result).toMatchObject({ code: 0, stdout: 'false\n', stderr: '' });
});

test.each([
  [undefined, 'GOODVISION_CLIENT is not set'],
  ['', 'is not set'],
  ['whsec_secret', /^(?!.*whsec).*gvhook client-config/],
  ['"gv1:us-east-1:abc:abc:abc"', 'without quotes'],
  ['gv1:us-east-1:abc:abc', 'whole'],
])('the config %p is refused', (text, message) => expect(() => createClient({ config: text })).toThrow(message));

describe('a store that gives no answer is an error', () => {
  const refusal = (name) => ({ status: 400, body: { __type: name, message: 'No.' } });
  const later = { status: 200, body: { Items: [{ stream: { S: 'link#a' }, format: { N: '2' } }] } };
  test.each([
    ['hangs', 'Query', 'slow', 'no answer within 3 s'],
    ['fails', 'Query', 'down', 'It is safe to ask again'],
    ['denies', 'Query', refusal('AccessDeniedException'), 'grantReadSubscriptions'],
    ['has no such table', 'Query', refusal('ResourceNotFoundException'), 'Compare GOODVISION_CLIENT'],
    ['has a later format', 'Query', later, 'Upgrade goodvision-webhooks'],
    ['has not been swept yet', 'BatchGetItem', { status: 200, body: {} }, 'within a minute'],
  ])('when it %s', async (_, action, fault, message) => {
    const client = await dev.clientAs('App');
    const isHit = (call) => call.caller === 'App' && call.action === `dynamodb:${action}`;
    await dev.aws.during(
      (call) => isHit(call) && fault,
      () => expect(client.customer('org')).rejects.toThrow(message),
    );
  });
});

test('after a restart with other activeStatuses, a running app follows, and a handler can ask too', async () => {
  const { organization, sample } = newCustomer();
  const client = createClient({ config });
  const trial = sample(2, { status: 'Trialing' });
  await dev.deliver(trial);
  expect((await client.customer(organization)).active).toBe(false);
  // A run that is cut off would hold the subscription for a whole time-out.
  await dev.reached('processed', trial);
  await dev.stop();
  await expect(client.customer(organization)).rejects.toThrow('Start it');

  await dev.boot({ ...PROPS, activeStatuses: ['active', 'trialing'], handlers: fixture('asking-handlers.ts') });
  await until(async () => (await client.customer(organization)).active);
  await dev.deliver(sample(3, { plan_code: 'team' }));
  expect((await until(() => dev.logs.find(({ text }) => text?.startsWith('plans')))).text).toBe('plans: team');
});
