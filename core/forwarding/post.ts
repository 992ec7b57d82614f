import { once } from 'node:events';
import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import type { TLSSocket } from 'node:tls';

export interface Answer {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  /** No more than one chunk past `maxBytes`. */
  readonly body: Buffer;
  /** False if the body passed `maxBytes`, broke off or ran out of time. */
  readonly isWhole: boolean;
}

interface PostLimits {
  /** For the whole exchange. */
  readonly timeout: number;
  readonly maxBytes: number;
}

/** The backend did not take a request. The message may hold the start of its reply, so it is stored and never logged. */
export class BackendError extends Error {
  static override readonly name = 'BackendError';
  override readonly name = 'BackendError';

  /** `retryAfter` is in milliseconds. */
  constructor(
    message: string,
    readonly retryAfter?: number,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** Follows no redirect. Each request has a new connection: a frozen function does not see a kept one close. */
export async function post(
  url: string,
  headers: Record<string, string>,
  body: Buffer,
  limits: PostLimits,
): Promise<Answer> {
  const transport = process.getBuiltinModule(new URL(url).protocol === 'http:' ? 'node:http' : 'node:https');
  const signal = AbortSignal.timeout(limits.timeout);
  const request = transport.request(url, { method: 'POST', headers, signal, agent: false });
  // Once the reply has begun, an error shows in reading it.
  request.on('error', () => {}).end(body);
  // Node would close a reply that switches protocols without any event, and we would wait for ever.
  request.on('upgrade', (reply, socket) => {
    socket.destroy();
    request.emit('response', reply);
  });
  let reply: IncomingMessage;
  try {
    [reply] = await once(request, 'response');
  } catch (cause) {
    if (signal.aborted) {
      const fix = 'Answer before any slow work, or raise forwardTo.timeout.';
      throw new BackendError(`The backend did not answer within ${limits.timeout} ms. ${fix}`);
    }
    // A reply that is not HTTP may repeat the request's headers, and the error goes to the user's code.
    delete (cause as { rawPacket?: Buffer }).rawPacket;
    throw new BackendError(whyNoAnswer(cause as NodeJS.ErrnoException, request.socket as TLSSocket | null), undefined, {
      cause,
    });
  }
  const chunks: Buffer[] = [];
  let size = 0;
  let isWhole = false;
  try {
    for await (const chunk of reply) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > limits.maxBytes) break;
    }
    isWhole = size <= limits.maxBytes;
  } catch {
    // The status stands, and a body that is cut short fails whoever needs it whole.
  }
  request.destroy();
  return { status: reply.statusCode ?? 0, headers: reply.headers, body: Buffer.concat(chunks), isWhole };
}

function whyNoAnswer({ code = '' }: NodeJS.ErrnoException, socket: TLSSocket | null): string {
  if (socket?.authorizationError) return "The backend's certificate is not trusted";
  if (code === 'ECONNRESET' || code === 'EPIPE') return 'The backend closed the connection without an answer';
  return code.startsWith('HPE_') ? "The backend's answer is not HTTP" : 'The backend could not be reached';
}
