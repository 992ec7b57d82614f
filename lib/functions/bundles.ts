import { appendFileSync, cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { Annotations, Stack, Stage } from 'aws-cdk-lib';
import { AssetCode, Code, type CodeConfig } from 'aws-cdk-lib/aws-lambda';
import type { Asset } from 'aws-cdk-lib/aws-s3-assets';
import type { Construct } from 'constructs';
import { describeBuildFailure, esbuildOptions, writeBundle } from '../../core/bundling/bundle-entry';
import { bundleSchemas, saveSchemasRecipe } from '../../core/bundling/bundle-schemas';
import { type Recipe, saveRecipe } from '../../core/bundling/recipe';
import { UserError } from '../../core/errors';
import { SchemaError } from '../../core/schemas/schema-files';
import { type FunctionName, LISTS_FILE, SOURCES_FILE } from '../../core/settings';
import { bundledLists } from '../config/settings';
import type { WebhookReceiverProps } from '../props';
import { recipeFor } from './user-code';

// Found through the package's own name, which gives the same folder from the source and from the build. Other processes
// read it, so package.json has `preferUnplugged`, which keeps Yarn from leaving it in a zip file.
const DIST = join(dirname(require.resolve('goodvision-webhooks/package.json')), 'dist');

/** Not the ready-made code, which would commit events without the user's handlers if it were deployed. */
const NOT_BUNDLED = `throw new Error('This stack was synthesized without bundling. Run cdk deploy for it.');\n`;

const esbuild = (): typeof import('esbuild') => require('esbuild');

export type Bundles = Readonly<Record<Exclude<FunctionName, 'callbacks'>, Code> & { callbacks?: Code }>;

/** Leaves its recipe in the cloud assembly, so that `gvhook dev` can bundle it again without a synth. */
class UserCode extends AssetCode {
  constructor(
    folder: string,
    private readonly saveRecipe: (asset: string) => void,
  ) {
    super(folder);
  }

  override bind(scope: Construct): CodeConfig {
    const config = super.bind(scope);
    const { assetPath } = scope.node.findChild('Code') as Asset;
    this.saveRecipe(resolve(Stage.of(scope)?.outdir as string, assetPath));
    return config;
  }
}

/** Builds each function's code, and adds what is wrong with the user's files to `mistakes`. */
export function createBundles(scope: Construct, props: WebhookReceiverProps, mistakes: string[]): Bundles {
  const outdir = Stage.of(scope)?.outdir as string;
  const emptyFolder = (name: string): string => {
    const folder = resolve(outdir, `goodvision.${scope.node.addr}.${name}`);
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    return folder;
  };
  const watch = (sources: string[]): void =>
    appendFileSync(join(outdir, SOURCES_FILE), sources.map((source) => `${resolve(source)}\n`).join(''));
  const isWrong = (prop: string): boolean => mistakes.some((mistake) => new RegExp(`^${prop}[ .]`).test(mistake));
  const lists = (name: FunctionName): Record<string, string> => {
    const found = name === 'receiver' || name === 'processor' ? bundledLists(props)[name] : undefined;
    return found ? { [LISTS_FILE]: JSON.stringify(found) } : {};
  };
  const withLists = (name: FunctionName, folder: string): string => {
    for (const [file, text] of Object.entries(lists(name))) writeFileSync(join(folder, file), text);
    return folder;
  };
  const prebuilt = (name: FunctionName): Code => {
    const built = join(DIST, 'functions', name);
    if (!(LISTS_FILE in lists(name))) return Code.fromAsset(built);
    const folder = emptyFolder(name);
    cpSync(built, folder, { recursive: true });
    return Code.fromAsset(withLists(name, folder));
  };
  const build = (
    prop: 'schemas' | 'handlers' | 'callbacks',
    make: (path: string, folder: string) => Code | undefined,
    path = props[prop],
  ): Code | undefined => {
    if (!path || isWrong(prop)) return undefined;
    const folder = emptyFolder(prop);
    if (!Stack.of(scope).bundlingRequired) {
      writeFileSync(join(folder, 'index.cjs'), NOT_BUNDLED);
      return Code.fromAsset(folder);
    }
    try {
      return make(resolve(path), folder);
    } catch (error) {
      if (!(error instanceof SchemaError || error instanceof UserError)) throw error;
      mistakes.push(`${prop}: ${error.message}`);
      return undefined;
    }
  };
  const userCode = (name: FunctionName, prop: Recipe['prop']) => (entry: string, folder: string) => {
    // With wrong options the entry is still built, so that its own mistakes are reported beside them.
    const options = isWrong(prop) ? undefined : props[prop];
    const recipe = recipeFor({ prop, entry, runtime: join(DIST, 'runtime.js'), texts: lists(name) }, options);
    const { sources, localFiles, warnings } = writeBundle(recipe, compile(recipe), folder);
    watch(sources);
    for (const warning of warnings) Annotations.of(scope).addWarningV2(`goodvision-webhooks:${prop}`, warning);
    return new UserCode(folder, (asset) => saveRecipe(asset, { ...recipe, localFiles }));
  };

  const receiver = build('schemas', (path, folder) => {
    const recipe = { schemas: path, hasCallbacks: Boolean(props.callbacks), resolveDir: DIST };
    cpSync(join(DIST, 'functions', 'receiver'), folder, { recursive: true });
    watch(bundleSchemas(recipe, folder));
    return new UserCode(withLists('receiver', folder), (asset) => saveSchemasRecipe(asset, recipe));
  });
  // Without `handlers` the processor may still need a file, such as the CA of the backend in `forwardTo`.
  const handlers = props.handlers ?? (props.processorProps?.files ? join(DIST, 'no-handlers.js') : undefined);
  return {
    receiver: receiver ?? prebuilt('receiver'),
    processor: build('handlers', userCode('processor', 'processorProps'), handlers) ?? prebuilt('processor'),
    sweeper: prebuilt('sweeper'),
    callbacks: build('callbacks', userCode('callbacks', 'callbackProps')),
  };
}

function compile(recipe: Recipe): Parameters<typeof writeBundle>[1] {
  try {
    return esbuild().buildSync(esbuildOptions(recipe));
  } catch (error) {
    throw new UserError(describeBuildFailure(recipe, error));
  }
}
