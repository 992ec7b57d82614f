// The OpenAPI keywords that vendors mix into schemas of any draft.
import { isObject, type JsonObject } from '../protocol/exact-json';

/** What a reference names, if anything. */
type LookUp = (ref: string) => unknown;

/** Generators write `nullable` beside an `enum`, a `$ref` or a composition, or in a branch, and always mean null. */
export function takesNull(schema: JsonObject, lookUp: LookUp): boolean {
  const says = (part: unknown): boolean => isObject(part) && (part.nullable === true || part['x-nullable'] === true);
  const branches = (keyword: string): JsonObject[] => [schema[keyword]].flat().filter(isObject);
  return (
    says(schema) ||
    branches('allOf').some(
      (part) => says(part) && !['type', '$ref', 'properties'].some((keyword) => keyword in part),
    ) ||
    branches('oneOf').some((part) => says(part) || (typeof part.$ref === 'string' && says(lookUp(part.$ref))))
  );
}

/** With a `discriminator`, the tag picks the branch, and it is no fault that the value fits other branches too. */
export function withDiscriminator(keywords: JsonObject, discriminator: unknown, lookUp: LookUp): JsonObject {
  const { propertyName, mapping = {} } = isObject(discriminator) ? discriminator : { propertyName: discriminator };
  const { oneOf, anyOf, allOf = [], ...rest } = keywords;
  const branches = oneOf ?? anyOf;
  if (typeof propertyName !== 'string' || !Array.isArray(branches)) return keywords;
  const mapped = Object.entries<string>(Object(mapping));
  const picks = branches.flatMap((branch) => {
    if (typeof branch?.$ref !== 'string') return [];
    const name = branch.$ref.replace(/.*\//, '');
    const tags = mapped.filter(([, to]) => to === name || lookUp(to) === lookUp(branch.$ref)).map(([tag]) => tag);
    if (!mapped.some(([tag]) => tag === name)) tags.push(name);
    if (tags.length === 0) return [];
    const tagged = { type: 'object', required: [propertyName], properties: { [propertyName]: { enum: tags } } };
    return [
      Object.fromEntries([
        ['if', tagged],
        ['then', branch],
      ]),
    ];
  });
  const all = [...[allOf].flat(), ...(oneOf && anyOf ? [{ anyOf }] : []), ...picks];
  return { ...rest, anyOf: branches, ...(all.length > 0 && { allOf: all }) };
}

/** OpenAPI requires a `writeOnly` property only of what is sent to the vendor. */
export function writeOnlyNames({ properties }: JsonObject): string[] {
  return Object.keys(Object(properties)).filter((name) => Object(properties)[name]?.writeOnly === true);
}
