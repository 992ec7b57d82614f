// The real Prisma, with each generator, querying the cluster that .ci/with-postgres starts. Its native engines are not in
// any npm package, so they are not run here.
import { cpSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Client } from 'pg';
import { synth } from '../e2e/construct/bundled-project';
import { Dev } from '../support/dev';
import { node24 } from '../support/lambda';
import { event } from '../support/platform';
import { ROOT, run, saved, scratch, until } from '../support/processes';
import { project } from '../support/project';
import { skipTemplateValidation } from '../support/stacks';
import { succeeds, succeedsWith } from './user-shell';

skipTemplateValidation();

const { PGHOST, PGPORT, PGDATABASE, PGUSER, PGPASSWORD, PGSSLROOTCERT } = process.env;
if (!PGSSLROOTCERT) throw new Error('Run this with npm run test:package.');
const CONNECTION = {
  host: PGHOST,
  port: Number(PGPORT),
  database: PGDATABASE,
  user: PGUSER,
  password: PGPASSWORD,
  ssl: { ca: readFileSync(PGSSLROOTCERT, 'utf8') },
};
const VERSIONS = { 6: '6.19.3', 7: '7.10.1' };
const CLIENTS = { default: '@prisma/client', js: './generated/js', ts: './generated/ts/client' };

const generator = (name, provider, output) => `generator ${name} {
  provider = "${provider}"
  engineType = "client"
  ${output ? `output = "../generated/${name}"` : ''}
}`;

const schema = (major) => `datasource db {
  provider = "postgresql"
  ${major === '6' ? 'url = env("DATABASE_URL")' : ''}
}
${generator('default', 'prisma-client-js', false)}
${generator('js', 'prisma-client-js', true)}
${generator('ts', 'prisma-client', true)}
model Plan {
  name String @id
}`;

const handlers = (client) => `import { PrismaPg } from '@prisma/adapter-pg';
  import { createProcessor } from 'goodvision-webhooks/runtime';
  import { PrismaClient } from '${client}';

  const prisma = new PrismaClient({ adapter: new PrismaPg(${JSON.stringify(CONNECTION)}) });
  async function onChange() {
    console.log('Found', (await prisma.plan.findFirstOrThrow()).name);
    await prisma.$disconnect();
  }
  export const handler = Object.assign(createProcessor({ onChange }), { onChange });`;

async function generated(major) {
  const root = project({
    'prisma/schema.prisma': schema(major),
    'app.js': `const { App, Stack } = require('aws-cdk-lib');
      new (require('goodvision-webhooks').WebhookReceiver)(new Stack(new App(), 'test'), 'Webhooks', {
        applicationId: 'app_demo_saas', environment: 'sandbox', productCodes: ['relaydesk'], organizationIds: 'any',
        handlers: 'js.ts',
      });`,
    ...Object.fromEntries(Object.entries(CLIENTS).map(([name, client]) => [`${name}.ts`, handlers(client)])),
  });
  const packages = ['prisma', '@prisma/client', '@prisma/adapter-pg'].map((name) => `${name}@${VERSIONS[major]}`);
  // Prisma downloads its native engines in an install script, and in `generate` unless it is told where they are.
  await succeeds(root, 'npm', 'install', '--ignore-scripts', '--prefer-offline', ...packages);
  const unused = saved('engine', '');
  const engines = { PRISMA_SCHEMA_ENGINE_BINARY: unused, PRISMA_QUERY_ENGINE_LIBRARY: unused };
  await succeedsWith(engines, root, 'node_modules/.bin/prisma', 'generate');
  symlinkSync(ROOT, join(root, 'node_modules/goodvision-webhooks'));
  symlinkSync(join(ROOT, 'node_modules/aws-cdk-lib'), join(root, 'node_modules/aws-cdk-lib'));
  return root;
}

/** Runs the asset away from the project, on Lambda's Node. */
async function tryAsset(major, client, options) {
  const { asset, warnings } = synth(roots[major], { entry: `${client}.ts`, ...options });
  const files = readdirSync(asset, { recursive: true }).filter((file) => statSync(join(asset, file)).isFile());
  const cwd = scratch();
  cpSync(asset, cwd, { recursive: true });
  const script = `import('./index.${options?.format === 'cjs' ? 'cjs' : 'mjs'}').then(({ handler }) => handler.onChange())`;
  const { stdout, stderr } = await run(node24(), ['-e', script], { cwd });
  return {
    printed: stdout + stderr,
    warnings,
    files: files.filter((file) => !/^(index\.|goodvision-)/.test(file)).sort(),
    megabytes: files.reduce((sum, file) => sum + statSync(join(asset, file)).size, 0) / 2 ** 20,
  };
}

const roots = {};

beforeAll(async () => {
  [roots[6], roots[7]] = await Promise.all(Object.keys(VERSIONS).map(generated));
  const database = new Client(CONNECTION);
  await database.connect();
  await database.query(`CREATE TABLE "Plan" AS SELECT 'premium'::text AS name`);
  await database.end();
});

const BESIDE = ['query_compiler_bg.wasm', 'schema.prisma'];

test.each([
  [6, 'default', {}, BESIDE],
  [6, 'js', {}, BESIDE],
  [6, 'js', { format: 'cjs', minify: true }, BESIDE],
  [6, 'ts', {}, []],
  [7, 'default', {}, []],
  [7, 'js', {}, []],
  [7, 'ts', {}, []],
  [7, 'ts', { format: 'cjs', minify: true }, []],
])("Prisma %i's %s client queries with the props %j, and has %j beside it", async (major, client, options, files) => {
  const result = await tryAsset(major, client, options);
  expect(result).toMatchObject({ printed: 'Found premium\n', warnings: [], files });
  expect(result.megabytes).toBeLessThan(8);
});

test.each([
  [6, 'default', 'query_compiler_bg.wasm'],
  [7, 'default', 'query_compiler_fast_bg.wasm-base64.js'],
])("in nodeModules, Prisma %i's %s client queries, and has no engine but %s", async (major, client, engine) => {
  const { printed, files } = await tryAsset(major, client, { nodeModules: ['@prisma/client'] });
  expect(printed).toBe('Found premium\n');
  expect(files.filter((file) => file.includes('.wasm')).map((file) => basename(file))).toEqual([engine]);
});

test('Prisma 6 with its own output folder queries under dev', async () => {
  const dev = await Dev.start({}, { cwd: roots[6], app: 'node app.js' });
  await dev.deliver(event());
  expect(await until(() => dev.logs.find(({ text }) => text === 'Found premium'))).toBeDefined();
});
