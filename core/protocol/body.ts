import type { KeyObject } from 'node:crypto';
import { decrypt } from './encryption';
import { isObject, type JsonObject, nestsDeeperThan, parseExact, stringifyExact } from './exact-json';
import { isRefusal, orRefusal, Refusal } from './refusal';

const MAX_DEPTH = 64;

/** A body in two forms: `text`, in which every number keeps its digits, and the parsed `value`. */
export interface Json<T = JsonObject> {
  readonly text: string;
  readonly value: T;
}

const utf8 = new TextDecoder('utf-8', { fatal: true });

export function parseBody(bytes: Buffer): Json {
  const { text, value } = parseJson(bytes);
  if (!isObject(value)) throw new Refusal('invalid_json', 'body', 'must be a JSON object');
  if (nestsDeeperThan(MAX_DEPTH, value)) throw new Refusal('too_deep', 'body', `nests more than ${MAX_DEPTH} deep`);
  return { text, value };
}

function parseJson(bytes: Buffer): Json<unknown> {
  try {
    const text = utf8.decode(bytes);
    return { text, value: JSON.parse(text) };
  } catch {
    // JSON.parse's error is dropped, because its message quotes the body.
    throw new Refusal('invalid_json', 'body', 'is not JSON in UTF-8');
  }
}

/** The ciphertext of a body that holds `encrypt` and nothing else. */
export function ciphertextOf({ value }: Json): string | undefined {
  return typeof value.encrypt === 'string' && Object.keys(value).length === 1 ? value.encrypt : undefined;
}

/** Undefined when `key` is the wrong key, which shows as bad padding or as a plaintext that is not JSON. */
export function decryptBody(key: KeyObject, ciphertext: string): Json | undefined {
  const plaintext = decrypt(key, ciphertext);
  const body = plaintext && orRefusal(() => parseBody(plaintext));
  if (!isRefusal(body)) return body;
  if (body.code === 'invalid_json') return undefined;
  throw body;
}

export function withoutToken(body: Json): Json {
  const omit = ({ verification_token: _, ...event }: JsonObject): JsonObject => event;
  return { text: stringifyExact(omit(parseExact(body.text, body.value))), value: omit(body.value) };
}
