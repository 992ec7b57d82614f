// How the functions and the command line learn what the construct decided.
import { Dev } from '../../support/dev';
import { event } from '../../support/platform';
import { saved, until } from '../../support/processes';

const organizationIds = Array.from({ length: 500 }, (_, index) => `org_customer_${index}`);
const afterGap = event({ version: 5, data: { organization_id: 'org_customer_0' } });
const answer = JSON.stringify({ ...afterGap.data, resource_version: 6, product_code: 'second' });
const handlers = saved(
  'handlers.ts',
  `import { createProcessor } from 'goodvision-webhooks/runtime';
  export const handler = createProcessor({ reconcile: async () => (${answer}) });`,
);
let dev;
beforeAll(async () => {
  dev = await Dev.start({ organizationIds, handlers, productCodes: ['relaydesk', 'second'], gapWindow: 1 });
});

test('a list of organizations too long for the environment still decides what is taken', async () => {
  const of = (id) => event({ data: { organization_id: id } });
  const listed = of('org_customer_499');
  expect(await dev.send(listed)).toBe(204);
  await dev.reached('processed', listed);
  expect(await dev.send(of('org_customer_500'))).toBe(422);
});

test("the processor knows every product, so reconcile may name another than the held event's", async () => {
  await dev.deliver(afterGap);
  await until(async () => JSON.stringify(await dev.rows('subscriptions')).includes('second'));
  expect((await dev.cli(['subscriptions', 'show', afterGap.resource_id])).stdout).toContain('second');
});

test('a stack of release 0.1.0 is found by its output, and told to deploy for a newer command', async () => {
  const tables = ['nonces', 'inbox', 'subscriptions', 'quarantine'].map((part) => [part, dev.tableName(part)]);
  const value = JSON.stringify({ id: 'Webhooks', tables: Object.fromEntries(tables) });
  const outputs = `<Outputs><member><Description>goodvision-webhooks</Description><OutputValue>${value}</OutputValue></member></Outputs>`;
  const body = `<DescribeStacksResponse><DescribeStacksResult><Stacks><member>${outputs}</member></Stacks></DescribeStacksResult></DescribeStacksResponse>`;
  const asReleased = ({ action }) => action === 'cloudformation:DescribeStacks' && { status: 200, body };
  await dev.aws.during(asReleased, async () => {
    expect(await dev.cliAs('Operator', ['events', 'list'])).toMatchObject({ code: 0, stderr: '' });
    const skipped = await dev.cliAs('Operator', ['events', 'skip', 'evt_1', '--yes']);
    expect(skipped.stderr).toContain('still runs release 0.1.0');
  });
});
