// What cannot be bundled, and the way out. Warnings come from reading the source, which cannot show that a line ever runs.
import { existsSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname, extname, join, posix, relative, resolve, sep } from 'node:path';
import type { BuildFailure, Message, Metafile } from 'esbuild';
import { packageName } from './installed-packages';
import type { Recipe } from './recipe';

/** The innermost package that a path is in. */
const packageOf = (path: string): string | undefined =>
  /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path.replaceAll('\\', '/'))?.[1];

/** Why esbuild failed, with the way out where there is one. Any other error is thrown again. */
export function describeBuildFailure(recipe: Recipe, error: unknown): string {
  const { errors } = error as Partial<BuildFailure>;
  if (!errors) throw error;
  const place = ({ location }: Message): string =>
    location && location.file !== '<stdin>'
      ? `${relative('.', resolve(recipe.projectRoot, location.file))}:${location.line}: `
      : '';
  return errors.map((failure) => [place(failure) + failure.text, ...wayOut(recipe, failure)].join('. ')).join('; ');
}

function wayOut({ prop }: Recipe, { text, location }: Message): string[] {
  const [, extension, file = ''] = /^No loader is configured for "(.+?)" files: (.*)/.exec(text) ?? [];
  const [, missing] = /^Could not resolve "(.+?)"/.exec(text) ?? [];
  const owner = packageOf(file) ?? packageOf(location?.file ?? '');
  const unbundle = `add '${owner}' to ${prop}.nodeModules`;
  if (extension === '.node')
    return [`A native addon cannot be bundled: ${owner ? unbundle : `name its package in ${prop}.nodeModules`}`];
  if (extension) {
    const loader = `{ '${extension}': '${extension === '.wasm' ? 'binary' : 'text'}' }`;
    return [`Set ${prop}.loader to ${loader}${owner ? `, or ${unbundle}` : ''}`];
  }
  if (!missing || missing.startsWith('.')) return missing && owner ? [`To ship it as it is, ${unbundle}`] : [];
  const leaveOut = `add '${packageName(missing)}' to ${prop}.externalModules`;
  return [owner ? `If it is optional, ${unbundle}, or ${leaveOut}` : `Install it, or if a layer has it, ${leaveOut}`];
}

const OWN_FOLDER = String.raw`(?:__dirname|import\.meta\.dirname)`;
/** `join(__dirname, 'a', 'b')`, `__dirname + '/a'`, the same in a template, and `new URL('a', import.meta.url)`. */
const PATH_BESIDE = new RegExp(
  [
    String.raw`${OWN_FOLDER}(\s*\+\s*['"][^'"\n]+['"]|(?:\s*,\s*['"][^'"\n]+['"])+)`,
    String.raw`${OWN_FOLDER}\}(/[\w./-]+)`,
    String.raw`URL\(\s*(['"][^'"\n]+['"])\s*,\s*import\.meta\.url`,
  ].join('|'),
  'g',
);
const LOADS_BY_NAME = /(?<![\w.$]|function )require\(\s*[a-z_$][\w.$]*\s*\)/i;
const LOADS_ADDON = /require\(['"](bindings|node-gyp-build|(@mapbox\/)?node-pre-gyp)['"]\)/;

/** The paths, from a source file's folder, that it names and that exist. */
function filesBeside(source: string, code: string): string[] {
  return [...code.matchAll(PATH_BESIDE)]
    .map(
      ([, list, template, url]) =>
        template ??
        (list ?? url ?? '')
          .split(/['"]/)
          .filter((_, at) => at % 2)
          .join('/'),
    )
    .map((path) => posix.join('.', path))
    .filter((path) => !/^[./]*$/.test(path) && existsSync(join(dirname(source), path)));
}

/** What the bundled `inputs` will look for at run time and not find. `has` takes a path from the bundle's folder. */
export function missingAtRunTime(recipe: Recipe, inputs: readonly string[], has: (path: string) => boolean): string[] {
  const { prop, projectRoot } = recipe;
  const warnings = new Map<string, string>();
  for (const source of inputs.filter((path) => /^\.[cm]?[jt]sx?$/.test(extname(path)) && existsSync(path))) {
    const code = readFileSync(source, 'utf8').replace(/^\s*(\/\/|\/?\*).*/gm, '');
    const owner = packageOf(relative(projectRoot, source));
    const name = owner ?? relative('.', source);
    const unbundle = `Add '${owner}' to ${prop}.nodeModules`;
    for (const path of filesBeside(source, code).filter((path) => !has(path) || path.startsWith('..'))) {
      const first = /^(\.\.\/)*[^/]+/.exec(path)?.[0] as string;
      const top = relative('.', join(dirname(source), first)).replaceAll(sep, '/');
      const move = path.startsWith('..') ? ', and read it from beside the bundle, without ../' : '';
      const fix = owner ? unbundle : `Add '${top}' to ${prop}.files${move}`;
      warnings.set(owner ?? top, `${name} reads ${path}, which the function will not have. ${fix}.`);
    }
    if (owner && LOADS_ADDON.test(code)) warnings.set(name, `${name} loads a native addon. ${unbundle}.`);
    else if (!warnings.has(name) && !recipe.nodeModules?.length && !recipe.hasLayers && LOADS_BY_NAME.test(code))
      warnings.set(name, `${name} loads a module by a name that bundling cannot see. Add that to ${prop}.nodeModules.`);
  }
  return [...warnings.values()];
}

/** Lambda's runtime has the SDK. Anything else that is left out and imported at the top must come from a layer. */
export function missingImports({ hasLayers, prop }: Recipe, { outputs }: Metafile, folder: string): string[] {
  const imported = Object.values(outputs)
    .flatMap(({ imports }) => imports)
    .filter(({ kind, path }) => kind === 'import-statement' && !isBuiltin(path) && !/^(\.|\/|@aws-sdk\/)/.test(path))
    .map(({ path }) => packageName(path));
  return [...new Set(hasLayers ? [] : imported)]
    .filter((name) => !existsSync(join(folder, 'node_modules', name)))
    .map((name) => `${name} is imported but left out, and ${prop} has no layers. Move it to ${prop}.nodeModules.`);
}

/** esbuild knows no types, so it cannot write the metadata that TypeORM and NestJS read. */
export function missingMetadata({ tsconfig, projectRoot }: Recipe, bundle: string): string[] {
  const path = tsconfig ?? join(projectRoot, 'tsconfig.json');
  const asks =
    existsSync(path) && /^(?![ \t]*\/[/*]).*"emitDecoratorMetadata"\s*:\s*true/m.test(readFileSync(path, 'utf8'));
  if (!asks || !bundle.includes('__decorateClass')) return [];
  return [
    "emitDecoratorMetadata has no effect in a bundle. Give each decorator its type, as in @Column('text'), or compile with tsc and name the .js file.",
  ];
}
