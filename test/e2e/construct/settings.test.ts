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

const described = (action, content) => (call) =>
  call.action === `cloudformation:${action}` && {
    status: 200,
    body: `<${action}Response><${action}Result>${content}</${action}Result></${action}Response>`,
  };
const inMetadata = (deployment) => {
  const metadata = JSON.stringify({ 'goodvision-webhooks:deployment': JSON.stringify(deployment) });
  return described(
    'DescribeStackResource',
    `<StackResourceDetail><Metadata>${metadata}</Metadata></StackResourceDetail>`,
  );
};
const OLDEST_OUTPUT = '<Outputs><member><Description>goodvision-webhooks</Description></member></Outputs>';

test.each([
  ['0.1.0', described('DescribeStacks', `<Stacks><member>${OLDEST_OUTPUT}</member></Stacks>`), 'Deploy it first'],
  ['0.2.0', inMetadata({ id: 'Webhooks' }), 'Deploy it first'],
  ['0.10.0', inMetadata({ id: 'Webhooks', release: '0.10' }), 'Install 0.10.'],
])('a command on a stack of release %s says in one line what to do', async (_, asReleased, advice) => {
  const { code, stderr } = await dev.aws.during(asReleased, () => dev.cliAs('Operator', ['events', 'list']));
  expect([code, stderr.trim().split('\n')]).toEqual([1, [expect.stringContaining(advice)]]);
});
