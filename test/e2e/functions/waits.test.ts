// Nobody waits longer than the fault lasts, on the template's own queues. The sweeper's calls all fail, so it rings for nothing.
import { from } from '../../support/aws-proxy';
import { Dev } from '../../support/dev';
import { event } from '../../support/platform';
import { fixture, range, until } from '../../support/processes';

let dev;
beforeAll(async () => {
  dev = await Dev.create();
  dev.aws.fault = (call) => (from('sweeper', call) ? 'down' : undefined);
  await dev.boot({ handlers: fixture('handlers.ts'), organizationIds: 'any', timeout: 5 });
});

/** Its handler misbehaves once. Returns the context of the try that succeeds. */
async function afterOne(trouble) {
  const sample = event();
  dev.misbehave({ [sample.event_id]: trouble });
  await dev.deliver(sample);
  await until(() => dev.handled(sample.resource_id).length > 0);
  dev.misbehave({});
  await dev.reached('processed', sample);
  return dev.handled(sample.resource_id).at(-1).context;
}

test('a handler that throws once is tried again through the retry queue, after five seconds', async () => {
  expect(await afterOne('throw')).toMatchObject({ attempt: 2 });
  const sent = dev.aws.calls.filter((call) => from('processor', call) && call.action === 'sqs:SendMessage');
  expect(sent).toMatchObject([{ input: { QueueUrl: expect.stringContaining('Retries'), DelaySeconds: 5 } }]);
});

test('a handler that kills its process is tried again when its message comes back, ten seconds after the time-out', async () => {
  expect(await afterOne('kill')).toMatchObject({ attempt: 2 });
  const queues = Object.values(dev.template().Resources).filter(({ Properties }) => Properties.VisibilityTimeout);
  expect(queues.map(({ Properties }) => Properties.VisibilityTimeout)).toEqual([15, 15]);
});

test("a customer whose 40 subscriptions all hang does not keep another customer's event waiting", async () => {
  const stuck = range(0, 40).map(() => event({ data: { organization_id: 'org_stuck' } }));
  const other = event({ data: { organization_id: 'org_other' } });
  dev.misbehave(Object.fromEntries(stuck.map(({ event_id }) => [event_id, 'wait'])));
  await dev.deliver(...stuck, other);
  await dev.reached('processed', other);
  // Only the first of each of its two groups has had an instance.
  expect(stuck.filter(({ resource_id }) => dev.handled(resource_id).length > 0).length).toBeLessThanOrEqual(2);
});
