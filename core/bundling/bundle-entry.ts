import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { BuildOptions, BuildResult, Metafile, OutputFile } from 'esbuild';
import { missingAtRunTime, missingImports, missingMetadata } from './advice';
import { BUNDLE_URL, DEFINE_BUNDLE_URL, mapStackTraces, PLAIN_EXPORTS, REQUIRE } from './banner';
import { packageName } from './installed-packages';
import { DRAINER_FOLDER, WARM_UP_LINE } from './processor-bundle';
import type { Recipe } from './recipe';
import { checkSize, drainerFiles, ownFiles, packageFiles } from './shipped-files';

export { describeBuildFailure } from './advice';

type Options = BuildOptions & { metafile: true; write: false };

interface Bundled {
  /** The user's own files that went into it. */
  readonly sources: string[];
  /** What is likely to fail in Lambda, each with its fix. */
  readonly warnings: string[];
}

/** What the package's folder is called in a bundle and its map, wherever it is installed. */
const DIST_NAME = 'node_modules/goodvision-webhooks/dist';

/** The package's own entries, of the same release as the construct. */
const ownEntries = ({ runtime }: Recipe): Record<string, string> => ({
  'goodvision-webhooks/runtime': runtime,
  'goodvision-webhooks/client': join(dirname(runtime), 'client.mjs'),
});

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
    alias: ownEntries(recipe),
    external: [`./${DRAINER_FOLDER}/*`, ...externalModules, ...nodeModules],
    sourcemap: sourceMap && 'linked',
    sourcesContent: false,
    banner: { js: banner.filter(Boolean).join('\n') },
    footer: {
      js: [!isEsm && PLAIN_EXPORTS, recipe.footer, recipe.prop === 'processorProps' && WARM_UP_LINE[format]]
        .filter(Boolean)
        .join('\n'),
    },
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
  const written = new Map<string, string | Uint8Array>(Object.entries(recipe.texts));
  for (const file of outputFiles) written.set(basename(file.path), contentsOf(recipe, file, forDebugger));
  const own = ownFiles(recipe, [...written.keys(), DRAINER_FOLDER]);
  const shipped = new Map([...own, ...drainerFiles(recipe), ...packageFiles(recipe, importersOf(recipe, metafile))]);
  const bundleBytes = outputFiles.reduce((sum, { contents }) => sum + contents.length, 0);
  checkSize(recipe, shipped, bundleBytes);

  mkdirSync(folder, { recursive: true });
  for (const [name, contents] of written) writeFileSync(join(folder, name), contents);
  for (const [place, source] of shipped) {
    mkdirSync(dirname(join(folder, place)), { recursive: true });
    copyFileSync(source, join(folder, place));
  }

  const inputs = Object.keys(metafile.inputs)
    .filter((path) => !/^<|^\(disabled\)/.test(path))
    .map((path) => resolve(recipe.projectRoot, path))
    .filter((path) => !Object.values(ownEntries(recipe)).includes(path));
  const code = outputFiles.find(({ path }) => /index\.[cm]js$/.test(path))?.text ?? '';
  return {
    sources: [...inputs.filter((path) => !fromRoot(recipe, path).includes('node_modules/')), ...own.values()],
    warnings: [
      ...missingAtRunTime(recipe, inputs, folder),
      ...missingImports(recipe, metafile, folder),
      ...missingMetadata(recipe, code),
    ],
  };
}

function contentsOf(recipe: Recipe, file: OutputFile, forDebugger: boolean): string | Uint8Array {
  if (!/^index\.[cm]js(\.map)?$/.test(basename(file.path))) return file.contents;
  let { text } = file;
  for (const entry of Object.values(ownEntries(recipe))) {
    const [path, name] = [fromRoot(recipe, entry), `${DIST_NAME}/${basename(entry)}`];
    text = text.replaceAll(`// ${path}\n`, `// ${name}\n`).replaceAll(`"${path}"`, `"${name}"`);
  }
  if (!forDebugger || !file.path.endsWith('.map')) return text;
  return JSON.stringify({ ...JSON.parse(text), sourceRoot: `${pathToFileURL(recipe.projectRoot)}/` });
}

/** The files that import each package that is not bundled. */
function importersOf({ projectRoot }: Recipe, { inputs }: Metafile): Map<string, string[]> {
  const importers = new Map<string, string[]>();
  for (const [file, { imports }] of Object.entries(inputs)) {
    for (const name of imports.flatMap(({ external, path }) => (external ? packageName(path) : []))) {
      if (!importers.has(name)) importers.set(name, []);
      importers.get(name)?.push(resolve(projectRoot, file));
    }
  }
  return importers;
}
