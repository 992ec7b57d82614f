import { createHmac, type KeyObject, timingSafeEqual } from 'node:crypto';
import type { DeliveryHeaders, SignatureHeaders } from './headers';

export function sign(key: KeyObject, attempt: Pick<DeliveryHeaders, 'timestamp' | 'nonce'>, body: Buffer): string {
  const hmac = createHmac('sha256', key).update(`${attempt.timestamp}\n${attempt.nonce}\n`).update(body);
  return `sha256=${hmac.digest('hex')}`;
}

/** Whether it has the form of GoodVision's signatures, whatever key made it. */
export function isWellFormedSignature(signature: string): boolean {
  return /^sha256=[0-9a-f]{64}$/i.test(signature);
}

export function signatureMatches(key: KeyObject, headers: SignatureHeaders, body: Buffer): boolean {
  const expected = Buffer.from(sign(key, headers, body));
  const received = Buffer.from(headers.signature.toLowerCase());
  return received.length === expected.length && timingSafeEqual(received, expected);
}
