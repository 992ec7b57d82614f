// Requests to the user's backend are signed as the Standard Webhooks specification says, so a stock library verifies them.
import { createHmac, randomBytes } from 'node:crypto';

const PREFIX = 'whsec_';

/** Secrets Manager can generate letters and digits, and 44 of them are the base64 of 33 bytes. */
export const STORED_KEY_LENGTH = 44;

export function newStoredKey(): string {
  return randomBytes((STORED_KEY_LENGTH / 4) * 3).toString('base64');
}

/** The form that a backend's library takes. */
export function printedKey(stored: string): string {
  return stored.startsWith(PREFIX) ? stored : PREFIX + stored;
}

export function signedHeaders(storedKey: string, id: string, body: Buffer, now: number): Record<string, string> {
  const key = Buffer.from(printedKey(storedKey).slice(PREFIX.length), 'base64');
  const timestamp = String(Math.floor(now / 1000));
  const signature = createHmac('sha256', key).update(`${id}.${timestamp}.`).update(body).digest('base64');
  return { 'webhook-id': id, 'webhook-timestamp': timestamp, 'webhook-signature': `v1,${signature}` };
}
