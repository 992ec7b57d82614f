import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { BuildFailure, BuildOptions, BuildResult, Message } from 'esbuild';
import { BUNDLE_URL, DEFINE_BUNDLE_URL, mapStackTraces, REQUIRE } from './banner';
import type { Recipe } from './recipe';

type Options = BuildOptions & { metafile: true; write: false };

export interface Bundled {
  /** The user's own files that went into it. */
  readonly sources: string[];
  /** What is likely to fail in Lambda, each with its fix. */
  readonly warnings: string[];
}

/** What the runtime is called in a bundle and its map, wherever the package is installed. */
const RUNTIME_NAME = 'node_modules/goodvision-webhooks/dist/runtime.js';

const fromRoot = ({ projectRoot }: Recipe, path: string): string => relative(projectRoot, path).replaceAll(sep, '/');

/** For esbuild's `build`, `buildSync` or `context`. They write nothing: give the result to `writeBundle`. */
export function esbuildOptions(recipe: Recipe): Options {
  const { format = 'esm', sourceMap = true, minify, externalModules = [], nodeModules = [] } = recipe;
  const isEsm = format === 'esm';
  const banner = [
    isEsm ? REQUIRE : DEFINE_BUNDLE_URL,
    sourceMap && mapStackTraces(isEsm ? 'import.meta.url' : BUNDLE_URL),
    recipe.banner,
  ];
  const otherFormatsNames: Record<string, string> = isEsm
    ? { __dirname: 'import.meta.dirname', __filename: 'import.meta.filename' }
    : { 'import.meta.dirname': '__dirname', 'import.meta.filename': '__filename', 'import.meta.url': BUNDLE_URL };
  return {
    stdin: {
      contents: `export { handler } from ${JSON.stringify(`./${fromRoot(recipe, recipe.entry)}`)};`,
      resolveDir: recipe.projectRoot,
    },
    absWorkingDir: recipe.projectRoot,
    // As if it were written there, so that the map's paths start there too.
    outfile: join(recipe.projectRoot, isEsm ? 'index.mjs' : 'index.cjs'),
    allowOverwrite: true,
    write: false,
    metafile: true,
    bundle: true,
    platform: 'node',
    logLevel: 'silent',
    format,
    // `gvhook dev` runs the bundle on the user's own Node.
    target: recipe.target ?? 'node20',
    alias: { 'goodvision-webhooks/runtime': recipe.runtime },
    external: [...externalModules, ...nodeModules],
    sourcemap: sourceMap && 'linked',
    sourcesContent: false,
    banner: { js: banner.filter(Boolean).join('\n') },
    footer: { js: recipe.footer ?? '' },
    define: { ...otherFormatsNames, ...recipe.define },
    minify,
    keepNames: recipe.keepNames ?? minify,
    loader: recipe.loader,
    tsconfig: recipe.tsconfig,
    inject: recipe.inject?.slice(),
    mainFields: recipe.mainFields?.slice(),
    conditions: recipe.conditions?.slice(),
  };
}

/**
 * Fills an empty `folder` with the function's code, or throws a UserError. With `forDebugger`, the map says where the
 * project is on this machine.
 */
export function writeBundle(
  recipe: Recipe,
  { outputFiles, metafile }: BuildResult<Options>,
  folder: string,
  { forDebugger = false } = {},
): Bundled {
  mkdirSync(folder, { recursive: true });
  const runtime = fromRoot(recipe, recipe.runtime);
  for (const file of outputFiles) {
    const name = basename(file.path);
    let contents: string | Uint8Array = file.contents;
    if (/^index\.[cm]js(\.map)?$/.test(name)) {
      contents = file.text
        .replace(`// ${runtime}\n`, `// ${RUNTIME_NAME}\n`)
        .replace(`"${runtime}"`, `"${RUNTIME_NAME}"`);
      if (forDebugger && name.endsWith('.map'))
        contents = contents.replace('{', `{"sourceRoot":${JSON.stringify(`${pathToFileURL(recipe.projectRoot)}/`)},`);
    }
    writeFileSync(join(folder, name), contents);
  }
  for (const [name, text] of Object.entries(recipe.texts)) writeFileSync(join(folder, name), text);
  const inputs = Object.keys(metafile.inputs)
    .filter((path) => !/^<|^\(disabled\)/.test(path))
    .map((path) => resolve(recipe.projectRoot, path))
    .filter((path) => dirname(path) !== dirname(recipe.runtime));
  const own = inputs.filter((path) => !fromRoot(recipe, path).includes('node_modules/'));
  return { sources: own, warnings: [] };
}

/** Why esbuild failed, with the way out where there is one. Any other error is thrown again. */
export function describeBuildFailure(recipe: Recipe, error: unknown): string {
  const { errors } = error as Partial<BuildFailure>;
  if (!errors) throw error;
  const place = ({ location }: Message): string =>
    location && location.file !== '<stdin>'
      ? `${relative('.', resolve(recipe.projectRoot, location.file))}:${location.line}: `
      : '';
  return errors.map((failure) => place(failure) + failure.text).join('; ');
}
