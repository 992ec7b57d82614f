import { contentDigest, type JsonObject, stringifyExact } from '../protocol/exact-json';

/** A side on which the field is absent is undefined. */
export interface FieldChange {
  readonly field: string;
  readonly from?: unknown;
  readonly to?: unknown;
}

/** The fields in which two summaries differ, other than the version itself. */
export function changesBetween(before: JsonObject, after: JsonObject): FieldChange[] {
  const [old, current] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  const digest = (value: unknown): string => contentDigest(stringifyExact({ value }));
  return [...new Set([...current.keys(), ...old.keys()])]
    .map((field) => ({ field, from: old.get(field), to: current.get(field) }))
    .filter(({ field, from, to }) => field !== 'resource_version' && from !== to && digest(from) !== digest(to));
}
