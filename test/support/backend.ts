// A user's backend on loopback, which records each request and answers as the test says.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';

const listening = new Set();
afterAll(() => Promise.all([...listening].map((backend) => backend.close())));

/** An answer with this status. An object is sent as JSON. */
export const reply =
  (status, body = '', headers = {}) =>
  (_request, response) =>
    response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));

/** By the stock library, which also holds the timestamp to five minutes around `Date.now()`. */
export function verifies(secret, { text: body, headers }) {
  try {
    new Webhook(secret).verify(body, headers);
    return true;
  } catch {
    return false;
  }
}

export class TestBackend {
  url;
  /** `{ path, headers, text, body }` */
  requests = [];
  answer = reply(204);
  server;
  private record = async (incoming, response) => {
    const body = await text(incoming).catch(() => undefined);
    if (body === undefined) return;
    const request = { path: incoming.url, headers: incoming.headers, text: body, body: body && JSON.parse(body) };
    this.requests.push(request);
    this.answer(request, response);
  };

  /** With a certificate it speaks https. */
  static async start(certificate) {
    const backend = new TestBackend();
    backend.server = certificate ? createTlsServer(certificate, backend.record) : createServer(backend.record);
    listening.add(backend);
    await once(backend.server.listen(0, '127.0.0.1'), 'listening');
    backend.url = `${certificate ? 'https' : 'http'}://127.0.0.1:${backend.server.address().port}`;
    return backend;
  }

  bodies() {
    return this.requests.map(({ body }) => body);
  }

  async close() {
    listening.delete(this);
    this.server.close().closeAllConnections();
    await once(this.server, 'close');
  }
}
