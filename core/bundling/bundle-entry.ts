import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { BuildOptions, BuildResult, Metafile, OutputFile } from 'esbuild';
import { missingAtRunTime, missingImports, missingMetadata } from './advice';
import { BUNDLE_URL, DEFINE_BUNDLE_URL, mapStackTraces, PLAIN_EXPORTS, REQUIRE } from './banner';
import { packageName } from './installed-packages';
import { withoutVirtual } from './plug-n-play';
import { foreignEngines, missingEngines, prismaFiles, unusedEngines } from './prisma';
import { DRAINER_FOLDER, WARM_UP_LINE } from './processor-bundle';
import type { Recipe } from './recipe';
import { checkSize, copyFiles, drainerFiles, ownFiles, packageFiles } from './shipped-files';

export { describeBuildFailure } from './advice';

type Options = BuildOptions & { metafile: true; write: false };

interface Bundled {
  /** The user's own files that went into it. */
  readonly sources: string[];
  readonly localFiles: Recipe['localFiles'];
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
  const imports = importsOf(recipe, metafile);
  const inputs = [...imports.keys()].filter((path) => !Object.values(ownEntries(recipe)).includes(path));
  const code = outputFiles.find(({ path }) => /index\.[cm]js$/.test(path))?.text ?? '';
  const names = portableNames(recipe, inputs);
  const written = new Map<string, string | Uint8Array>(Object.entries(recipe.texts));
  for (const file of outputFiles) written.set(basename(file.path), contentsOf(recipe, file, names, forDebugger));

  const own = ownFiles(recipe, [...written.keys(), DRAINER_FOLDER]);
  const shipped = new Map([
    ...prismaFiles(code, inputs),
    ...own,
    ...drainerFiles(recipe),
    ...packageFiles(recipe, imports),
  ]);
  const localFiles = foreignEngines(recipe, shipped);
  for (const [place] of [...localFiles, ...unusedEngines(code, shipped)]) if (!own.has(place)) shipped.delete(place);
  const bundleBytes = outputFiles.reduce((sum, { contents }) => sum + contents.length, 0);
  checkSize(recipe, shipped, bundleBytes);

  mkdirSync(folder, { recursive: true });
  for (const [name, contents] of written) writeFileSync(join(folder, name), contents);
  copyFiles(shipped, folder);

  const ownInputs = inputs.filter((path) => !fromRoot(recipe, path).includes('node_modules/'));
  return {
    sources: [...ownInputs.map(withoutVirtual), ...own.values()],
    localFiles: Object.fromEntries(localFiles),
    warnings: [
      ...missingAtRunTime(recipe, inputs, (path) => localFiles.has(path) || existsSync(join(folder, path))),
      ...missingEngines(recipe, code, shipped),
      ...missingImports(recipe, metafile, folder),
      ...missingMetadata(recipe, code),
    ],
  };
}

/** What a bundle and its map call the files whose paths depend on where the project or Yarn's cache is, by those paths. */
function portableNames(recipe: Recipe, inputs: readonly string[]): Map<string, string> {
  const named = (path: string, name: string): [string, string] => [fromRoot(recipe, path), name];
  const outsideYarn = (path: string): string =>
    fromRoot(recipe, withoutVirtual(path)).replace(/^.*(\.zip|\.yarn\/unplugged\/[^/]+)\/(?=node_modules\/)/, '');
  return new Map([
    ...inputs.map((path) => named(path, outsideYarn(path))),
    ...Object.values(ownEntries(recipe)).map((path) => named(path, `${DIST_NAME}/${basename(path)}`)),
  ]);
}

function contentsOf(
  recipe: Recipe,
  file: OutputFile,
  names: ReadonlyMap<string, string>,
  forDebugger: boolean,
): string | Uint8Array {
  if (!/^index\.[cm]js(\.map)?$/.test(basename(file.path))) return file.contents;
  // esbuild writes a path as a whole comment or a whole string.
  const text = file.text.replace(/(?<=\/\/ |")[^"\n]+/g, (path) => names.get(path) ?? path);
  if (!forDebugger || !file.path.endsWith('.map')) return text;
  return JSON.stringify({ ...JSON.parse(text), sourceRoot: `${pathToFileURL(recipe.projectRoot)}/` });
}

/** Each file in the bundle, with the packages that it imports and that are not bundled. */
function importsOf({ projectRoot }: Recipe, { inputs }: Metafile): Map<string, string[]> {
  return new Map(
    Object.entries(inputs)
      .filter(([file]) => !/^<|^\(disabled\)/.test(file))
      .map(([file, { imports }]) => [
        resolve(projectRoot, file),
        imports.flatMap(({ external, path }) => (external ? packageName(path) : [])),
      ]),
  );
}
