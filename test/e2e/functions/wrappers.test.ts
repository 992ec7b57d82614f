// What teams put around the handler: middlewares in their own code, and layers that wrap or replace it.
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { chmodSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Dev } from '../../support/dev';
import { CALLBACK, event, post, signed, unique } from '../../support/platform';
import { fixture, ROOT, until } from '../../support/processes';
import { installed, project } from '../../support/project';

const FILES = {
  'app.js': `const { App, Duration, Stack, aws_lambda: { Code, LayerVersion } } = require('aws-cdk-lib');
    const { WebhookReceiver } = require('goodvision-webhooks');
    const stack = new Stack(new App(), 'test');
    const layer = new LayerVersion(stack, 'Layer', { code: Code.fromAsset('layer') });
    const remote = LayerVersion.fromLayerVersionArn(stack, 'Remote', 'arn:aws:lambda:us-east-1:111111111111:layer:a:1');
    const wrapped = ${JSON.stringify(fixture('wrapped.ts'))};
    const receiver = (id, props) => new WebhookReceiver(stack, id, {
      applicationId: 'app_demo_saas', environment: 'sandbox', productCodes: ['relaydesk'], organizationIds: 'any',
      path: '/' + id, schemas: ${JSON.stringify(fixture('schemas'))}, ...props,
    });
    const traced = (format, variables) => {
      const environment = { AWS_XRAY_DAEMON_ADDRESS: process.env.TEST_DAEMON, ...variables };
      const props = { format, environment, layers: [layer, remote] };
      return receiver(format, { handlers: wrapped, callbacks: wrapped, processorProps: props, callbackProps: props });
    };
    const NODE_OPTIONS = '--require /opt/only-in-aws.js --require /opt/redefine';
    const cjs = traced('cjs', { NODE_OPTIONS });
    cjs.node.findChild('Receiver').addEnvironment('NODE_OPTIONS', '--require /opt/redefine').addLayers(layer);
    traced('esm', { AWS_LAMBDA_EXEC_WRAPPER: '/opt/wrapper' });
    receiver('broken', {
      handlers: 'abandons.js', processorProps: { timeout: Duration.seconds(1) }, callbacks: 'three-parameters.js',
    });`,
  'abandons.js': `import { createProcessor } from 'goodvision-webhooks/runtime';
    const inner = createProcessor({ onChange: () => new Promise(() => {}) });
    export const handler = (event, context) => Promise.race([inner(event, context), new Promise((end) => setTimeout(end, 500))]);`,
  'three-parameters.js': 'export const handler = (event, context, callback) => callback();',
  'layer/wrap.js': `module.exports = (how, inner) => (event, context) => {
    if (event.request?.action === 'sync') throw 'from the layer that ' + how;
    console.log(how, context.functionName, 'with', inner.length, 'parameters');
    return inner(event, context);
  };`,
  'layer/redefine.js': `const exported = require(process.env.LAMBDA_TASK_ROOT + '/index.cjs');
    Object.defineProperty(exported, 'handler', { value: require('./wrap')('redefines', exported.handler) });`,
  'layer/wrapper': '#!/bin/sh\nexport REAL_HANDLER="$_HANDLER" _HANDLER=replace.handler WRAP=/opt/wrap.js\nexec "$@"\n',
  ...installed(
    'replace',
    `const [file, name] = process.env.REAL_HANDLER.split('.');
    const loaded = import(process.env.LAMBDA_TASK_ROOT + '/' + file + '.mjs');
    exports.handler = async (event, context) => require(process.env.WRAP)('replaces', (await loaded)[name])(event, context);`,
    {},
    'layer/nodejs/node_modules/replace',
  ),
};

const segments = [];
const daemon = createSocket('udp4').on('message', (bytes) => segments.push(JSON.parse(String(bytes).split('\n')[1])));

let dev;
const printed = (words) => until(() => dev.logs.find(({ text }) => text?.match(words)));
const callback = (action) => ({ event_id: unique('evt'), event_type: CALLBACK, action });
const send = async (receiver, sample) => (await post(dev.urls[receiver], signed(sample))).status;

beforeAll(async () => {
  await once(daemon.bind(0, '127.0.0.1'), 'listening');
  const cwd = project({ ...FILES, 'node_modules/.keep': '' });
  chmodSync(join(cwd, 'layer/wrapper'), 0o755);
  symlinkSync(ROOT, join(cwd, 'node_modules/goodvision-webhooks'));
  symlinkSync(join(ROOT, 'node_modules/aws-cdk-lib'), join(cwd, 'node_modules/aws-cdk-lib'));
  dev = await Dev.start({}, { cwd, app: 'node app.js', env: { TEST_DAEMON: `127.0.0.1:${daemon.address().port}` } });
  await until(() => Object.keys(dev.urls).length === 3);
});
afterAll(() => daemon.close());

describe.each([
  ['cjs', 'redefines'],
  ['esm', 'replaces'],
])('in a %s bundle, under a layer that %s the handler', (format, how) => {
  test.each([
    ['Processor', event(), 204, '512'],
    ['Callbacks', callback('greet'), 200, '1024'],
  ])("Powertools' logger and tracer work around the %s", async (part, sample, status, memory) => {
    expect(await send(format, sample)).toBe(status);
    const line = JSON.parse((await printed(`"message":"${sample.event_id}"`)).text);
    expect(line).toMatchObject({
      cold_start: true,
      function_arn: expect.stringMatching(`^arn:aws:lambda:.*${part}`),
      function_memory_size: memory,
      function_request_id: expect.any(String),
    });
    const segment = await until(() => segments.find(({ annotations }) => annotations.eventId === sample.event_id));
    expect(segment).toMatchObject({ name: expect.stringMatching(/^## \w+\.handler$/), trace_id: line.xray_trace_id });
    await printed(`^${how} ${line.function_name} with 2 parameters$`);
  });

  test.each([
    ['sync', `'from the layer that ${how}'`],
    ['middleware', 'TypeError: from a middleware'],
  ])('dev prints what is thrown around the handler (%s)', async (action, text) => {
    dev.thrown = [];
    expect(await send(format, callback(action))).toBe(502);
    expect(await until(() => dev.thrown[0])).toMatchObject({ function: 'callbacks', text });
  });
});

test("a layer can also wrap the package's own functions", async () => {
  expect(await send('cjs', event())).toBe(204);
  await printed(/^redefines \S+Receiver/);
});

test('a handler with a third parameter is refused, as in Lambda', async () => {
  expect(await send('broken', callback('greet'))).toBe(502);
  await printed('index.handler takes a third parameter');
});

test('a run that a wrapper has abandoned ends with its lease', async () => {
  expect(await send('broken', event())).toBe(204);
  await until(() => dev.logs.some(({ error }) => error === 'RanPastDeadline'));
});
