import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { BundledPackage } from './bundled-packages';

/** The licences of the packages that were bundled into dist, each text once. */
export function thirdPartyNotices(packages: readonly BundledPackage[]): string {
  const packagesByLicence = new Map<string, string[]>();
  for (const { folder, name, license } of packages) {
    const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
    const text = file ? readFileSync(join(folder, file), 'utf8').trim() : `Licence: ${license}`;
    packagesByLicence.set(text, [...(packagesByLicence.get(text) ?? []), name]);
  }
  return [...packagesByLicence]
    .map(([text, names]) => `${names.join('\n')}\n\n${text}\n`)
    .join(`\n${'-'.repeat(80)}\n\n`);
}
