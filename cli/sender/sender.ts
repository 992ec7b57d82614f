// GoodVision's side of the wire.
import http from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { CHALLENGE_HEADER, CHALLENGE_TYPE } from '../../core/protocol/challenge';
import type { CredentialName, PerCredential } from '../../core/protocol/credential-names';
import { credentialKey, sha256 } from '../../core/protocol/credentials';
import { encrypt } from '../../core/protocol/encryption';
import { isTestEventId } from '../../core/protocol/events';
import type { JsonObject } from '../../core/protocol/exact-json';
import { uniqueId } from '../../core/protocol/example';
import { HEADER, OWN_NONCE_PREFIX } from '../../core/protocol/headers';
import { sign } from '../../core/protocol/signature';
import { jsonLines, safe } from '../terminal/terminal';

export const MAX_ATTEMPTS = 8;
const TIMEOUT = 20_000;
/** AWS WAF's common rule set blocks a request without a User-Agent. */
const COMMON_HEADERS = { 'Content-Type': 'application/json', 'User-Agent': 'gvhook' };

export interface Outgoing {
  readonly headers: Record<string, string>;
  readonly body: Buffer;
}

export interface Reply {
  /** 0 when no answer came. */
  readonly status: number;
  /** The body, or the network's error. */
  readonly text: string;
  readonly milliseconds: number;
  readonly attempts: number;
}

/** One attempt, with a new timestamp, nonce and IV. It is encrypted if there is an Encrypt Key. */
export function signedRequest(event: JsonObject, credentials: PerCredential<string>): Outgoing {
  const value = (name: CredentialName): string => credentials[name]?.trim() ?? '';
  const lines = jsonLines({ ...event, verification_token: value('verification-token') });
  // Escaped, because `send --print` puts these very bytes on a terminal.
  const plaintext = Buffer.from(`${lines.map(safe).join('\n')}\n`);
  const body = value('encrypt-key')
    ? Buffer.from(JSON.stringify({ encrypt: encrypt(credentialKey('encrypt-key', value('encrypt-key')), plaintext) }))
    : plaintext;
  const eventId = String(event.event_id);
  const attempt = { timestamp: String(Math.floor(Date.now() / 1000)), nonce: uniqueId(OWN_NONCE_PREFIX) };
  const headers = {
    ...COMMON_HEADERS,
    [HEADER.deliveryId]: `delivery_${sha256(eventId).toString('hex', 0, 12)}`,
    [HEADER.eventId]: eventId,
    [HEADER.eventType]: String(event.event_type),
    [HEADER.timestamp]: attempt.timestamp,
    [HEADER.nonce]: attempt.nonce,
    [HEADER.signature]: sign(credentialKey('signing-secret', value('signing-secret')), attempt, body),
    ...(isTestEventId(eventId) && { 'X-GV-Test-Delivery': 'true' }),
  };
  return { headers, body };
}

export function challengeRequest(challenge: string): Outgoing {
  return {
    headers: { ...COMMON_HEADERS, [CHALLENGE_HEADER]: CHALLENGE_TYPE },
    body: Buffer.from(JSON.stringify({ type: CHALLENGE_TYPE, challenge, token: uniqueId('token_') })),
  };
}

/** Tests the connection as the Console does. `problem` says why the Console would not accept the answer. */
export async function challenge(url: string): Promise<Omit<Reply, 'text'> & { readonly problem?: string }> {
  const value = uniqueId('challenge_');
  const { text, ...reply } = await post(url, challengeRequest(value));
  if (reply.status === 0) return { ...reply, problem: `got no answer (${text})` };
  if (!isSuccess(reply)) return { ...reply, problem: `was answered ${reply.status}` };
  if (text.replace(/\s/g, '') !== JSON.stringify({ challenge: value })) return { ...reply, problem: 'was not echoed' };
  return reply.milliseconds > 1000 ? { ...reply, problem: 'took more than 1 s' } : reply;
}

export function isSuccess({ status }: Pick<Reply, 'status'>): boolean {
  return status >= 200 && status < 300;
}

/** Sends until an answer that GoodVision would not retry. */
export async function deliver(url: string, request: () => Outgoing, maxAttempts: number): Promise<Reply> {
  for (let attempts = 1; ; attempts++) {
    const reply = await post(url, request());
    const retried = [0, 408, 425, 429].includes(reply.status) || reply.status >= 500;
    if (!retried || attempts >= maxAttempts) return { ...reply, attempts };
    await sleep(100 * 2 ** (attempts - 1));
  }
}

async function post(url: string, { headers, body }: Outgoing): Promise<Reply> {
  const startedAt = performance.now();
  const exchange = new Promise<http.IncomingMessage>((resolve, reject) => {
    const options = { method: 'POST', headers, signal: AbortSignal.timeout(TIMEOUT) };
    (url.startsWith('https:') ? https : http).request(url, options, resolve).on('error', reject).end(body);
  });
  const answer = await exchange
    .then(async (response) => ({ status: response.statusCode ?? 0, text: await text(response) }))
    .catch((error: NodeJS.ErrnoException) => ({ status: 0, text: error.code ?? error.message }));
  return { ...answer, milliseconds: Math.round(performance.now() - startedAt), attempts: 1 };
}
