import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { GatewayEvent, GatewayResult } from '../core/aws/api-gateway';
import { UserError } from '../core/errors';
import type { LocalFunction } from './functions/local-function';
import { listenOnLoopback, sendJson } from './listen';
import { foreignHost, isForwarded, isFromWebPage } from './web-pages';

/** What Lambda takes in one invocation. It counts the whole event as JSON, with the body escaped or in base64. */
const MAX_PAYLOAD_BYTES = 6 * 1024 * 1024;

export interface Route {
  readonly target: LocalFunction;
  readonly api: 'http' | 'rest';
  /** A REST API's `BinaryMediaTypes` has a catch-all. */
  readonly allBinary?: boolean;
}

/** API Gateway's routes and event formats. It does not throttle, and has no WAF. */
export class Gateway {
  origin = '';
  /** By path. Undefined until the stack is up. */
  routes?: ReadonlyMap<string, Route>;

  private constructor(private readonly allowedHost?: string) {}

  static async listen(port: number, allowedHost?: string): Promise<Gateway> {
    const gateway = new Gateway(allowedHost?.toLowerCase());
    const server = createServer((request, response) =>
      gateway.handle(request, response).catch(() => response.destroy()),
    );
    gateway.origin = await listenOnLoopback(server, port).catch(({ code }: NodeJS.ErrnoException) => {
      const problem = code === 'EADDRINUSE' ? 'is in use' : `cannot be used (${code})`;
      throw new UserError(`Port ${port} ${problem}. Pass --port with another one, or --port 0 for a free one.`);
    });
    return gateway;
  }

  private refusal({ headers }: IncomingMessage): string | undefined {
    if (isFromWebPage(headers)) return 'gvhook dev takes no requests from web pages.';
    const host = foreignHost(headers);
    if (host === undefined || host === this.allowedHost || isForwarded(headers)) return undefined;
    return 'gvhook dev takes no requests for this host. Start it with --allow-host and the name.';
  }

  private async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const refusal = this.refusal(request);
    if (refusal) return sendJson(response, 403, { message: refusal });
    const arrivedAt = Date.now();
    const body = await readBody(request);
    const [path = ''] = String(request.url).split('?');
    const route = request.method === 'POST' ? this.routes?.get(path) : undefined;
    if (!this.routes) return sendJson(response, 503, { message: 'Service Unavailable' });
    if (!route) return sendJson(response, 404, { message: 'Not Found' });

    const event = body && (route.api === 'http' ? httpApiEvent : restApiEvent)(request, body, arrivedAt, route);
    if (!event || Buffer.byteLength(JSON.stringify(event)) > MAX_PAYLOAD_BYTES)
      return sendJson(response, 413, { message: 'Request Entity Too Large' });
    const outcome = await route.target.invoke(event);
    if (!('result' in outcome))
      return sendJson(response, route.api === 'http' ? 500 : 502, { message: 'Internal Server Error' });
    const result = outcome.result as Partial<GatewayResult> | null;
    if (!result?.statusCode) return sendJson(response, route.api === 'http' ? 200 : 502, result);
    response.writeHead(result.statusCode, result.headers).end(result.body);
  }
}

/** Undefined if it is too large to hand on. */
async function readBody(request: IncomingMessage): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request) {
    size += chunk.length;
    if (size <= MAX_PAYLOAD_BYTES) chunks.push(chunk);
  }
  return size <= MAX_PAYLOAD_BYTES ? Buffer.concat(chunks) : undefined;
}

function encoded(body: Buffer, isBase64Encoded: boolean): Pick<GatewayEvent, 'body' | 'isBase64Encoded'> {
  return { body: body.toString(isBase64Encoded ? 'base64' : 'utf8'), isBase64Encoded };
}

/** Payload 2.0: lower-case names, repeats joined with a comma, and text only for a textual content type. */
function httpApiEvent({ headersDistinct, headers }: IncomingMessage, body: Buffer, timeEpoch: number): GatewayEvent {
  return {
    headers: Object.fromEntries(Object.entries(headersDistinct).map(([name, values]) => [name, String(values)])),
    requestContext: { timeEpoch },
    ...encoded(body, !/^(application\/json|text\/)/.test(headers['content-type'] ?? '')),
  };
}

/** Payload 1.0: names as they were sent, with the last of any repeats in `headers`. */
function restApiEvent(
  { rawHeaders }: IncomingMessage,
  body: Buffer,
  requestTimeEpoch: number,
  route: Route,
): GatewayEvent {
  const fields = rawHeaders.flatMap((name, at): [string, string][] =>
    at % 2 ? [] : [[name, rawHeaders[at + 1] ?? '']],
  );
  const valuesOf = (name: string): string[] => fields.filter(([other]) => other === name).map(([, value]) => value);
  return {
    headers: Object.fromEntries(fields),
    multiValueHeaders: Object.fromEntries(fields.map(([name]) => [name, valuesOf(name)])),
    requestContext: { requestTimeEpoch },
    ...encoded(body, Boolean(route.allBinary)),
  };
}
