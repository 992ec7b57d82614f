import { subscriptionEvent, testProcessor } from 'goodvision-webhooks/testing';
import { reports } from './routes';

test('reports are served from the activation until the cancellation', async () => {
  const { client, deliver } = testProcessor();
  const status = async () => (await reports(client, 'org_customer_demo')).status;
  expect(await status()).toBe(402);
  await deliver(subscriptionEvent({ version: 1 }));
  expect(await status()).toBe(200);
  await deliver(subscriptionEvent({ version: 2, data: { status: 'cancelled' } }));
  expect(await status()).toBe(402);
});
