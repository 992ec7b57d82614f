import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readJson } from '../files';
import { AGENT_ACTION } from '../protocol/events';
import { readSchemaFiles, SchemaError } from '../schemas/schema-files';

/** All that it takes to compile the issued schemas into the receiver. The paths are absolute. */
export interface SchemasRecipe {
  readonly schemas: string;
  readonly hasCallbacks: boolean;
  /** Where the validators' own imports are looked for. */
  readonly resolveDir: string;
}

/** Writes the validators into the receiver's `folder`. Returns the files that it read. */
export function bundleSchemas({ schemas, hasCallbacks, resolveDir }: SchemasRecipe, folder: string): string[] {
  const files = readSchemaFiles(schemas);
  for (const name of hasCallbacks ? [`${AGENT_ACTION}.request`, `${AGENT_ACTION}.response`] : []) {
    if (files.some((file) => file.name === name)) continue;
    throw new SchemaError(
      join(schemas, `${name}.json`),
      'is missing, and callbacks needs it. Save the issued schema there.',
    );
  }
  // Loaded here, so that a synth without schemas does not wait for Ajv.
  const { compileSchemas }: typeof import('../schemas/compile-schemas') = require('../schemas/compile-schemas');
  const { buildSync }: typeof import('esbuild') = require('esbuild');
  buildSync({
    bundle: true,
    platform: 'node',
    target: 'node20',
    logLevel: 'silent',
    stdin: { contents: compileSchemas(files), resolveDir },
    outfile: join(folder, 'schemas.cjs'),
    format: 'cjs',
    minify: true,
  });
  return [schemas, ...files.map(({ path }) => path)];
}

const recipePath = (asset: string): string => `${asset}.schemas.json`;

export function saveSchemasRecipe(asset: string, recipe: SchemasRecipe): void {
  writeFileSync(recipePath(asset), JSON.stringify(recipe));
}

/** Undefined unless the asset in that folder is a receiver with issued schemas. */
export function schemasRecipeOf(asset: string): SchemasRecipe | undefined {
  return existsSync(recipePath(asset)) ? readJson<SchemasRecipe>(recipePath(asset)) : undefined;
}
