import { createSecretKey, hash, type KeyObject, timingSafeEqual } from 'node:crypto';
import type { CredentialName } from './credential-names';

export function sha256(text: string): Buffer {
  return hash('sha256', text, 'buffer');
}

/** A credential as it is held in memory. The token and the Encrypt Key are only ever used as their digests. */
export function credentialKey(name: CredentialName, value: string): KeyObject {
  return createSecretKey(name === 'signing-secret' ? Buffer.from(value) : sha256(value));
}

export function tokenMatches(key: KeyObject, token: unknown): boolean {
  return typeof token === 'string' && timingSafeEqual(key.export(), sha256(token));
}
