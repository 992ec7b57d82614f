import { copyFileSync, existsSync, mkdirSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { UserError } from '../errors';
import { filesIn, findPackage, type PlacedPackage, placePackages } from './installed-packages';
import { checkAddons } from './native-addons';
import { DRAINER_FOLDER } from './processor-bundle';
import type { Recipe } from './recipe';

/** The source of each file on this machine, by its path in the function. */
export type ShippedFiles = Map<string, string>;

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

/** What `nodeModules` names. `imports` has the packages that each file in the bundle imports from outside it. */
export function packageFiles(recipe: Recipe, imports: ReadonlyMap<string, string[]>): ShippedFiles {
  const packages = placePackages(
    new Map(recipe.nodeModules?.map((name) => [name, rootPackage(recipe, name, imports)])),
  );
  const families = new Map<string, ShippedFiles>();
  for (const placed of [...packages, ...packages.flatMap(generatedPackages)]) {
    const { name, partOf = name } = placed;
    const family = families.get(partOf) ?? new Map();
    families.set(partOf, family);
    for (const [place, source] of filesOfPackage(placed)) family.set(place, source);
  }
  for (const [name, files] of families) checkAddons(recipe, name, files);
  return new Map([...families.values()].flatMap((files) => [...files]));
}

export const filesOfPackage = ({ source, place }: PlacedPackage): [string, string][] =>
  filesIn(source, ['node_modules', '.git']).map((file) => [`${place}/${file}`, join(source, file)]);

/**
 * Under pnpm and Yarn, only the part of a workspace that depends on a package can find it. So it is looked for from the
 * files that import it, then from the entry, and then from the rest: nothing imports a driver that is loaded by name.
 */
function rootPackage({ entry, prop }: Recipe, name: string, imports: ReadonlyMap<string, string[]>): string {
  const foundFrom = (files: string[]): string[] =>
    [...new Set(files.map(dirname))].flatMap((folder) => findPackage(name, folder) ?? []);
  const files = [...imports.keys()];
  const [found, other] = new Set(foundFrom(files.filter((file) => imports.get(file)?.includes(name))));
  if (other)
    throw new UserError(
      `${prop}.nodeModules: the bundle imports two copies of ${name} (${found} and ${other}), and can have one beside it. ` +
        'Run npm dedupe, or also name the package that imports the other.',
    );
  const folder = found ?? foundFrom([entry])[0] ?? foundFrom(files)[0];
  if (!folder) throw new UserError(`${prop}.nodeModules: ${name} is not installed for ${entry}. Install it.`);
  return folder;
}

/** `prisma generate` writes the client and its engines to a folder that no package.json names. */
function generatedPackages(client: PlacedPackage): PlacedPackage[] {
  const source = client.name === '@prisma/client' && findPackage('.prisma', client.source);
  const place = client.place.replace(/@prisma\/client$/, '.prisma');
  return source ? [{ name: 'The generated Prisma client', source, place }] : [];
}

export function copyFiles(files: ShippedFiles, folder: string): void {
  for (const [place, source] of files) {
    mkdirSync(dirname(join(folder, place)), { recursive: true });
    copyFileSync(source, join(folder, place));
  }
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
