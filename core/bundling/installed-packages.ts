import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { UserError } from '../errors';
import { readJson } from '../files';
import { pnpPackage } from './plug-n-play';

interface Manifest {
  readonly dependencies?: object;
  readonly optionalDependencies?: object;
  readonly peerDependencies?: object;
  readonly peerDependenciesMeta?: Record<string, { optional?: boolean }>;
}

export interface PlacedPackage {
  readonly name: string;
  /** Its real folder on this machine. */
  readonly source: string;
  /** Its folder in the function, such as `node_modules/a/node_modules/b`. */
  readonly place: string;
  /** The package that it is an optional part of. Builds for each platform are published that way. */
  readonly partOf?: string;
}

/** `pg` for `pg/lib/client`. */
export const packageName = (specifier: string): string =>
  specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/');

/** The real folder of the package that code in `folder` gets. Node's own search refuses packages with `exports`. */
export function findPackage(name: string, folder: string): string | undefined {
  const found = pnpPackage(name, folder) ?? inNodeModules(name, folder);
  return found && existsSync(found) ? realpathSync(resolve(found)) : undefined;
}

function inNodeModules(name: string, folder: string): string | undefined {
  const candidate = join(folder, 'node_modules', name);
  if (existsSync(candidate)) return candidate;
  return dirname(folder) === folder ? undefined : inNodeModules(name, dirname(folder));
}

/**
 * Lays out the packages and all that they depend on, with no links, so that each finds the version that it finds here.
 * A package goes at the top unless another version of it would be found first.
 */
export function placePackages(roots: ReadonlyMap<string, string>): PlacedPackage[] {
  const placed = new Map<string, PlacedPackage>();
  const under = (parent: string, name: string): string => `${parent && `${parent}/`}node_modules/${name}`;
  const seenFrom = (parent: string, name: string): PlacedPackage | undefined =>
    placed.get(under(parent, name)) ??
    (parent ? seenFrom(parent.slice(0, Math.max(0, parent.lastIndexOf('/node_modules/'))), name) : undefined);

  for (const [name, source] of roots) placed.set(under('', name), { name, source, place: under('', name) });
  // The loop also visits what it adds.
  for (const parent of placed.values()) {
    for (const [name, kind] of dependenciesOf(parent.source)) {
      const source = findPackage(name, parent.source);
      if (!source && kind === 'needed')
        throw new UserError(`${parent.name} needs ${name}, which is not installed. Install your packages again.`);
      const seen = seenFrom(parent.place, name);
      if (!source || seen?.source === source) continue;
      const place = under(seen ? parent.place : '', name);
      if (place.length > 1000) throw new UserError(`Versions of ${name} need each other in a circle. Run npm dedupe.`);
      placed.set(place, { name, source, place, partOf: kind === 'optional' ? parent.name : undefined });
    }
  }
  return [...placed.values()];
}

/** An optional peer is left out: it is often a tool such as TypeScript, and the user names the one driver they use. */
export function dependenciesOf(folder: string): Map<string, 'needed' | 'optional' | 'peer'> {
  const path = join(folder, 'package.json');
  const manifest = existsSync(path) ? readJson<Manifest>(path) : {};
  const peers = Object.keys(manifest.peerDependencies ?? {});
  return new Map<string, 'needed' | 'optional' | 'peer'>([
    ...peers.filter((name) => !manifest.peerDependenciesMeta?.[name]?.optional).map((name) => [name, 'peer'] as const),
    ...Object.keys(manifest.dependencies ?? {}).map((name) => [name, 'needed'] as const),
    ...Object.keys(manifest.optionalDependencies ?? {}).map((name) => [name, 'optional'] as const),
  ]);
}

/** The files below a folder, as paths from it. Links are followed, but not round in a circle. */
export function filesIn(folder: string, skip: readonly string[] = [], above: readonly string[] = []): string[] {
  const real = realpathSync(folder);
  if (above.includes(real)) return [];
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    const target = entry.isSymbolicLink() ? statSync(path, { throwIfNoEntry: false }) : entry;
    if (skip.includes(entry.name)) return [];
    if (target?.isDirectory()) return filesIn(path, skip, [...above, real]).map((file) => `${entry.name}/${file}`);
    return target?.isFile() ? [entry.name] : [];
  });
}
