import { stringifyExact } from '../../core/protocol/exact-json';
import type { FieldChange } from '../../core/queries/changes';

const MAX_VALUE_LENGTH = 40;

export function describeChange({ field, from, to }: FieldChange): string {
  return `${field} ${short(from)} -> ${short(to)}`;
}

function short(value: unknown): string {
  const text = value === undefined ? '(none)' : stringifyExact(value).replace(/^"(.+)"$/, '$1');
  return text.length > MAX_VALUE_LENGTH ? `${text.slice(0, MAX_VALUE_LENGTH)}...` : text;
}
