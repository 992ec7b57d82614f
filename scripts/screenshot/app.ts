// The receiver in the README's picture. Its waits are short, so that a failure and a gap come to a head at once.
import { join } from 'node:path';
import { App, Duration, Stack } from 'aws-cdk-lib';
import { WebhookReceiver } from 'goodvision-webhooks';

new WebhookReceiver(new Stack(new App(), 'relaydesk-sandbox'), 'Webhooks', {
  applicationId: 'app_demo_saas',
  environment: 'sandbox',
  productCodes: ['relaydesk'],
  organizationIds: 'any',
  handlers: join(__dirname, 'handlers.ts'),
  gapWindow: Duration.seconds(1),
  retryFor: Duration.seconds(1),
});
