import { readdirSync, readFileSync } from 'node:fs';
import { basename, join, sep } from 'node:path';
import { isObject, type JsonObject } from '../lambda/protocol/exact-json';

export class SchemaError extends Error {
  constructor(path: string, problem: string) {
    super(`${path} ${problem}`);
  }
}

export interface SchemaFile {
  readonly path: string;
  /** The path inside the folder, by which a `$ref` finds it. */
  readonly key: string;
  /** The event type, or the callback type with `.request` or `.response`. Undefined for a file of shared parts. */
  readonly name?: string;
  readonly schema: JsonObject;
}

export function readSchemaFiles(folder: string): SchemaFile[] {
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  const files = paths
    .filter((path) => /\.json$/i.test(path) && !basename(path).startsWith('.'))
    .sort()
    .map((path) => readSchemaFile(join(folder, path), path.replaceAll(sep, '/')));
  if (files.length === 0)
    throw new SchemaError(folder, 'has no .json file. Save each schema there as <event type>.json.');

  // A misnamed schema would otherwise check nothing, and nobody would know.
  const text = JSON.stringify(files.map(({ schema: { $id, ...rest } }) => rest));
  const isUsed = ({ name, key, schema }: SchemaFile): boolean =>
    name !== undefined ||
    [key, schema.$id].some((id) => typeof id === 'string' && text.includes(basename(id).replace(/#$/, '')));
  const stray = files.find((file) => !isUsed(file));
  if (stray)
    throw new SchemaError(stray.path, 'is not named <event type>.json, and no $ref uses it. Rename or remove it.');
  return files;
}

function readSchemaFile(path: string, key: string): SchemaFile {
  let schema: unknown;
  try {
    schema = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path)));
  } catch (error) {
    throw new SchemaError(path, `is not JSON in UTF-8: ${(error as Error).message}`);
  }
  if (!isObject(schema)) throw new SchemaError(path, 'must hold a JSON Schema object.');
  const name = /^([\w.-]+\.v\d+(\.request|\.response)?)\.json$/i.exec(key)?.[1];
  return { path, key, name, schema };
}
