// What API Gateway and the receiver exchange: payload 2.0 with an HTTP API, and 1.0 with a REST API.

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
