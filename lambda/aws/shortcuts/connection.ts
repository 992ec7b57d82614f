// One HTTP/1.1 connection, which carries one exchange at a time. It costs far less than node:http to load and to use.
import { connect as connectTcp, isIP, type OnReadOpts, type Socket } from 'node:net';
import { connect as connectTls, createSecureContext, type SecureContext } from 'node:tls';
import { HTTPParser } from 'http-parser-js';

export interface Origin {
  readonly protocol: string;
  readonly hostname: string;
  readonly port?: number | string;
}

interface Reply {
  readonly statusCode: number;
  readonly headers: Record<string, string>;
  readonly body: Buffer;
}

/** Node's own trust store, set up once for all connections. */
let secureContext: SecureContext | undefined;

/** Every socket reads into this, and what is kept is copied out before the next read. */
const received = Buffer.allocUnsafe(64 * 1024);

function openSocket({ protocol, hostname, port }: Origin, onread: OnReadOpts): Socket {
  const host = hostname.replace(/^\[|\]$/g, '');
  const options = { host, port: Number(port || (protocol === 'http:' ? 80 : 443)), onread };
  if (protocol === 'http:') return connectTcp(options);
  secureContext ??= createSecureContext();
  return connectTls({ ...options, servername: isIP(host) ? undefined : host, secureContext });
}

export class Connection {
  readonly socket: Socket;
  private readonly parser = new HTTPParser(HTTPParser.RESPONSE);
  private waiting?: { resolve(reply: Reply): void; reject(error: Error): void };
  private timer?: NodeJS.Timeout;
  private timeoutMs?: number;

  constructor(origin: Origin) {
    this.socket = openSocket(origin, { buffer: received, callback: (length) => this.read(length) });
    this.socket
      .setNoDelay(true)
      // The time-out keeps the process alive for as long as an exchange lasts.
      .unref()
      .on('error', (error) => this.close(error))
      .on('end', () => {
        // A reply that states no length ends with the connection.
        this.parser.finish();
        this.close();
      })
      .on('close', () => this.close());
    this.collectReplies();
  }

  get isOpen(): boolean {
    return !this.socket.destroyed;
  }

  /** The time-out covers all of it, from the DNS look-up to the last byte. */
  exchange(request: string | Uint8Array, timeoutMs: number): Promise<Reply> {
    this.startTimer(timeoutMs);
    return new Promise((resolve, reject) => {
      this.waiting = { resolve, reject };
      this.socket.write(request);
    });
  }

  /** Fails an exchange that is under way with `error`, or else with ECONNRESET, which the SDK retries. */
  close(error?: Error): void {
    this.socket.destroy();
    clearTimeout(this.timer);
    this.waiting?.reject(error ?? Object.assign(new Error('The connection closed'), { code: 'ECONNRESET' }));
    this.waiting = undefined;
  }

  /** One timer serves exchange after exchange, which costs less than a new one for each. */
  private startTimer(timeoutMs: number): void {
    if (this.timer && this.timeoutMs === timeoutMs) return void this.timer.refresh().ref();
    clearTimeout(this.timer);
    this.timeoutMs = timeoutMs;
    this.timer = setTimeout(() => {
      // The SDK retries an error of this name.
      if (this.waiting) this.close(Object.assign(new Error(`No answer in ${timeoutMs} ms`), { name: 'TimeoutError' }));
    }, timeoutMs);
  }

  /** False would pause the socket. */
  private read(length: number): true {
    const parsed = this.waiting
      ? this.parser.execute(received, 0, length)
      : new Error('A reply came that nothing asked for');
    if (parsed instanceof Error) this.close(parsed);
    return true;
  }

  private collectReplies(): void {
    let head = { statusCode: 0, headers: [] as string[], shouldKeepAlive: false };
    let chunks: Buffer[] = [];
    this.parser[HTTPParser.kOnHeadersComplete] = (info) => {
      // A second reply, in the same packet as the one that was asked for.
      if (!this.waiting) this.close();
      head = info;
      chunks = [];
    };
    this.parser[HTTPParser.kOnBody] = (chunk, offset, length) => {
      chunks.push(Buffer.from(chunk.subarray(offset, offset + length)));
    };
    this.parser[HTTPParser.kOnMessageComplete] = () => {
      const { statusCode, headers: list, shouldKeepAlive } = head;
      // An interim reply: the real one follows.
      if (statusCode < 200) return;
      const headers: Record<string, string> = {};
      for (let at = 0; at < list.length; at += 2) headers[String(list[at]).toLowerCase()] = String(list[at + 1]);
      this.waiting?.resolve({ statusCode, headers, body: Buffer.concat(chunks) });
      this.waiting = undefined;
      this.timer?.unref();
      if (!shouldKeepAlive) this.close();
    };
  }
}
