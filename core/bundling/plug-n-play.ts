// Under Yarn's Plug'n'Play there is no node_modules. A table says where each package is, which is mostly inside a zip
// file, and Yarn patches `fs` to read those. A child process without Yarn's NODE_OPTIONS can do neither.
import Module from 'node:module';
import { sep } from 'node:path';

interface PnpApi {
  findPackageLocator(path: string): object | null;
  getPackageInformation(locator: object): { packageDependencies: Map<string, unknown> };
  resolveToUnqualified(name: string, issuer: string, options: { considerBuiltins: boolean }): string;
  resolveVirtual(path: string): string | null;
}

const apiFor = (path: string): PnpApi | null | undefined =>
  (Module as { findPnpApi?: (path: string) => PnpApi | null }).findPnpApi?.(path);

/** Where Yarn has the package for code in `folder`. It may not exist, if it is a build for another platform. */
export function pnpPackage(name: string, folder: string): string | undefined {
  try {
    return apiFor(folder + sep)?.resolveToUnqualified(name, folder + sep, { considerBuiltins: false });
  } catch {
    return undefined;
  }
}

/** The names that code in `folder` may import. Undefined without Plug'n'Play. */
export function pnpDependencies(folder: string): string[] | undefined {
  const api = apiFor(folder + sep);
  const locator = api?.findPackageLocator(folder + sep);
  return api && locator ? [...api.getPackageInformation(locator).packageDependencies.keys()] : undefined;
}

/** Yarn gives a package that has peers a made-up path for each set of them. */
export const withoutVirtual = (path: string): string =>
  (path.includes('__virtual__') && apiFor(path)?.resolveVirtual(path)) || path;
