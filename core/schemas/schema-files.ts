import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join, sep } from 'node:path';
import { isObject, type JsonObject } from '../protocol/exact-json';

export class SchemaError extends Error {
  constructor(path: string, problem: string) {
    super(`${path} ${problem}`);
  }
}

export interface SchemaFile {
  readonly path: string;
  /** Absolute: its own `$id`, or its place in the folder. */
  readonly id: string;
  /** The event type, or the callback type with `.request` or `.response`. Undefined for a file of shared parts. */
  readonly name?: string;
  readonly schema: JsonObject;
}

interface FileOnDisk extends SchemaFile {
  /** Its place in the folder, as a URL. */
  readonly location: string;
}

/** The folder's schemas, with every `$ref` between them made standard, whether it names a file or an `$id`. */
export function readSchemaFiles(folder: string): SchemaFile[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new SchemaError(folder, 'is not a folder. Name the one that holds the issued schemas.');
  }
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((path) => /\.json$/i.test(path) && !basename(path).startsWith('.'))
    .sort()
    .map((path) => readSchemaFile(join(folder, path), path.replaceAll(sep, '/')));
  if (files.length === 0) {
    throw new SchemaError(folder, 'has no .json file. Save each schema there as <event type>.json.');
  }

  const used = new Set<SchemaFile>();
  const link = (ref: string, from: FileOnDisk): string => {
    const [address = '', fragment] = ref.split('#');
    const target =
      files.find(({ id }) => id === absolute(address, from.id)) ??
      files.find(({ location }) => location === absolute(address, from.location));
    if (!address || !target) return ref;
    used.add(target);
    return fragment ? `${target.id}#${fragment}` : target.id;
  };
  const linked = files.map((file) => {
    const schema = JSON.parse(JSON.stringify({ ...file.schema, $id: file.id }), (keyword, value: unknown) => {
      if (typeof value !== 'string') return value;
      if (keyword === 'pattern') return withPlainEscapes(value);
      return keyword === '$ref' ? link(value, file) : value;
    });
    return { ...file, schema };
  });

  // A misnamed schema would otherwise check nothing, and nobody would know.
  const stray = files.find((file) => !file.name && !used.has(file));
  if (!stray) return linked;
  throw new SchemaError(stray.path, 'is not named <event type>.json, and no $ref uses it. Rename or remove it.');
}

/** Undefined if `base` is of a kind, such as a URN, that has no relative addresses. */
export function absolute(address: string, base: string): string | undefined {
  if (address === '') return base;
  return URL.canParse(address, base) ? new URL(address, base).href.replace(/#$/, '') : undefined;
}

/** Most regex dialects let any sign be escaped, as in `\_`. JavaScript's Unicode mode takes it only as `\x5f`. */
function withPlainEscapes(pattern: string): string {
  return pattern.replace(/\\(.)/g, (sequence, sign: string) =>
    /[ !"#%&',:;<=>@_`~-]/.test(sign) ? `\\x${sign.charCodeAt(0).toString(16)}` : sequence,
  );
}

function readSchemaFile(path: string, key: string): FileOnDisk {
  let schema: unknown;
  try {
    schema = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path)));
  } catch (error) {
    throw new SchemaError(path, `is not JSON in UTF-8: ${(error as Error).message}`);
  }
  if (!isObject(schema)) throw new SchemaError(path, 'must hold a JSON Schema object.');
  const name = /^([\w.-]+\.v\d+(\.request|\.response)?)\.json$/i.exec(key)?.[1];
  const location = new URL(key, 'file:///').href;
  return { path, location, id: absolute(String(schema.$id ?? ''), location) ?? location, name, schema };
}
