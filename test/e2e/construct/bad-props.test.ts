import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CfnParameter, Duration } from 'aws-cdk-lib';
import { HttpApi } from 'aws-cdk-lib/aws-apigatewayv2';
import { WebhookReceiver } from 'goodvision-webhooks';
import { fixture, ROOT, saved, scratch } from '../../support/processes';
import { receiverStack, SANDBOX, skipTemplateValidation, webAcl } from '../../support/stacks';

skipTemplateValidation();

test('bad props fail all at once, each naming its fix', () => {
  const props = {
    applicationId: undefined,
    environment: 'prod',
    productCodes: [],
    organizationIds: ['any'],
    handlers: 'nowhere.ts',
    gapWindow: 300,
    onGap: 'skip',
    retryFor: Duration.millis(5),
    maxConcurrency: 1,
    logRetention: 31,
    path: '/hooks/',
    encrypted: 'yes',
    throttle: { rate: 5 },
    domain: { domainName: 'example.com' },
    callbacks: fixture('callbacks.ts'),
    secretReaders: ['*'],
    processorProps: { timeout: Duration.hours(1), environment: { GVHOOK_NAME: 'x' } },
    encrypt: true,
  };
  let message;
  try {
    receiverStack(props);
  } catch (error) {
    message = error.message.replace(ROOT, '.');
  }
  expect(message).toMatchSnapshot();
});

test.each([
  [
    'a throttle on a shared API',
    (stack) => ({ api: new HttpApi(stack, 'Api'), throttle: { rateLimit: 1 } }),
    /throttle cannot be used with api/,
  ],
  [
    'a rate known only at deploy, without a burst',
    (stack) => ({ throttle: { rateLimit: new CfnParameter(stack, 'Rate', { type: 'Number' }).valueAsNumber } }),
    /throttle.burstLimit must be/,
  ],
  [
    'handlers that do not compile',
    { handlers: saved('broken.ts', 'export const handler = ;') },
    /handlers: .*broken\.ts:1: Unexpected/,
  ],
  [
    'handlers without a handler',
    { handlers: saved('other.ts', 'export const main = 1;') },
    /No matching export .* "handler"/,
  ],
])('%s', (_, props, message) => {
  expect(() => receiverStack(props)).toThrow(message);
});

test.each([
  ['is not JSON', 'oem.x.y.v1.json', '{"type":'],
  ['has an unknown type', 'oem.x.y.v1.json', '{"type":"text"}'],
  ['refers to nothing', 'oem.x.y.v1.json', '{"$ref":"missing.json"}'],
  ['has a broken pattern', 'oem.x.y.v1.json', '{"pattern":"("}'],
  ['is of another draft', 'oem.x.y.v1.json', '{"$schema":"http://json-schema.org/draft-03/schema#"}'],
  ['is misnamed', 'oem.x.y.v1.schema.json', '{}'],
])('a schema that %s fails, naming the file', (_, name, content) => {
  const schemas = scratch();
  cpSync(fixture('schemas'), schemas, { recursive: true });
  writeFileSync(join(schemas, name), content);
  expect(() => receiverStack({ schemas })).toThrow(`- schemas: ${join(schemas, name)} `);
});

test('callbacks without their schemas fail, naming the file to add', () => {
  const schemas = join(saved('oem.x.y.v1.json', '\ufeff{}'), '..');
  expect(() => receiverStack({ schemas, callbacks: fixture('callbacks.ts') })).toThrow(
    'token.agent.action.v1.request.json is missing',
  );
});

test('two receivers on one path of one API fail', () => {
  const { app, stack, webhooks } = receiverStack();
  new WebhookReceiver(stack, 'Second', { ...SANDBOX, api: webhooks.api });
  expect(() => app.synth()).toThrow('Set another path');
});

test('a web ACL that would block a 9 KB event fails', () => {
  expect(() => receiverStack((stack) => ({ webAcl: webAcl(stack) })).app.synth()).toThrow('SizeRestrictions_BODY');
});
