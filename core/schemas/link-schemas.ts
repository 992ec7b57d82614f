// Turns the issued files, of any drafts, into one set of plain 2020-12 schemas. The validators and the types are both
// made from that set, so they cannot read a file differently.
import { isObject, type JsonObject } from '../protocol/exact-json';
import { currentKeywords, type Draft, IN_PLACE, mapSubschemas } from './drafts';
import { takesNull, withDiscriminator, writeOnlyNames } from './openapi';
import { References, type Resource, type Target } from './references';
import { naming, SchemaError } from './schema-error';
import type { SchemaFile } from './schema-files';

/** Every `$ref` in a linked schema is this, followed by a part's key. */
export const PART = '#/$defs/';

export interface Part {
  /** The file that it came from. */
  readonly path: string;
  /** The last word of the reference to it. */
  readonly label: string;
  schema: JsonObject | boolean;
}

export interface LinkedSchemas {
  readonly parts: ReadonlyMap<string, Part>;
  readonly roots: readonly { readonly name: string; readonly path: string; readonly key: string }[];
}

/** How a schema was reached, as far as that changes its meaning. */
interface Route {
  readonly resource: Resource;
  /** A file that states no draft has that of the file that refers to it. */
  readonly draft: Draft | undefined;
  /** It describes the whole body, whose token is checked and removed before any schema sees it. */
  readonly isBody: boolean;
  /** The outermost schema with each dynamic anchor. */
  readonly dynamic: ReadonlyMap<string, JsonObject>;
  /** The schemas with a `discriminator` that are being applied to this same value. Their branches may extend them. */
  readonly parents: readonly JsonObject[];
}

export function linkSchemas(files: readonly SchemaFile[]): LinkedSchemas {
  const references = new References(files);
  const parts = new Map<string, Part>();
  const keys = new Map<string, string>();
  const numbers = new Map<unknown, number>();
  const numberOf = (schema: unknown): number => numbers.get(schema) ?? numbers.set(schema, numbers.size).size - 1;

  const link = ({ schema, resource }: Target, ref: string, from: Route): string => {
    const route = entering(resource, from);
    const dynamic = [...route.dynamic.values()].map(numberOf).sort();
    const identity = JSON.stringify([
      numberOf(schema),
      route.draft,
      route.isBody,
      dynamic,
      route.parents.map(numberOf),
    ]);
    const known = keys.get(identity);
    if (known) return known;
    const key = `part${parts.size}`;
    const label = ref.replace(/\.json#?$/, '').replace(/.*[/#:]/, '');
    const part: Part = { path: resource.file.path, label, schema };
    keys.set(identity, key);
    parts.set(key, part);
    if (isObject(schema)) part.schema = naming(part.path, () => convert(schema, route));
    return key;
  };

  const follow = (keyword: string, ref: string, route: Route): JsonObject => {
    let target = references.find(ref, route.resource);
    if (!target) throw new Error(`its ${keyword} ${ref} names nothing in the folder. Save that schema there too.`);
    const anchor = ref.replace(/^[^#]*#?/, '');
    const outermost = keyword !== '$ref' && target.resource.dynamicAnchors.has(anchor) && route.dynamic.get(anchor);
    if (outermost) target = { schema: outermost, resource: references.resourceOf(outermost) as Resource };
    return route.parents.includes(target.schema as JsonObject) ? {} : { $ref: PART + link(target, ref, route) };
  };

  const convert = (schema: JsonObject, from: Route): JsonObject => {
    const parents = schema.discriminator ? [...from.parents, schema] : from.parents;
    const route = entering(references.resourceOf(schema) ?? from.resource, { ...from, parents });
    const lookUp = (ref: string): unknown => references.find(ref, route.resource)?.schema;
    const keywords = withDiscriminator(currentKeywords(schema, route.draft), schema.discriminator, lookUp);
    const absent = [...(route.isBody ? ['verification_token'] : []), ...(route.draft ? [] : writeOnlyNames(schema))];
    if (Array.isArray(keywords.required))
      keywords.required = keywords.required.filter((name) => !absent.includes(name));
    const converted = mapSubschemas(keywords, (part, keyword) =>
      convert(part, IN_PLACE.includes(keyword) ? route : { ...route, isBody: false, parents: [] }),
    );
    for (const keyword of ['$ref', '$recursiveRef', '$dynamicRef']) {
      const ref = schema[keyword];
      if (ref === undefined) continue;
      if (typeof ref !== 'string') throw new Error(`its ${keyword} must be a string`);
      const followed = follow(keyword, ref, route);
      if (converted.$ref) converted.allOf = [converted.allOf ?? [], followed].flat();
      else Object.assign(converted, followed);
    }
    return takesNull(schema, lookUp) ? { anyOf: [converted, { type: 'null' }] } : converted;
  };

  const roots = files.flatMap(({ name, path, schema }) => {
    if (!name) return [];
    const resource = references.resourceOf(schema) as Resource;
    const route = { resource, draft: undefined, isBody: !name.endsWith('.response'), dynamic: new Map(), parents: [] };
    return [{ name, path, key: link({ schema, resource }, name, route) }];
  });

  // A misnamed schema would otherwise check nothing, and nobody would know.
  const used = references.referredFiles();
  const stray = files.find((file) => !file.name && !used.has(file));
  if (!stray) return { parts, roots };
  throw new SchemaError(stray.path, 'is not named <event type>.json, and no $ref uses it. Rename or remove it.');
}

function entering(resource: Resource, from: Route): Route {
  const dynamic = new Map([...resource.dynamicAnchors, ...from.dynamic]);
  return { ...from, resource, draft: resource.draft ?? from.draft, dynamic };
}
