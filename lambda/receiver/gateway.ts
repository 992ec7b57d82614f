// Turns API Gateway's event into a delivery, and our answer into its result.
import type { GatewayEvent, GatewayResult } from '../../core/aws/api-gateway';
import { normalizeHeaders } from '../../core/protocol/request';
import type { Delivery } from './outcome';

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
