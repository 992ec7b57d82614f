// GoodVision's side of the wire, written apart from the product so that it can check it.
import { createCipheriv, createHash, createHmac, randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { Agent, request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';

export const GUIDE_BODY = readFileSync(join(__dirname, '../fixtures/activation.json'));
export const ACTIVATED = 'oem.subscription.activated.v1';
/** Our own names, for the tests: the guide gives only the activation's. */
export const CHANGED = 'oem.subscription.changed.v1';
export const CANCELLED = 'oem.subscription.cancelled.v1';
export const MEMBERSHIP = 'oem.access_context.changed.v1';
export const CALLBACK = 'token.agent.action.v1';
export const DEMO = { secret: 'demo-signing-secret-only', token: 'demo-verification-token-only' };
export const DEMO_KEY = 'demo-encrypt-key-only';

export const unique = (prefix) => `${prefix}_${randomBytes(8).toString('hex')}`;

/** Version 2 is an activation, and any other a change. */
export function event({ id = unique('sub'), version = 2, data = {}, ...envelope } = {}) {
  const { verification_token, ...example } = JSON.parse(GUIDE_BODY.toString());
  return {
    ...example,
    event_id: unique('evt'),
    event_type: version === 2 ? ACTIVATED : CHANGED,
    resource_id: id,
    resource_version: version,
    ...envelope,
    data: { ...example.data, id, resource_version: version, ...data },
  };
}

/** An event's body, with `json` as it is in a field of its own. */
export const withRaw = (sample, json) =>
  JSON.stringify({ ...sample, verification_token: DEMO.token, extra: 'RAW' }).replace('"RAW"', () => json);

function encrypt(plaintext, key) {
  const iv = randomBytes(16);
  const cipher = createCipheriv('aes-256-cbc', createHash('sha256').update(key).digest(), iv);
  return Buffer.concat([iv, cipher.update(plaintext), cipher.final()]).toString('base64');
}

/** One attempt. `plaintext` replaces the event's JSON, `key` encrypts it, and a header set to undefined is left out. */
export function signed(sample, options = {}) {
  const { secret, token, key, timestamp, nonce } = {
    ...DEMO,
    timestamp: Math.floor(Date.now() / 1000),
    nonce: unique('nonce'),
    ...options,
  };
  const plaintext = options.plaintext ?? JSON.stringify({ ...sample, verification_token: token });
  const body = Buffer.from(key ? JSON.stringify({ encrypt: encrypt(plaintext, key) }) : plaintext);
  const headers = {
    'Content-Type': 'application/json',
    'X-GV-Delivery-ID': `delivery_${sample.event_id}`,
    'X-GV-Event-ID': sample.event_id,
    'X-GV-Event-Type': sample.event_type,
    'X-GV-Request-Timestamp': String(timestamp),
    'X-GV-Request-Nonce': nonce,
    'X-GV-Signature': `sha256=${createHmac('sha256', secret).update(`${timestamp}\n${nonce}\n`).update(body).digest('hex')}`,
    ...options.headers,
  };
  return { headers: Object.fromEntries(Object.entries(headers).filter(([, value]) => value !== undefined)), body };
}

export function challenge(value, token = 'challenge-token') {
  return {
    headers: { 'Content-Type': 'application/json', 'X-GV-Webhook-Verification': 'url_verification' },
    body: Buffer.from(JSON.stringify({ type: 'url_verification', challenge: value, token })),
  };
}

export const agent = new Agent({ keepAlive: true });

export function post(url, { headers, body }) {
  return new Promise((resolve, reject) => {
    const onReply = (reply) =>
      text(reply).then((answer) => resolve({ status: reply.statusCode, headers: reply.headers, text: answer }), reject);
    request(url, { method: 'POST', headers, agent }, onReply).on('error', reject).end(body);
  });
}
