// json-schema-to-typescript reads draft-04 with plain `$ref`s, and gives wrong types for newer forms without a word.
import { isObject, type JsonObject } from '../../../core/protocol/exact-json';
import { absolute, type SchemaFile } from '../../../core/schemas/schema-files';

const BY_NAME = ['properties', 'patternProperties', '$defs', 'definitions'];
const NESTED = ['allOf', 'anyOf', 'oneOf', 'prefixItems', 'items', 'additionalItems', 'additionalProperties'];
const SHAPING = ['properties', 'items', 'additionalProperties', 'allOf', 'anyOf', 'oneOf', 'enum', 'const', '$ref'];
/** Those that shape a type. The others only narrow values, or are resolved here. */
const KEPT = [
  ...SHAPING,
  'type',
  'required',
  'patternProperties',
  'additionalItems',
  'minItems',
  'description',
  'title',
];

/** One schema in that older form, with every part that it refers to, in any file, among its own definitions. */
export function selfContained(root: SchemaFile, files: readonly SchemaFile[]): JsonObject {
  const byUri = new Map<string | undefined, JsonObject>();
  const baseOf = new Map<unknown, string>();
  const index = (schema: JsonObject, outer: string): JsonObject => {
    const [address = '', anchor = schema.$anchor] = String(schema.$id ?? '').split('#');
    const base = absolute(address, outer) ?? outer;
    baseOf.set(schema, base);
    if (address) byUri.set(base, schema);
    if (anchor) byUri.set(`${base}#${anchor}`, schema);
    return mapSubschemas(schema, (part) => index(part, base));
  };
  for (const { schema, id } of files) index(schema, id);

  const definitions: JsonObject = {};
  const refs = new Map<unknown, string>([[root.schema, '#']]);
  const localRef = (ref: string, base: string): string => {
    const [address = '', fragment = ''] = ref.split('#');
    const uri = absolute(address, base);
    const steps = decodeURIComponent(fragment).split('/').slice(1);
    const follow = (part: unknown, step: string): unknown =>
      Object(part)[step.replaceAll('~1', '/').replaceAll('~0', '~')];
    const target = byUri.get(`${uri}#${fragment}`) ?? steps.reduce(follow, byUri.get(uri));
    if (target === undefined) throw new Error(`cannot resolve ${ref}`);
    if (!refs.has(target)) {
      const stem = ref
        .replace(/\.json$/, '')
        .replace(/.*[/#:]/, '')
        .replace(/\W/g, '_');
      const name = stem in definitions ? `${stem}${refs.size}` : stem;
      refs.set(target, `#/definitions/${name}`);
      definitions[name] = {};
      if (isObject(target)) definitions[name] = convert(target, uri);
    }
    return refs.get(target) as string;
  };

  const convert = (schema: JsonObject, outer = root.id): JsonObject => {
    const base = baseOf.get(schema) ?? outer;
    const { $defs, definitions: _, ...rest } = schema;
    const converted = mapSubschemas(rest, (part) => convert(part, base));
    return inOlderForm(
      typeof schema.$ref === 'string' ? { ...converted, $ref: localRef(schema.$ref, base) } : converted,
    );
  };
  const { $ref, ...top } = convert(root.schema);
  return { ...($ref ? { allOf: [{ $ref }] } : top), definitions };
}

function mapSubschemas(schema: JsonObject, change: (part: JsonObject) => JsonObject): JsonObject {
  const each = (part: unknown): unknown => (isObject(part) ? change(part) : part);
  const entries = Object.entries(schema).map(([keyword, value]) => {
    if (NESTED.includes(keyword)) return [keyword, Array.isArray(value) ? value.map(each) : each(value)];
    if (!BY_NAME.includes(keyword)) return [keyword, value];
    return [keyword, Object.fromEntries(Object.entries(Object(value)).map(([name, part]) => [name, each(part)]))];
  });
  return Object.fromEntries(entries);
}

function inOlderForm(schema: JsonObject): JsonObject {
  const { prefixItems, items, nullable, type } = schema;
  const modern = {
    ...schema,
    ...(prefixItems !== undefined && { items: prefixItems, additionalItems: items ?? true }),
    ...(nullable === true && { type: [type, 'null'].flat() }),
  };
  const shapes = (part: unknown): boolean => [...SHAPING, 'type'].some((keyword) => keyword in Object(part));
  const kept = Object.entries(modern).filter(
    // Branches that only say which fields are required would replace the object's own properties.
    ([keyword, value]) => KEPT.includes(keyword) && (!/^(all|any|one)Of$/.test(keyword) || [value].flat().some(shapes)),
  );
  const { $ref, allOf = [], anyOf, oneOf, ...own } = Object.fromEntries(kept);
  const others = [
    ...($ref ? [{ $ref }] : []),
    ...(allOf as object[]),
    ...(anyOf ? [{ anyOf }] : []),
    ...(oneOf ? [{ oneOf }] : []),
  ];
  if (others.length === 0) return own;
  const { title, description, ...shape } = own;
  const parts = SHAPING.some((keyword) => keyword in shape) ? [...others, shape] : others;
  if (parts.length === 1 && $ref) return { $ref };
  return JSON.parse(JSON.stringify({ title, description, ...(parts.length === 1 ? parts[0] : { allOf: parts }) }));
}
