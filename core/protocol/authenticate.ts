// The three checks that need a credential: steps 3, 5 and 6. The receiver and `gvhook verify` bring their own keys.
import type { KeyObject } from 'node:crypto';
import { ciphertextOf, decryptBody, type Json, parseBody, withoutToken } from './body';
import type { CredentialName } from './credential-names';
import { tokenMatches } from './credentials';
import { type DeliveryHeaders, HEADER } from './headers';
import { Refusal } from './refusal';
import { signatureMatches } from './signature';

export interface Keys {
  /** The first truthy result of `attempt` over the usable versions of a credential. */
  open<T>(name: CredentialName, attempt: (key: KeyObject) => T | undefined | false): Promise<T | undefined>;
  /** The answer to a mismatch: `refusal` if the request is to blame, or a 503 if we may be. */
  refusalForMismatch(refusal: Refusal): Promise<Refusal>;
}

export async function verifySignature(keys: Keys, headers: DeliveryHeaders, body: Buffer): Promise<void> {
  if (await keys.open('signing-secret', (key) => signatureMatches(key, headers, body))) return;
  throw await keys.refusalForMismatch(new Refusal('invalid_signature', HEADER.signature, 'does not match the body'));
}

export async function openBody(keys: Keys, bytes: Buffer, encrypted: boolean): Promise<Json> {
  const body = parseBody(bytes);
  const ciphertext = ciphertextOf(body);
  if (encrypted !== (ciphertext !== undefined)) {
    const problem = encrypted ? 'must hold encrypt and nothing else' : 'is encrypted, but this receiver is not';
    throw await keys.refusalForMismatch(new Refusal('wrong_encryption_mode', 'body', problem));
  }
  if (ciphertext === undefined) return body;
  const decrypted = await keys.open('encrypt-key', (key) => decryptBody(key, ciphertext));
  if (decrypted) return decrypted;
  throw await keys.refusalForMismatch(new Refusal('decryption_failed', 'encrypt', 'does not decrypt to a JSON object'));
}

/** Returns the event without its token. */
export async function verifyToken(keys: Keys, body: Json): Promise<Json> {
  const token = body.value.verification_token;
  if (await keys.open('verification-token', (key) => tokenMatches(key, token))) return withoutToken(body);
  const problem = token === undefined ? 'is missing' : 'does not match';
  throw await keys.refusalForMismatch(new Refusal('invalid_token', 'verification_token', problem));
}
