import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { UserError } from '../../core/errors';
import { readJson } from '../../core/files';
import { SOURCES_FILE } from '../../core/settings';
import { LOCAL_ACCOUNT, LOCAL_REGION } from '../data-folder';
import { partOf, resourcesOf, type Template } from './template';

export interface SynthesizedStack {
  readonly name: string;
  readonly template: Template;
  /** The folder of each asset, by its key in the assets bucket. */
  readonly assets: ReadonlyMap<string, string>;
}

export interface Assembly {
  /** Those with a WebhookReceiver. */
  readonly stacks: readonly SynthesizedStack[];
  /** The user's handlers and schemas. */
  readonly sources: readonly string[];
}

interface Artifact {
  readonly type: string;
  readonly dependencies?: string[];
  readonly properties: Record<'templateFile' | 'directoryName' | 'file', string> & { readonly stackName?: string };
}

interface AssetManifest {
  readonly files?: Record<string, { source: { path: string }; destinations: Record<string, { objectKey: string }> }>;
}

/**
 * Runs the CDK app as `cdk synth` would, without any call to AWS. `app` may also be an assembly's folder. If the app
 * fails, `warn` gets its error output.
 */
export async function synthesize(
  app: string | undefined,
  outdir: string,
  warn: (...lines: string[]) => void,
): Promise<Assembly> {
  const optional = <T>(path: string): Partial<T> => (existsSync(path) ? readJson(path) : {});
  const config = optional<{ app: string; context: object }>('cdk.json');
  const command = app ?? config.app;
  if (!command) throw new UserError('There is no cdk.json with an "app" here. Go to your CDK project, or pass --app.');
  if (existsSync(join(command, 'manifest.json'))) return readAssembly(command);

  if (/^\S+\.[cm]?ts$/.test(command))
    throw new UserError(`Say what runs ${command}, as in --app "npx tsx ${command}".`);

  mkdirSync(outdir, { recursive: true });
  for (const file of [SOURCES_FILE, 'manifest.json']) rmSync(join(outdir, file), { force: true });
  const env = {
    CDK_DEFAULT_ACCOUNT: LOCAL_ACCOUNT,
    CDK_DEFAULT_REGION: LOCAL_REGION,
    ...process.env,
    PATH: resolve('node_modules', '.bin') + delimiter + process.env.PATH,
    CDK_OUTDIR: outdir,
    CDK_CONTEXT_JSON: JSON.stringify({ ...optional('cdk.context.json'), ...config.context }),
  };
  const child = spawn(/^\S+\.[cm]?js$/.test(command) ? `node ${command}` : command, {
    shell: true,
    env,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const [errors, [code]] = await Promise.all([text(child.stderr), once(child, 'close')]);
  if (code !== 0) {
    warn(...withoutStackTrace(errors));
    throw new UserError(`The CDK app failed (${command}). Fix the error above.`);
  }
  if (!existsSync(join(outdir, 'manifest.json')))
    throw new UserError(`"${command}" synthesized nothing. Pass a CDK app to --app.`);
  return readAssembly(outdir);
}

/** Node prints an uncaught error with its source line above it and its frames below. */
function withoutStackTrace(errors: string): string[] {
  const lines = errors.split(/\r?\n/);
  const start = Math.max(
    0,
    lines.findIndex((line) => /^\w*Error\b/.test(line)),
  );
  return lines.slice(start).filter((line) => line.trim() && !/^(\s+at |Node\.js v)/.test(line));
}

function readAssembly(folder: string): Assembly {
  const { artifacts = {} } = readJson<{ artifacts?: Record<string, Artifact> }>(join(folder, 'manifest.json'));
  const all = Object.entries(artifacts);
  const nested = all
    .filter(([, { type }]) => type === 'cdk:cloud-assembly')
    .map(([, { properties }]) => readAssembly(join(folder, properties.directoryName)));
  const stacks = all
    .filter(([, { type }]) => type === 'aws:cloudformation:stack')
    .map(([id, { properties, dependencies = [] }]) => ({
      name: properties.stackName ?? id,
      template: readJson<Template>(join(folder, properties.templateFile)),
      assets: new Map(dependencies.flatMap((dependency) => assetsOf(folder, artifacts[dependency]))),
    }))
    .filter(({ template }) => resourcesOf(template).some(([, resource]) => partOf(resource)));
  const listing = join(folder, SOURCES_FILE);
  const sources = existsSync(listing) ? readFileSync(listing, 'utf8').split('\n').filter(Boolean) : [];
  return {
    stacks: [...stacks, ...nested.flatMap((each) => each.stacks)],
    sources: [...sources, ...nested.flatMap((each) => each.sources)],
  };
}

function assetsOf(folder: string, artifact: Artifact | undefined): [string, string][] {
  if (artifact?.type !== 'cdk:asset-manifest') return [];
  const { files = {} } = readJson<AssetManifest>(join(folder, artifact.properties.file));
  return Object.values(files).flatMap(({ source, destinations }) =>
    Object.values(destinations).map(({ objectKey }): [string, string] => [objectKey, resolve(folder, source.path)]),
  );
}

/** The stack of that name, or all of them. */
export function selectStacks(
  { stacks }: Assembly,
  name: string | undefined,
): [SynthesizedStack, ...SynthesizedStack[]] {
  const [first, ...rest] = stacks.filter((stack) => name === undefined || stack.name === name);
  if (first) return [first, ...rest];
  if (stacks.length === 0)
    throw new UserError('The CDK app has no stack with a WebhookReceiver. Add one, or pass another --app.');
  throw new UserError(
    `The CDK app has no receiver in a stack "${name}". Name one of: ${stacks.map((stack) => stack.name).join(', ')}.`,
  );
}
