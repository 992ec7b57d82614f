import type { HttpRequest, HttpResponse } from '@smithy/types';
import { Connection, dropIdle, keep, take } from './pool';
import { pathWithQuery } from './signer';

export interface HttpHandler {
  handle(request: HttpRequest): Promise<{ response: HttpResponse }>;
}

/** Sends one client's requests. Its time-out covers the whole exchange, from the DNS look-up to the last byte. */
export function httpHandler(timeoutMs: number, keepAlive = true): HttpHandler {
  return {
    async handle(request) {
      const message = serialize(request);
      const connection = keepAlive ? take(request) : new Connection(request);
      // The SDK retries an error of this name.
      const timeOut = (): void =>
        connection.close(Object.assign(new Error(`No answer in ${timeoutMs} ms`), { name: 'TimeoutError' }));
      const timer = setTimeout(timeOut, timeoutMs);
      try {
        const response = await connection.exchange(message);
        if (keepAlive) keep(request, connection);
        else connection.close();
        return { response };
      } catch (error) {
        // The kept connections have probably closed too, and the SDK's retry must not use one.
        dropIdle(request);
        throw error;
      } finally {
        clearTimeout(timer);
      }
    },
  };
}

/** The whole request, so that it goes out in one write. */
function serialize(request: HttpRequest): string | Uint8Array {
  const { method, headers, body = '' } = request;
  const lines = [`${method} ${pathWithQuery(request)} HTTP/1.1`];
  const fields = { ...headers, 'content-length': Buffer.byteLength(body) };
  for (const [name, value] of Object.entries(fields)) lines.push(`${name}: ${value}`);
  if (/[^\t -~]/.test(lines.join(''))) throw new Error("A request's path and headers must be printable ASCII.");
  const head = `${lines.join('\r\n')}\r\n\r\n`;
  return typeof body === 'string' ? head + body : Buffer.concat([Buffer.from(head), body]);
}
