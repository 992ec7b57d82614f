// Parses and writes JSON without changing any number. Before JSON.parse sees a number that it would change (2^53 + 1,
// 1.10, 1e400), the number is wrapped in a string that starts with MARK, and `stringifyExact` unwraps it. All other
// parsing, such as of a key named __proto__, is left to JSON.parse.
import { randomUUID } from 'node:crypto';
import { sha256 } from './credentials';

export type JsonObject = Record<string, unknown>;

const MARK = randomUUID();
const MARKED = new RegExp(`"${MARK}([^"]+)"`, 'g');
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/**
 * Parses text that is known to be JSON. Some numbers in the result are wrapped, so only `stringifyExact` should read
 * them. Pass JSON.parse's result as `parsed`, if you have it: it is returned when no number needs wrapping.
 */
export function parseExact<T = JsonObject>(json: string, parsed?: T): T {
  const keep = (token: string): boolean => token[0] === '"' || String(Number(token)) === token;
  const marked = json.replace(STRING_OR_NUMBER, (token) => (keep(token) ? token : `"${MARK}${token}"`));
  return parsed && marked.length === json.length ? parsed : JSON.parse(marked);
}

export function stringifyExact(value: unknown, indent?: number): string {
  return JSON.stringify(value, undefined, indent).replace(MARKED, '$1');
}

export function nestsDeeperThan(limit: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return limit === 0 || Object.values(value).some((member) => nestsDeeperThan(limit - 1, member));
}

/** A digest that is equal for two texts with the same values, whatever their key order, spacing and escapes. */
export function contentDigest(json: string): string {
  return sha256(canonical(parseExact(json))).toString('base64url');
}

function canonical(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonical)}]`;
  if (isObject(value)) {
    const keys = Object.keys(value).sort();
    return `{${keys.map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`)}}`;
  }
  if (typeof value === 'number') return canonicalNumber(String(value));
  if (typeof value === 'string' && value.startsWith(MARK)) return canonicalNumber(value.slice(MARK.length));
  return JSON.stringify(value);
}

/** 1.50, 1.5 and 15e-1 all become 15e-1. */
function canonicalNumber(literal: string): string {
  const [, sign, whole, fraction = '', exponent = '0'] = /^(-?)(\d+)(?:\.(\d+))?(?:e(.+))?$/i.exec(literal) ?? [];
  const digits = `${whole}${fraction}`;
  const significant = /[1-9](?:\d*[1-9])?/.exec(digits);
  if (!significant) return '0';
  const power = Number(exponent) - fraction.length + digits.length - significant.index - significant[0].length;
  return Number.isSafeInteger(power) ? `${sign}${significant[0]}e${power}` : literal;
}
