import type { IncomingMessage } from 'node:http';
import https from 'node:https';
import type { HttpRequest, HttpResponse } from '@smithy/types';

export interface HttpHandler {
  handle(request: HttpRequest): Promise<{ response: HttpResponse }>;
}

/** A frozen function does not see its sockets close, so those idle for longer than this are not trusted. */
const MAX_IDLE = 30_000;

/**
 * Sends one client's requests. It is lighter than the SDK's own handler, and its time-out covers the whole exchange,
 * from the DNS look-up to the last byte. It serves only operations without a query string.
 */
export function httpHandler(timeoutMs: number, keepAlive = true): HttpHandler {
  let agent: https.Agent | undefined;
  let usedAt = 0;
  const dropIdleSockets = (): void => {
    for (const socket of Object.values(agent?.freeSockets ?? {}).flat()) socket?.destroy();
  };

  return {
    handle: ({ protocol, hostname, port, method, path, headers, body }) =>
      new Promise((resolve, reject) => {
        const transport =
          protocol === 'http:' ? (process.getBuiltinModule('node:http') as unknown as typeof https) : https;
        agent ??= new transport.Agent({ keepAlive });
        if (Date.now() - usedAt > MAX_IDLE) dropIdleSockets();
        usedAt = Date.now();

        // As a flat list, the headers go out as they are, without being stored one by one.
        const list = Object.entries({ ...headers, 'content-length': String(Buffer.byteLength(body ?? '')) }).flat();
        const request = transport.request({ host: hostname, port, method, path, headers: list, agent });
        const fail = (error: Error): void => {
          clearTimeout(timer);
          reject(error);
          request.destroy();
          // The other kept sockets have probably closed too, and the SDK's retry must not use one.
          dropIdleSockets();
        };
        // The SDK retries an error of this name.
        const timeOut = (): void =>
          fail(Object.assign(new Error(`No answer in ${timeoutMs} ms`), { name: 'TimeoutError' }));
        const timer = setTimeout(timeOut, timeoutMs);
        request.on('error', fail).on('response', (reply: IncomingMessage) => {
          const chunks: Buffer[] = [];
          reply.on('error', fail).on('data', (chunk: Buffer) => chunks.push(chunk));
          reply.on('end', () => {
            clearTimeout(timer);
            const headers = reply.headers as Record<string, string>;
            resolve({ response: { statusCode: reply.statusCode ?? 0, headers, body: Buffer.concat(chunks) } });
          });
        });
        request.end(body);
      }),
  };
}
