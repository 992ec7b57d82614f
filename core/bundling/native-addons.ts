import { closeSync, openSync, readSync } from 'node:fs';
import { UserError } from '../errors';
import type { Recipe } from './recipe';

const ELF_MAGIC = 0x7f454c46;
const ELF_MACHINE_OFFSET = 18;
const MACHINES = { arm64: { elf: 183, npm: 'arm64' }, x86_64: { elf: 62, npm: 'x64' } } as const;

function loadsInLambda(path: string, { architecture }: Recipe): boolean {
  const header = Buffer.alloc(ELF_MACHINE_OFFSET + 2);
  const file = openSync(path, 'r');
  try {
    readSync(file, header);
  } finally {
    closeSync(file);
  }
  return header.readUInt32BE(0) === ELF_MAGIC && header.readUInt16LE(ELF_MACHINE_OFFSET) === MACHINES[architecture].elf;
}

/**
 * Throws if a package has native addons and none is for the function. One is enough: a package chooses among its builds,
 * and `gvhook dev` needs the one for this machine.
 */
export function checkAddons(recipe: Recipe, name: string, files: ReadonlyMap<string, string>): void {
  const addons = [...files].filter(([place]) => place.endsWith('.node'));
  // Builds for musl and Android are ELF too, but do not load on Amazon Linux.
  const fits = ([place, source]: [string, string]): boolean =>
    !/musl|android/.test(place) && loadsInLambda(source, recipe);
  if (addons.length === 0 || addons.some(fits)) return;
  const { architecture, prop } = recipe;
  throw new UserError(
    `${name} has no native addon for the function, which is Linux on ${architecture} (found ${addons[0]?.[0]}). ` +
      `Install one with "npm install --os=linux --cpu=${MACHINES[architecture].npm} --libc=glibc" ` +
      `(in pnpm and Yarn, set supportedArchitectures), synthesize on such a machine, set ${prop}.architecture, or use a layer and ${prop}.externalModules.`,
  );
}
