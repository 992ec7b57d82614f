import { appendFileSync, cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { Stage } from 'aws-cdk-lib';
import { Code } from 'aws-cdk-lib/aws-lambda';
import type { Construct } from 'constructs';
import type { BuildFailure, BuildOptions, Metafile } from 'esbuild';
import { AGENT_ACTION } from '../../core/protocol/events';
import { readSchemaFiles, SchemaError } from '../../core/schemas/schema-files';
import { type FunctionName, LISTS_FILE, SOURCES_FILE } from '../../core/settings';
import { bundledLists } from '../config/settings';
import type { UserFunctionProps, WebhookReceiverProps } from '../props';

// Found through the package's own name, which gives the same folder from the source and from the build.
const DIST = join(dirname(require.resolve('goodvision-webhooks/package.json')), 'dist');

/** Lets CommonJS packages, the SDK among them, run inside an ES module. */
const COMMONJS_GLOBALS = `{
  const filename = process.getBuiltinModule('node:url').fileURLToPath(import.meta.url);
  globalThis.require = process.getBuiltinModule('node:module').createRequire(filename);
  globalThis.__filename = filename;
  globalThis.__dirname = process.getBuiltinModule('node:path').dirname(filename);
}`;

export type Bundles = Readonly<Record<Exclude<FunctionName, 'callbacks'>, Code> & { callbacks?: Code }>;

/** Builds each function's code, and adds what is wrong with the user's files to `mistakes`. */
export function createBundles(scope: Construct, props: WebhookReceiverProps, mistakes: string[]): Bundles {
  const outdir = Stage.of(scope)?.outdir as string;
  const emptyFolder = (name: string): string => {
    const folder = resolve(outdir, `goodvision.${scope.node.addr}.${name}`);
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    return folder;
  };
  const build = (
    prop: 'schemas' | 'handlers' | 'callbacks',
    make: (path: string, folder: string) => string[],
  ): string | undefined => {
    const path = props[prop];
    if (!path || mistakes.some((mistake) => mistake.startsWith(`${prop} `))) return undefined;
    const folder = emptyFolder(prop);
    try {
      const sources = make(resolve(path), folder);
      appendFileSync(join(outdir, SOURCES_FILE), sources.map((source) => `${resolve(source)}\n`).join(''));
    } catch (error) {
      mistakes.push(`${prop}: ${describe(error)}`);
    }
    return folder;
  };
  const prebuilt = (name: FunctionName): string => join(DIST, 'functions', name);
  const withLists = (name: 'receiver' | 'processor', built: string | undefined): Code => {
    const lists = bundledLists(props)[name];
    if (!lists) return Code.fromAsset(built ?? prebuilt(name));
    const folder = built ?? emptyFolder(name);
    if (!built) cpSync(prebuilt(name), folder, { recursive: true });
    writeFileSync(join(folder, LISTS_FILE), JSON.stringify(lists));
    return Code.fromAsset(folder);
  };

  const receiver = build('schemas', (path, folder) => buildReceiver(path, folder, props));
  const processor = build('handlers', (path, folder) => buildEntry(path, folder, props.processorProps));
  const callbacks = build('callbacks', (path, folder) => buildEntry(path, folder, props.callbackProps));
  return {
    receiver: withLists('receiver', receiver),
    processor: withLists('processor', processor),
    sweeper: Code.fromAsset(prebuilt('sweeper')),
    callbacks: callbacks ? Code.fromAsset(callbacks) : undefined,
  };
}

function buildReceiver(schemas: string, folder: string, { callbacks }: WebhookReceiverProps): string[] {
  const files = readSchemaFiles(schemas);
  for (const name of callbacks ? [`${AGENT_ACTION}.request`, `${AGENT_ACTION}.response`] : []) {
    if (files.some((file) => file.name === name)) continue;
    throw new SchemaError(
      join(schemas, `${name}.json`),
      'is missing, and callbacks needs it. Save the issued schema there.',
    );
  }
  // Loaded here, so that a synth without schemas does not wait for Ajv.
  const {
    compileSchemas,
  }: typeof import('../../core/schemas/compile-schemas') = require('../../core/schemas/compile-schemas');
  cpSync(join(DIST, 'functions', 'receiver'), folder, { recursive: true });
  bundle({
    stdin: { contents: compileSchemas(files), resolveDir: DIST },
    outfile: join(folder, 'schemas.cjs'),
    format: 'cjs',
    minify: true,
  });
  return [schemas, ...files.map(({ path }) => path)];
}

/** Not minified, so that the stack frames in the log have the user's own names. */
function buildEntry(entry: string, folder: string, { externalModules = [] }: UserFunctionProps = {}): string[] {
  const { inputs } = bundle({
    stdin: { contents: `export { handler } from ${JSON.stringify(entry)};`, resolveDir: process.cwd() },
    outfile: join(folder, 'index.mjs'),
    format: 'esm',
    banner: { js: COMMONJS_GLOBALS },
    // The runtime must be of the same release as the construct.
    alias: { 'goodvision-webhooks/runtime': join(DIST, 'runtime.js') },
    external: [...externalModules],
  });
  const isUsers = (path: string): boolean => path !== '<stdin>' && !path.includes('node_modules');
  return Object.keys(inputs).filter((path) => isUsers(path) && !resolve(path).startsWith(DIST));
}

function bundle(options: BuildOptions): Metafile {
  const { buildSync }: typeof import('esbuild') = require('esbuild');
  const common = { bundle: true, platform: 'node', target: 'node20', logLevel: 'silent', metafile: true } as const;
  return buildSync({ ...options, ...common, absWorkingDir: process.cwd() }).metafile;
}

function describe(error: unknown): string {
  if (error instanceof SchemaError) return error.message;
  const { errors } = error as Partial<BuildFailure>;
  if (!errors) throw error;
  const place = ({ location }: BuildFailure['errors'][number]): string =>
    location && location.file !== '<stdin>' ? `${location.file}:${location.line}: ` : '';
  return errors.map((failure) => place(failure) + failure.text).join('; ');
}
