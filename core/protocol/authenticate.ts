// The checks that need a credential: the signature, decryption and the verification token. The receiver and `gvhook
// verify` each supply their own `Keys`.
import type { KeyObject } from 'node:crypto';
import { ciphertextOf, decryptBody, type Json, parseBody, withoutToken } from './body';
import type { CredentialName } from './credential-names';
import { tokenMatches } from './credentials';
import { type DeliveryHeaders, HEADER } from './headers';
import { Refusal } from './refusal';
import { signatureMatches } from './signature';

export interface Keys {
  /** Calls `attempt` with each usable version of a credential, and returns its first truthy result. */
  tryVersions<T>(name: CredentialName, attempt: (key: KeyObject) => T | undefined | false): Promise<T | undefined>;
  /**
   * What to answer when a request does not match that credential: `refusal`, or a 503, which GoodVision retries, if ours
   * may be out of date or mistyped.
   */
  refusalForMismatch(name: CredentialName, refusal: Refusal): Promise<Refusal>;
}

export async function verifySignature(keys: Keys, headers: DeliveryHeaders, body: Buffer): Promise<void> {
  if (await keys.tryVersions('signing-secret', (key) => signatureMatches(key, headers, body))) return;
  throw await keys.refusalForMismatch(
    'signing-secret',
    new Refusal('invalid_signature', HEADER.signature, 'does not match the body'),
  );
}

export async function openBody(keys: Keys, bytes: Buffer, encrypted: boolean): Promise<Json> {
  const body = parseBody(bytes);
  const ciphertext = ciphertextOf(body);
  if (encrypted !== (ciphertext !== undefined)) {
    const problem = encrypted ? 'must hold encrypt and nothing else' : 'is encrypted, but this receiver is not';
    // The mode is in doubt until a body has been opened in it, which proves the credential that comes next.
    const next = encrypted ? 'encrypt-key' : 'verification-token';
    throw await keys.refusalForMismatch(next, new Refusal('wrong_encryption_mode', 'body', problem));
  }
  if (ciphertext === undefined) return body;
  const decrypted = await keys.tryVersions('encrypt-key', (key) => decryptBody(key, ciphertext));
  if (decrypted) return decrypted;
  throw await keys.refusalForMismatch(
    'encrypt-key',
    new Refusal('decryption_failed', 'encrypt', 'does not decrypt to a JSON object'),
  );
}

/** Returns the event without its token. */
export async function verifyToken(keys: Keys, body: Json): Promise<Json> {
  const token = body.value.verification_token;
  if (await keys.tryVersions('verification-token', (key) => tokenMatches(key, token))) return withoutToken(body);
  const problem = token === undefined ? 'is missing' : 'does not match';
  throw await keys.refusalForMismatch(
    'verification-token',
    new Refusal('invalid_token', 'verification_token', problem),
  );
}
