import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Metafile } from 'esbuild';

export interface BundledPackage {
  readonly folder: string;
  readonly name: string;
  readonly version: string;
  readonly license?: string;
  /** The files in dist that have code of it. */
  readonly outputs: readonly string[];
}

/** Only those of which esbuild has kept something. */
export function bundledPackages(builds: readonly Metafile[]): BundledPackage[] {
  const outputsByFolder = new Map<string, Set<string>>();
  for (const [output, { inputs }] of builds.flatMap(({ outputs }) => Object.entries(outputs))) {
    for (const [path, { bytesInOutput }] of Object.entries(inputs)) {
      const folder = bytesInOutput > 0 && /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0];
      if (folder) outputsByFolder.set(folder, (outputsByFolder.get(folder) ?? new Set()).add(output));
    }
  }
  return [...outputsByFolder.keys()].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    return { folder, name, version, license, outputs: [...(outputsByFolder.get(folder) ?? [])] };
  });
}
