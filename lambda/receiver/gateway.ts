// API Gateway's side of the receiver: payload 2.0 from an HTTP API, and 1.0 from a REST API.
import { normalizeHeaders } from '../../core/protocol/request';
import type { Delivery } from './outcome';

export interface GatewayEvent {
  readonly headers?: Record<string, string> | null;
  readonly multiValueHeaders?: Record<string, string[]> | null;
  readonly body?: string | null;
  readonly isBase64Encoded?: boolean;
  readonly requestContext?: { readonly timeEpoch?: number; readonly requestTimeEpoch?: number };
}

export interface GatewayResult {
  /** Always set: API Gateway turns a result without it into 200, a false acknowledgement. */
  readonly statusCode: number;
  readonly headers?: Record<string, string>;
  readonly body?: string;
}

export function toDelivery(event: GatewayEvent): Delivery {
  const fields = Object.entries(event.multiValueHeaders ?? event.headers ?? {});
  return {
    headers: normalizeHeaders(fields.map(([name, values]) => [name, String(values)])),
    body: Buffer.from(event.body ?? '', event.isBase64Encoded ? 'base64' : 'utf8'),
    arrivedAt: event.requestContext?.timeEpoch ?? event.requestContext?.requestTimeEpoch ?? Date.now(),
  };
}

export function toResult(statusCode: number, json?: string): GatewayResult {
  if (json === undefined) return { statusCode };
  return {
    statusCode,
    headers: { 'content-type': 'application/json', 'x-content-type-options': 'nosniff' },
    body: json,
  };
}
