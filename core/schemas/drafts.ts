// What each draft's keywords mean in 2020-12, which is the only draft that gets compiled.
import { isObject, type JsonObject } from '../protocol/exact-json';
import { translatePattern } from './patterns';

/** Where no draft is stated (undefined), the keywords of all of them count. */
export type Draft = 4 | 6 | 7 | 2019 | 2020;

export function draftOf($schema: string): Draft | undefined {
  const [, number] = /draft[-/]0?(4|6|7|2019|2020)\b/.exec($schema) ?? [];
  if (number) return Number(number) as Draft;
  if (/json-schema\.org\/schema#?$|spec\.openapis\.org\/oas\//.test($schema)) return undefined;
  throw new Error(`its $schema is ${$schema}. The drafts that work are 04, 06, 07, 2019-09 and 2020-12.`);
}

/** Up to draft-07, a `$ref` stands for the whole schema that holds it. */
export function ignoresSiblings(schema: JsonObject, draft: Draft | undefined): boolean {
  return typeof schema.$ref === 'string' && draft !== undefined && draft <= 7;
}

/** The keywords that we compile or write types from, by the draft that brought them. */
const KEYWORDS_SINCE: Record<Draft, string> = {
  4: `title description type enum format pattern minLength maxLength multipleOf minimum maximum exclusiveMinimum
    exclusiveMaximum items minItems maxItems uniqueItems properties patternProperties additionalProperties required
    minProperties maxProperties allOf anyOf oneOf not`,
  6: 'const contains propertyNames',
  7: 'if then else',
  2019: 'dependentRequired dependentSchemas minContains maxContains unevaluatedItems unevaluatedProperties',
  2020: 'prefixItems',
};
const SINCE = new Map(
  Object.entries(KEYWORDS_SINCE).flatMap(([draft, names]) => names.split(/\s+/).map((name) => [name, Number(draft)])),
);

/** Keywords whose subschemas apply to the same value as the schema that holds them. */
export const IN_PLACE = ['allOf', 'anyOf', 'oneOf', 'not', 'if', 'then', 'else', 'dependentSchemas'];
export const BY_NAME = ['properties', 'patternProperties', 'dependentSchemas'];
const NESTED = [
  ...IN_PLACE,
  ...['items', 'prefixItems', 'contains', 'unevaluatedItems'],
  ...['additionalProperties', 'propertyNames', 'unevaluatedProperties'],
];

/** A copy of a 2020-12 schema, with each of its direct subschemas changed. */
export function mapSubschemas(schema: JsonObject, change: (part: JsonObject, keyword: string) => unknown): JsonObject {
  const entries = Object.entries(schema).map(([keyword, value]) => {
    const each = (part: unknown): unknown => (isObject(part) ? change(part, keyword) : part);
    if (BY_NAME.includes(keyword) && isObject(value))
      return [keyword, Object.fromEntries(Object.entries(value).map(([name, part]) => [name, each(part)]))];
    if (!NESTED.includes(keyword)) return [keyword, value];
    return [keyword, Array.isArray(value) ? value.map(each) : each(value)];
  });
  return Object.fromEntries(entries);
}

/** One schema's own keywords in 2020-12, without its references. Its subschemas are left as they are. */
export function currentKeywords(schema: JsonObject, draft: Draft | undefined): JsonObject {
  if (ignoresSiblings(schema, draft)) return {};
  const known = Object.entries(schema).filter(
    ([keyword, value]) =>
      (SINCE.get(keyword) ?? Infinity) <= (draft ?? 2020) && (value !== null || keyword === 'const'),
  );
  const current = Object.fromEntries(known);
  if (Array.isArray(schema.items)) {
    delete current.items;
    if (schema.items.length > 0) current.prefixItems = schema.items;
    if (schema.additionalItems !== undefined) current.items = schema.additionalItems;
  }
  if (isObject(schema.dependencies) && (draft ?? 7) <= 7) {
    for (const [name, needs] of Object.entries(schema.dependencies)) {
      const keyword = Array.isArray(needs) ? 'dependentRequired' : 'dependentSchemas';
      current[keyword] = { ...Object(current[keyword]), [name]: needs };
    }
  }
  moveBound(current, 'minimum', 'exclusiveMinimum');
  moveBound(current, 'maximum', 'exclusiveMaximum');
  if (typeof current.pattern === 'string') current.pattern = translatePattern(current.pattern);
  if (isObject(current.patternProperties)) {
    const patterns = Object.entries(current.patternProperties);
    current.patternProperties = Object.fromEntries(patterns.map(([source, part]) => [translatePattern(source), part]));
  }
  // Generators for Java still write these two as draft-03 had them.
  if (current.type === 'any') delete current.type;
  if (typeof current.required === 'boolean') delete current.required;
  if (Array.isArray(current.required)) current.required = [...new Set(current.required)];
  return current;
}

function moveBound(schema: JsonObject, inclusive: string, exclusive: string): void {
  // In draft-04 and OpenAPI 3.0, the exclusive keyword is a flag on the other.
  if (schema[exclusive] === true && inclusive in schema) schema[exclusive] = schema[inclusive];
  if (typeof schema[exclusive] === 'boolean') delete schema[exclusive];
  // Past 2^53, a number just inside the bound is parsed as the bound itself.
  if (Math.abs(Number(schema[exclusive])) > Number.MAX_SAFE_INTEGER) {
    schema[inclusive] ??= schema[exclusive];
    delete schema[exclusive];
  }
}
