import { Refusal } from './refusal';
import type { WebhookRequest } from './request';

export const HEADER = {
  deliveryId: 'X-GV-Delivery-ID',
  eventId: 'X-GV-Event-ID',
  eventType: 'X-GV-Event-Type',
  timestamp: 'X-GV-Request-Timestamp',
  nonce: 'X-GV-Request-Nonce',
  signature: 'X-GV-Signature',
} as const;

export type DeliveryHeaders = Readonly<Record<keyof typeof HEADER, string>>;

/** All that is needed to check a signature. */
export type SignatureHeaders = Pick<DeliveryHeaders, 'timestamp' | 'nonce' | 'signature'>;

/**
 * Starts the nonce of every request that `gvhook` signs. Such a request proves no stored credential, since it may hold the
 * same typo. The nonce is signed, so the mark can be neither removed from a captured request nor added to one.
 */
export const OWN_NONCE_PREFIX = 'gvhook_';

const TIMESTAMP_WINDOW_SECONDS = 300;

/** Printable ASCII without a comma. API Gateway joins a repeated header with commas, so this refuses repeats. */
export function isHeaderValue(value: unknown): value is string {
  return typeof value === 'string' && /^[\x20-\x2b\x2d-\x7e]{1,256}$/.test(value);
}

export function readHeaders(request: WebhookRequest): DeliveryHeaders {
  return {
    deliveryId: readHeader(request, HEADER.deliveryId),
    eventId: readHeader(request, HEADER.eventId),
    eventType: readHeader(request, HEADER.eventType),
    ...readSignatureHeaders(request),
  };
}

export function readSignatureHeaders(request: WebhookRequest): SignatureHeaders {
  return {
    timestamp: readHeader(request, HEADER.timestamp),
    nonce: readHeader(request, HEADER.nonce),
    signature: readHeader(request, HEADER.signature),
  };
}

function readHeader({ headers }: WebhookRequest, name: string): string {
  const value = headers[name.toLowerCase()];
  if (isHeaderValue(value)) return value;
  const problem = value ? 'must be sent once, as at most 256 printable ASCII characters' : 'is missing';
  throw new Refusal('invalid_header', name, problem);
}

export function checkTimestamp(timestamp: string, now: number): void {
  if (!/^\d+$/.test(timestamp)) throw new Refusal('invalid_header', HEADER.timestamp, 'must be whole seconds');
  if (Math.abs(Math.floor(now / 1000) - Number(timestamp)) > TIMESTAMP_WINDOW_SECONDS) {
    throw new Refusal('stale_timestamp', HEADER.timestamp, `is more than ${TIMESTAMP_WINDOW_SECONDS} s from now`);
  }
}
