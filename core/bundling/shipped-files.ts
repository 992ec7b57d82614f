import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { UserError } from '../errors';
import { filesIn, findPackage, type PlacedPackage, placePackages } from './installed-packages';
import { checkAddons } from './native-addons';
import { DRAINER_FOLDER } from './processor-bundle';
import type { Recipe } from './recipe';

/** The source of each file on this machine, by its path in the function. */
type ShippedFiles = Map<string, string>;

const MB = 1024 * 1024;
const LAMBDA_LIMIT = 250 * MB;

/** What `files` names. `taken` are the names that the bundle itself has. */
export function ownFiles({ files = [], prop }: Recipe, taken: readonly string[]): ShippedFiles {
  // Lambda would load index.js in place of the bundle. Lower case, since some file systems ignore case.
  const reserved = [...taken, 'index.js', 'index.mjs', 'index.cjs', 'node_modules'];
  const owners = new Map(reserved.map((name) => [name.toLowerCase(), 'the bundle']));
  return new Map(
    [...new Set(files)].flatMap((path): [string, string][] => {
      const name = basename(path);
      const owner = owners.get(name.toLowerCase());
      if (owner)
        throw new UserError(
          `${prop}.files: ${path} and ${owner} both need the name ${name}. Rename it, or name the folder that holds it.`,
        );
      owners.set(name.toLowerCase(), path);
      if (!existsSync(path)) throw new UserError(`${prop}.files: ${path} does not exist.`);
      if (!statSync(path).isDirectory()) return [[name, path]];
      return filesIn(path, ['.git']).map((file) => [`${name}/${file}`, join(path, file)]);
    }),
  );
}

/** Only a processor has any. */
export function drainerFiles({ prop, runtime }: Recipe): ShippedFiles {
  const folder = join(dirname(runtime), DRAINER_FOLDER);
  const files = prop === 'processorProps' ? filesIn(folder, []) : [];
  return new Map(files.map((file) => [`${DRAINER_FOLDER}/${file}`, join(folder, file)]));
}

/** What `nodeModules` names. `importers` are the files in the bundle that import a package, by its name. */
export function packageFiles(recipe: Recipe, importers: ReadonlyMap<string, string[]>): ShippedFiles {
  const roots = new Map<string, string>();
  for (const name of recipe.nodeModules ?? []) roots.set(name, rootPackage(recipe, name, importers.get(name) ?? []));
  const families = new Map<string, ShippedFiles>();
  for (const placed of [...placePackages(roots), ...generatedPackages(roots)]) {
    const { name, source, place, partOf = name } = placed;
    const family = families.get(partOf) ?? new Map();
    families.set(partOf, family);
    for (const file of filesIn(source, ['node_modules', '.git'])) family.set(`${place}/${file}`, join(source, file));
  }
  for (const [name, files] of families) checkAddons(recipe, name, files);
  return new Map([...families.values()].flatMap((files) => [...files]));
}

/** In a monorepo or under pnpm, only the file that imports a package may be able to find it. */
function rootPackage({ entry, prop }: Recipe, name: string, importers: string[]): string {
  const [found, other] = new Set(importers.flatMap((file) => findPackage(name, dirname(file)) ?? []));
  if (other)
    throw new UserError(
      `${prop}.nodeModules: the bundle imports two copies of ${name} (${found} and ${other}), and can have one beside it. ` +
        'Run npm dedupe, or also name the package that imports the other.',
    );
  const folder = found ?? findPackage(name, dirname(entry));
  if (!folder) throw new UserError(`${prop}.nodeModules: ${name} is not installed for ${entry}. Install it.`);
  return folder;
}

/** `prisma generate` writes the client and its engines to a folder that no package.json names. */
function generatedPackages(roots: ReadonlyMap<string, string>): PlacedPackage[] {
  const client = roots.get('@prisma/client');
  const source = client && findPackage('.prisma', client);
  return source ? [{ name: 'The generated Prisma client', source, place: 'node_modules/.prisma' }] : [];
}

/** Throws before anything is copied if Lambda would refuse the function. */
export function checkSize({ prop }: Recipe, shipped: ShippedFiles, bundleBytes: number): void {
  const sizes = new Map([['the bundle', bundleBytes]]);
  for (const [place, source] of shipped) {
    const top = /^(node_modules\/(@[^/]+\/)?)?[^/]+/.exec(place)?.[0] as string;
    sizes.set(top, (sizes.get(top) ?? 0) + statSync(source).size);
  }
  const total = [...sizes.values()].reduce((sum, size) => sum + size);
  if (total <= LAMBDA_LIMIT) return;
  const megabytes = (bytes: number): string => `${Math.ceil(bytes / MB)} MB`;
  const largest = [...sizes].sort(([, a], [, b]) => b - a).slice(0, 3);
  throw new UserError(
    `The function would be ${megabytes(total)}, and Lambda takes ${megabytes(LAMBDA_LIMIT)} with its layers. ` +
      `The largest parts are ${largest.map(([name, size]) => `${name} (${megabytes(size)})`).join(', ')}. ` +
      `Name less in ${prop}.files and ${prop}.nodeModules.`,
  );
}
