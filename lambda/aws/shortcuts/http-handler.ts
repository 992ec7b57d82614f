import type { HttpRequest, HttpResponse } from '@smithy/types';
import { Connection, dropIdle, keep, take } from './pool';
import { pathWithQuery } from './signer';

export interface HttpHandler {
  handle(request: HttpRequest): Promise<{ response: HttpResponse }>;
}

/** Sends one client's requests. */
export function httpHandler(timeoutMs: number, keepAlive = true): HttpHandler {
  return {
    async handle(request) {
      const message = serialize(request);
      const connection = keepAlive ? take(request) : new Connection(request);
      try {
        const response = await connection.exchange(message, timeoutMs);
        if (keepAlive) keep(request, connection);
        else connection.close();
        return { response };
      } catch (error) {
        // The kept connections have probably closed too, and the SDK's retry must not use one.
        dropIdle(request);
        throw error;
      }
    },
  };
}

/** The whole request, so that it goes out in one write. */
function serialize(request: HttpRequest): string | Uint8Array {
  const { method, headers, body = '' } = request;
  let head = `${method} ${printable(pathWithQuery(request))} HTTP/1.1\r\n`;
  for (const name in headers) {
    if (name !== 'content-length') head += `${printable(name)}: ${printable(headers[name])}\r\n`;
  }
  head += `content-length: ${Buffer.byteLength(body)}\r\n\r\n`;
  return typeof body === 'string' ? head + body : Buffer.concat([Buffer.from(head), body]);
}

function printable(text = ''): string {
  if (/[^\t -~]/.test(text)) throw new Error("A request's path and headers must be printable ASCII.");
  return text;
}
