import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findPackage, placePackages } from '../../core/bundling/installed-packages';
import { pnpDependencies } from '../../core/bundling/plug-n-play';
import { copyFiles, filesOfPackage } from '../../core/bundling/shipped-files';

/** The folder of each set of packages that has been copied out of Yarn's zip files. */
const copies = new Map<string, string>();
process.once('exit', () => {
  for (const root of copies.values()) rmSync(root, { recursive: true, force: true });
});

/** Folders that plain Node can load, for those of the packages and scopes in `names` that code in `folder` has. */
export function findStandIns(names: readonly string[], folder: string): Record<string, string> {
  const declared = pnpDependencies(folder);
  const wanted = declared?.filter((each) => names.some((name) => `${each}/`.startsWith(`${name}/`))) ?? names;
  const found = new Map<string, string>();
  for (const name of wanted) {
    const source = findPackage(name, folder);
    if (source) found.set(name, source);
  }
  if (!declared || found.size === 0) return Object.fromEntries(found);
  const root = copyOf(found);
  return Object.fromEntries([...found.keys()].map((name) => [name, join(root, 'node_modules', name)]));
}

function copyOf(packages: ReadonlyMap<string, string>): string {
  const key = JSON.stringify([...packages]);
  const earlier = copies.get(key);
  if (earlier) return earlier;
  const files = placePackages(packages).flatMap(filesOfPackage);
  const root = mkdtempSync(join(tmpdir(), 'gvhook-packages-'));
  copies.set(key, root);
  copyFiles(new Map(files.filter(([place]) => !place.endsWith('.d.ts'))), root);
  return root;
}
