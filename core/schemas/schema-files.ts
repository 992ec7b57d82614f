import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join, sep } from 'node:path';
import { isObject, type JsonObject } from '../protocol/exact-json';
import { SchemaError } from './schema-error';

export { SchemaError };

export interface SchemaFile {
  readonly path: string;
  /** Its place in the folder, as a URL. */
  readonly location: string;
  /** The event type, or the callback type with `.request` or `.response`. Undefined for a file of shared parts. */
  readonly name?: string;
  readonly schema: JsonObject;
}

/** The folder's schemas, as they were issued. */
export function readSchemaFiles(folder: string): SchemaFile[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new SchemaError(folder, 'is not a folder. Name the one that holds the issued schemas.');
  }
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((path) => /\.json$/i.test(path) && !basename(path).startsWith('.'))
    .map((path) => path.replaceAll(sep, '/'))
    .sort()
    .map((key) => readSchemaFile(join(folder, key), key));
  if (files.length > 0) return files;
  throw new SchemaError(folder, 'has no .json file. Save each schema there as <event type>.json.');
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
  return { path, location: new URL(key, 'file:///').href, name, schema };
}
