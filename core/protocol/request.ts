import { Refusal } from './refusal';

export const MAX_BODY_BYTES: number = 256 * 1024;

export interface WebhookRequest {
  /** Names in lower case, repeats joined with a comma. */
  readonly headers: Readonly<Record<string, string | undefined>>;
  readonly body: Buffer;
}

export function checkBodySize(body: Buffer): void {
  if (body.length > MAX_BODY_BYTES) throw new Refusal('body_too_large', 'body', 'is over 256 KiB');
}

export function normalizeHeaders(fields: Iterable<readonly [string, string]>): WebhookRequest['headers'] {
  const headers: Record<string, string> = Object.create(null);
  for (const [name, value] of fields) {
    const key = name.toLowerCase();
    headers[key] = key in headers ? `${headers[key]},${value}` : value;
  }
  return headers;
}
