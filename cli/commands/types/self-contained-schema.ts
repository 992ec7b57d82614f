// json-schema-to-typescript reads draft-04 with plain `$ref`s, and gives wrong types for newer forms without a word.
import type { JsonObject } from '../../../core/protocol/exact-json';
import { mapSubschemas } from '../../../core/schemas/drafts';
import { PART, type Part } from '../../../core/schemas/link-schemas';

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

/** One schema in that older form, with every part that it refers to among its own definitions. */
export function selfContained(rootKey: string, parts: ReadonlyMap<string, Part>): JsonObject {
  const definitions: JsonObject = {};
  const refs = new Map([[rootKey, '#']]);
  const partOf = (key: string): JsonObject => Object(parts.get(key)?.schema);
  const localRef = (key: string): string => {
    if (!refs.has(key)) {
      const stem = parts.get(key)?.label.replace(/\W/g, '_') || 'Part';
      const name = stem in definitions ? `${stem}${refs.size}` : stem;
      refs.set(key, `#/definitions/${name}`);
      definitions[name] = {};
      definitions[name] = convert(partOf(key));
    }
    return refs.get(key) as string;
  };
  const convert = (schema: JsonObject): JsonObject => {
    const converted = mapSubschemas(schema, (part, keyword) =>
      KEPT.includes(keyword) || keyword === 'prefixItems' ? convert(part) : part,
    );
    if (typeof schema.$ref === 'string') converted.$ref = localRef(schema.$ref.slice(PART.length));
    return inOlderForm(converted);
  };
  const { $ref, ...top } = convert(partOf(rootKey));
  return { ...($ref ? { allOf: [{ $ref }] } : top), definitions };
}

function inOlderForm(schema: JsonObject): JsonObject {
  const { prefixItems, items } = schema;
  const modern = {
    ...schema,
    ...(prefixItems !== undefined && { items: prefixItems, additionalItems: items ?? true }),
  };
  const shapes = (part: unknown): boolean => [...SHAPING, 'type'].some((keyword) => keyword in Object(part));
  const kept = Object.entries(modern).filter(
    // Branches that only say which fields are required would replace the object's own properties.
    ([keyword, value]) => KEPT.includes(keyword) && (!/^(all|any|one)Of$/.test(keyword) || [value].flat().some(shapes)),
  );
  const { $ref, allOf = [], anyOf, oneOf, ...own } = Object.fromEntries(kept);
  const others = [
    ...($ref ? [{ $ref }] : []),
    ...(allOf as object[]).filter(shapes),
    ...(anyOf ? [{ anyOf }] : []),
    ...(oneOf ? [{ oneOf }] : []),
  ];
  if (others.length === 0) return own;
  const { title, description, ...shape } = own;
  const parts = SHAPING.some((keyword) => keyword in shape) ? [...others, shape] : others;
  if (parts.length === 1 && $ref) return { $ref };
  return JSON.parse(JSON.stringify({ title, description, ...(parts.length === 1 ? parts[0] : { allOf: parts }) }));
}
