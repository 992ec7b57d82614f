// Signs as GoodVision does, for `gvhook send` and for users' tests.
import type { CredentialName, PerCredential } from './credential-names';
import { credentialKey, sha256 } from './credentials';
import { encrypt } from './encryption';
import { isTestEventId } from './events';
import { type JsonObject, stringifyExact } from './exact-json';
import { DEMO_CREDENTIALS, uniqueId } from './example';
import { HEADER, OWN_NONCE_PREFIX } from './headers';
import { sign } from './signature';

/** AWS WAF's common rule set blocks a request without a User-Agent. */
export const COMMON_HEADERS = { 'Content-Type': 'application/json', 'User-Agent': 'gvhook' };

export interface Outgoing {
  readonly headers: Record<string, string>;
  readonly body: Buffer;
}

/** What a terminal acts on, and JSON leaves as it is. */
const UNPRINTABLE = /[\x7f-\x9f\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;
const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** One attempt, with a new timestamp, nonce and IV. It is encrypted if there is an Encrypt Key. */
export function signedRequest(event: JsonObject, credentials: PerCredential<string>): Outgoing {
  const value = (name: CredentialName): string => credentials[name]?.trim() ?? '';
  const json = stringifyExact({ ...event, verification_token: value('verification-token') }, 2);
  // Escaped, because `send --print` puts these very bytes on a terminal.
  const plaintext = Buffer.from(`${json.replace(UNPRINTABLE, escaped)}\n`);
  const body = value('encrypt-key')
    ? Buffer.from(JSON.stringify({ encrypt: encrypt(credentialKey('encrypt-key', value('encrypt-key')), plaintext) }))
    : plaintext;
  const eventId = String(event.event_id);
  const attempt = { timestamp: String(Math.floor(Date.now() / 1000)), nonce: uniqueId(OWN_NONCE_PREFIX) };
  const headers = {
    ...COMMON_HEADERS,
    [HEADER.deliveryId]: madeUpDeliveryId(eventId),
    [HEADER.eventId]: eventId,
    [HEADER.eventType]: String(event.event_type),
    [HEADER.timestamp]: attempt.timestamp,
    [HEADER.nonce]: attempt.nonce,
    [HEADER.signature]: sign(credentialKey('signing-secret', value('signing-secret')), attempt, body),
    ...(isTestEventId(eventId) && { 'X-GV-Test-Delivery': 'true' }),
  };
  return { headers, body };
}

export interface SignOptions {
  /** @default - the demo value, which `gvhook dev` accepts */
  readonly signingSecret?: string;
  /** @default - the demo value, which `gvhook dev` accepts */
  readonly verificationToken?: string;
  /** @default - the body is not encrypted */
  readonly encryptKey?: string;
}

/** A delivery of the event, to pass to `fetch`. Each call has a new timestamp and nonce. */
export function signEvent(
  event: object,
  options: SignOptions = {},
): { method: 'POST'; headers: Record<string, string>; body: string } {
  const { headers, body } = signedRequest(event as JsonObject, {
    'signing-secret': options.signingSecret ?? DEMO_CREDENTIALS['signing-secret'],
    'verification-token': options.verificationToken ?? DEMO_CREDENTIALS['verification-token'],
    'encrypt-key': options.encryptKey,
  });
  return { method: 'POST', headers, body: body.toString() };
}

/** As with GoodVision, each delivery of one event has the same id. */
export function madeUpDeliveryId(eventId: string): string {
  return `delivery_${sha256(eventId).toString('hex', 0, 12)}`;
}
