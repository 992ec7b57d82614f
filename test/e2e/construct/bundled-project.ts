import { cpSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { run, scratch } from '../../support/processes';
import { project } from '../../support/project';
import { newApp, receiverStack } from '../../support/stacks';

/** Synthesizes a project whose entry is `handlers.ts`. Paths in `files` are from its root. */
export function synth(files, { entry = 'handlers.ts', ...options } = {}, app = newApp()) {
  const root = typeof files === 'string' ? files : project(files);
  const processorProps = { ...options, files: options.files?.map((path) => join(root, path)) };
  const { webhooks } = receiverStack({ handlers: join(root, entry), processorProps }, app);
  const warnings = webhooks.node.metadata.flatMap(({ type, data }) => (type === 'aws:cdk:warning' ? data : []));
  return { root, warnings, asset: join(app.outdir, webhooks.processor.node.findChild('Code').assetPath) };
}

/** What the handler returns when the function has nothing but its asset. */
export async function invoke({ asset }) {
  const cwd = scratch();
  cpSync(asset, cwd, { recursive: true });
  const file = existsSync(join(cwd, 'index.mjs')) ? 'index.mjs' : 'index.cjs';
  const script = `import('./${file}').then(async ({ handler }) => console.log(JSON.stringify(await handler())))`;
  writeFileSync(join(cwd, 'invoke.cjs'), script);
  const { code, stdout, stderr } = await run(process.execPath, ['invoke.cjs'], { cwd });
  if (code !== 0) throw new Error(stderr);
  return JSON.parse(stdout);
}

export const using = (name) => `import value from '${name}'; export const handler = async () => value;`;
export const read = (path) => `require('node:fs').readFileSync(${path}, 'utf8')`;
