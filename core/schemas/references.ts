// Finds what a `$ref` names: first as the specification says, and then as bundlers and generators mean it.
import { isDeepStrictEqual } from 'node:util';
import { isObject, type JsonObject } from '../protocol/exact-json';
import { BY_NAME, type Draft, draftOf, ignoresSiblings } from './drafts';
import { naming } from './schema-error';
import type { SchemaFile } from './schema-files';

/** A file's schema, or a part of it that has an `$id`. */
export interface Resource {
  readonly file: SchemaFile;
  readonly uri: string;
  readonly schema: JsonObject;
  readonly draft: Draft | undefined;
  readonly outer: Resource | undefined;
  readonly anchors: Map<string, JsonObject>;
  /** `$recursiveAnchor` is the one whose name is empty. */
  readonly dynamicAnchors: Map<string, JsonObject>;
}

export interface Target {
  readonly schema: JsonObject | boolean;
  readonly resource: Resource;
}

const MAPS = [...BY_NAME, '$defs', 'definitions', 'dependencies', 'schemas'];
const DATA = ['const', 'enum', 'default', 'example', 'examples'];

export class References {
  private readonly resources: Resource[] = [];
  private readonly homes = new Map<JsonObject, Resource>();

  constructor(private readonly files: readonly SchemaFile[]) {
    for (const file of files) naming(file.path, () => this.index(file.schema, file, undefined));
  }

  resourceOf(schema: JsonObject): Resource | undefined {
    return this.homes.get(schema);
  }

  /** The files that a reference in another file names, even from a part that no event needs. */
  referredFiles(): Set<SchemaFile> {
    const files = new Set<SchemaFile>();
    for (const [schema, from] of this.homes) {
      const ref = schema.$ref ?? schema.$dynamicRef;
      const file = typeof ref === 'string' && naming(from.file.path, () => this.find(ref, from))?.resource.file;
      if (file && file !== from.file) files.add(file);
    }
    return files;
  }

  find(ref: string, from: Resource): Target | undefined {
    const [address = '', fragment = ''] = ref.split(/#(.*)/s);
    for (const candidates of address ? this.addressed(address, from) : this.around(from)) {
      const found = candidates.flatMap((resource) => this.within(resource, fragment) ?? []);
      const other = found.find(({ schema }) => !isDeepStrictEqual(schema, found[0]?.schema));
      if (other) {
        const paths = `${found[0]?.resource.file.path} and ${other.resource.file.path}`;
        throw new Error(`its $ref ${ref} fits different schemas, in ${paths}. Keep one of them.`);
      }
      if (found[0]) return found[0];
    }
    // A schema that was cut out of an OpenAPI document keeps its references to that document.
    const [, name] = /^#\/components\/schemas\/(.+)/.exec(ref) ?? [];
    if (!name) return undefined;
    const [shared] = this.files
      .filter((file) => !file.name)
      .flatMap(({ schema }) => this.within(this.homes.get(schema) as Resource, fragment) ?? []);
    return this.find(`#/$defs/${name}`, from) ?? this.find(`#/definitions/${name}`, from) ?? shared;
  }

  /** Some bundlers leave an `$id` on a part, yet write its pointers from the top of the file. */
  private around(from: Resource | undefined): Resource[][] {
    return from ? [[from], ...this.around(from.outer)] : [];
  }

  /** The best candidates first. Bundled files repeat each other's ids, so a file's own copy wins. */
  private addressed(address: string, from: Resource): Resource[][] {
    const uri = absolute(address, from.uri);
    const byId = this.resources.filter((resource) => resource.uri === uri);
    const location = absolute(address, from.file.location);
    return [
      byId.filter(({ file }) => file === from.file),
      byId.filter(({ file, outer }) => !outer && file.location === location),
      byId.filter(({ outer }) => !outer),
      byId,
      this.resources.filter(({ file, outer }) => !outer && file.location === location),
    ];
  }

  private within(resource: Resource, fragment: string): Target | undefined {
    const follow = (pointer: string): unknown =>
      pointer
        .split('/')
        .slice(1)
        .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'))
        .reduce<unknown>(
          (part, key) => (Object.hasOwn(Object(part), key) ? Object(part)[key] : undefined),
          resource.schema,
        );
    const decoded = new URLSearchParams(`f=${fragment.replace(/[+&]/g, encodeURIComponent)}`).get('f') ?? '';
    const schema = /^(\/|$)/.test(decoded) ? (follow(decoded) ?? follow(fragment)) : resource.anchors.get(decoded);
    if (typeof schema === 'boolean') return { schema, resource };
    return isObject(schema) ? { schema, resource: this.homes.get(schema) ?? resource } : undefined;
  }

  private index(schema: unknown, file: SchemaFile, outer: Resource | undefined): void {
    if (Array.isArray(schema)) for (const part of schema) this.index(part, file, outer);
    if (!isObject(schema)) return;
    const draft = typeof schema.$schema === 'string' ? draftOf(schema.$schema) : outer?.draft;
    const id = schema.$id ?? ((draft ?? 4) === 4 ? schema.id : undefined);
    const counts = typeof id === 'string' && !(outer && ignoresSiblings(schema, draft));
    const [address = '', anchor] = counts ? id.split('#') : [];
    const base = outer?.uri ?? file.location;
    const resource: Resource =
      outer && !address && draft === outer.draft
        ? outer
        : { file, uri: absolute(address, base), schema, draft, outer, anchors: new Map(), dynamicAnchors: new Map() };
    if (resource !== outer && (address || !outer)) this.resources.push(resource);
    this.homes.set(schema, resource);
    for (const name of [anchor, schema.$anchor, schema.$dynamicAnchor])
      if (typeof name === 'string') resource.anchors.set(name, schema);
    if (typeof schema.$dynamicAnchor === 'string') resource.dynamicAnchors.set(schema.$dynamicAnchor, schema);
    if (schema.$recursiveAnchor === true && resource !== outer) resource.dynamicAnchors.set('', schema);
    for (const [keyword, value] of Object.entries(schema)) {
      if (DATA.includes(keyword)) continue;
      this.index(MAPS.includes(keyword) && isObject(value) ? Object.values(value) : value, file, resource);
    }
  }
}

/** An address stays as it is under a base, such as a URN, that has no relative addresses. */
function absolute(address: string, base: string): string {
  if (address === '') return base;
  return URL.canParse(address, base) ? new URL(address, base).href : address;
}
