import type { IncomingMessage } from 'node:http';
import https from 'node:https';
import type { HttpRequest, HttpResponse } from '@smithy/types';

export interface HttpHandler {
  handle(request: HttpRequest): Promise<{ response: HttpResponse }>;
}

const agents: Record<string, https.Agent> = {};

/**
 * Sends the SDK's requests. It is lighter than the SDK's own handler, and its time-out covers the whole exchange, from
 * the DNS look-up to the last byte. It serves only operations without a query string.
 */
export function httpHandler(timeoutMs: number): HttpHandler {
  return {
    handle: ({ protocol, hostname, port, method, path, headers, body }) =>
      new Promise((resolve, reject) => {
        const transport =
          protocol === 'http:' ? (process.getBuiltinModule('node:http') as unknown as typeof https) : https;
        agents[protocol] ??= new transport.Agent({ keepAlive: true });
        const request = transport.request({ host: hostname, port, method, path, headers, agent: agents[protocol] });
        const fail = (error: Error): void => {
          clearTimeout(timer);
          reject(error);
          request.destroy();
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
