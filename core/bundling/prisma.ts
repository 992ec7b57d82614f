// Prisma's client is bundled like any other code, but it may read its engine from a file, and its packages hold an engine
// for each database and platform. The generated code names those that it can load.
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { UserError } from '../errors';
import type { Recipe } from './recipe';
import type { ShippedFiles } from './shipped-files';

const ENGINE_NAME = /(?:(?:lib)?query[_-]engine-|query_(?:compiler|engine)\w*_bg\.)[\w.-]+(?=["'`])/g;
const WASM_ENGINE = /^query_(compiler|engine)\w*_bg\.(\w+\.)?wasm/;
const NATIVE_ENGINE = /^(lib)?query[_-]engine-(darwin|debian|rhel|linux|windows)/;
const LAMBDA_TARGETS = { arm64: 'linux-arm64-openssl-3.0.x', x86_64: 'rhel-openssl-3.0.x' } as const;
/** These name engines that a client on Node does not load. */
const NAMES_OTHER_ENGINES = /node_modules\/@prisma\/client\/|\/wasm-[\w-]+-loader\.mjs$/;

/** Prisma's command line chooses among its own engines in another way. */
const COMMAND_LINE = /node_modules\/(prisma|@prisma\/engines)\//;

const enginesNamedIn = (code: string): string[] => code.match(ENGINE_NAME) ?? [];
const enginesAmong = (files: ShippedFiles, kind: RegExp): [string, string][] =>
  [...files].filter(([place]) => kind.test(basename(place)) && !COMMAND_LINE.test(place));

/** The engines that the clients among a bundle's `inputs` look for beside it. */
export function prismaFiles(code: string, inputs: readonly string[]): ShippedFiles {
  const names = new Set(enginesNamedIn(code).filter((name) => name.endsWith('.wasm') || NATIVE_ENGINE.test(name)));
  const files: ShippedFiles = new Map();
  for (const folder of new Set(inputs.map(dirname))) {
    for (const name of [...names].filter((name) => existsSync(join(folder, name)))) {
      const [source, other] = [join(folder, name), files.get(name)];
      if (other && !readFileSync(other).equals(readFileSync(source)))
        throw new UserError(
          `The Prisma clients in ${dirname(other)} and ${folder} each need their own ${name} beside the bundle. ` +
            'Generate one of them with provider = "prisma-client" and engineType = "client".',
        );
      files.set(name, source);
      // A client takes the folder that has a file of this name for its own. It does not read the file.
      if (existsSync(join(folder, 'schema.prisma'))) files.set('schema.prisma', join(folder, 'schema.prisma'));
    }
  }
  return files;
}

/** The WebAssembly engines among `files` that neither the bundle's `code` nor an unbundled client names. */
export function unusedEngines(code: string, files: ShippedFiles): ShippedFiles {
  const engines = enginesAmong(files, WASM_ENGINE);
  if (engines.length === 0) return new Map();
  const scripts = [...files].filter(([place]) => /\.[cm]?js$/.test(place) && !NAMES_OTHER_ENGINES.test(place));
  const named = new Set([code, ...scripts.map(([, source]) => readFileSync(source, 'utf8'))].flatMap(enginesNamedIn));
  return new Map(engines.filter(([place]) => !named.has(basename(place))));
}

/** The native engines among `files` that are for other machines than Lambda's. Throws if they are all there is. */
export function foreignEngines({ architecture, hasLayers }: Recipe, files: ShippedFiles): ShippedFiles {
  const target = LAMBDA_TARGETS[architecture];
  const engines = enginesAmong(files, NATIVE_ENGINE);
  const foreign = engines.filter(([place]) => !basename(place).includes(target));
  if (foreign.length > 0 && foreign.length === engines.length && !hasLayers)
    throw new UserError(
      `Prisma has no engine for the function. In the schema's generator, add "${target}" to binaryTargets, or set ` +
        'engineType = "client" and use a driver adapter. Then run prisma generate.',
    );
  return new Map(foreign);
}

/** A client that was compiled or copied to another folder has left its engine behind. */
export function missingEngines({ architecture, hasLayers, prop }: Recipe, code: string, files: ShippedFiles): string[] {
  const shipped = new Set([...files.keys()].map((place) => basename(place)));
  return [...new Set(hasLayers ? [] : enginesNamedIn(code))]
    .filter((name) => (name.endsWith('.wasm') || name.includes(LAMBDA_TARGETS[architecture])) && !shipped.has(name))
    .map(
      (name) =>
        `Prisma's client needs ${name}, which is not beside its code. Add it and schema.prisma to ${prop}.files, or ` +
        'generate the client with provider = "prisma-client" and engineType = "client".',
    );
}
