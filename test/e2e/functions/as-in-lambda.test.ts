import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Dev } from '../../support/dev';
import { event } from '../../support/platform';
import { ROOT, until } from '../../support/processes';
import { installed, project } from '../../support/project';

const FILES = {
  'app.js': `const { App, Stack, aws_lambda: { Code, LayerVersion } } = require('aws-cdk-lib');
    const stack = new Stack(new App(), 'test');
    const remote = LayerVersion.fromLayerVersionArn(stack, 'Remote', 'arn:aws:lambda:us-east-1:111111111111:layer:a:1');
    new (require('goodvision-webhooks').WebhookReceiver)(stack, 'Webhooks', {
      applicationId: 'app_demo_saas', environment: 'sandbox', productCodes: ['relaydesk'], organizationIds: 'any',
      handlers: 'handlers.ts',
      processorProps: {
        layers: [new LayerVersion(stack, 'Layer', { code: Code.fromAsset('layer') }), remote],
        externalModules: ['layered', 'remote', '@aws-sdk/*'],
        nodeModules: ['shipped'],
        files: ['welcome.html'],
        environment: { TEMPLATE: '/var/task/welcome.html' },
      },
    });`,
  'handlers.ts': `import { readFileSync } from 'node:fs';
    import sdk from '@aws-sdk/client-fake';
    import { createProcessor } from 'goodvision-webhooks/runtime';
    import layered from 'layered';
    import load from 'orm';
    import remote from 'remote';
    export const handler = createProcessor({ async onChange({ plan_code: name }) {
      if (name === 'throw') throw new RangeError('private');
      const texts = [readFileSync('welcome.html', 'utf8'), readFileSync(process.env.TEMPLATE, 'utf8')];
      const imported = await import(name).then(() => 'imported', () => 'not imported');
      console.log(name, imported);
      console.log('found', load(name), layered, remote, sdk, ...texts);
    } });`,
  'welcome.html': 'hello',
  ...installed(
    'orm',
    `module.exports = (name) => { try { return require(name); } catch { throw Error('Install it'); } };`,
  ),
  ...Object.assign(
    {},
    ...['shipped', 'driver', 'remote', '@aws-sdk/client-fake'].map((name) =>
      installed(name, `module.exports = '${name}';`),
    ),
  ),
  ...installed('layered', `module.exports = 'layered';`, {}, 'layer/nodejs/node_modules/layered'),
};

let dev;
const printed = (pattern) => until(() => dev.logs.find(({ text }) => pattern.test(text ?? '')));
const failure = (sample) => until(() => dev.logs.find(({ eventId, frames }) => eventId === sample.event_id && frames));

beforeAll(async () => {
  const cwd = project(FILES);
  symlinkSync(ROOT, join(cwd, 'node_modules/goodvision-webhooks'));
  symlinkSync(join(ROOT, 'node_modules/aws-cdk-lib'), join(cwd, 'node_modules/aws-cdk-lib'));
  dev = await Dev.create();
  // Inside the project, as by default, so that its node_modules is above the assets.
  dev.data = join(cwd, '.gvhook');
  await dev.boot({}, { cwd, app: 'node app.js' });
});

test("a function has its shipped packages and files, its layers and the runtime's SDK", async () => {
  const sample = event({ data: { plan_code: 'shipped' } });
  await dev.deliver(sample);
  await dev.reached('processed', sample);
  expect((await printed(/^found/)).text).toBe('found shipped layered remote @aws-sdk/client-fake hello hello');
});

test('a layer that is only in AWS is reported, with what stands in for it', async () => {
  expect((await printed(/A layer is not/)).text).toMatch(/remote.*will stand in/);
});

test('a package that only the project has is not found, and the fix is named', async () => {
  const sample = event({ data: { plan_code: 'driver' } });
  await dev.deliver(sample);
  await failure(sample);
  expect((await printed(/^driver (not )?imported/)).text).toBe('driver not imported');
  expect((await printed(/^driver is in your project/)).text).toContain("add 'driver' to nodeModules");
});

test("the log's frames name the user's file and line", async () => {
  const sample = event({ data: { plan_code: 'throw' } });
  await dev.deliver(sample);
  expect((await failure(sample)).frames[0]).toMatch(/onChange.* \(handlers.ts:8:\d+\)$/);
});
