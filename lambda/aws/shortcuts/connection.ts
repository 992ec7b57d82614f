// One HTTP/1.1 connection, which carries one exchange at a time. It costs far less than node:http to load and to use.
import { connect as connectTcp, isIP, type Socket } from 'node:net';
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

function openSocket({ protocol, hostname, port }: Origin): Socket {
  const host = hostname.replace(/^\[|\]$/g, '');
  if (protocol === 'http:') return connectTcp({ host, port: Number(port || 80) });
  secureContext ??= createSecureContext();
  return connectTls({ host, port: Number(port || 443), servername: isIP(host) ? undefined : host, secureContext });
}

export class Connection {
  readonly socket: Socket;
  private readonly parser = new HTTPParser(HTTPParser.RESPONSE);
  private waiting?: { resolve(reply: Reply): void; reject(error: Error): void };

  constructor(origin: Origin) {
    // The caller's time-out keeps the process alive for as long as it waits.
    this.socket = openSocket(origin).setNoDelay(true).unref();
    this.socket
      .on('data', (chunk: Buffer) => this.read(chunk))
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

  exchange(request: string | Uint8Array): Promise<Reply> {
    return new Promise((resolve, reject) => {
      this.waiting = { resolve, reject };
      this.socket.write(request);
    });
  }

  /** Fails an exchange that is under way with `error`, or else with ECONNRESET, which the SDK retries. */
  close(error?: Error): void {
    this.socket.destroy();
    this.waiting?.reject(error ?? Object.assign(new Error('The connection closed'), { code: 'ECONNRESET' }));
    this.waiting = undefined;
  }

  private read(chunk: Buffer): void {
    const parsed = this.waiting ? this.parser.execute(chunk) : new Error('A reply came that nothing asked for');
    if (parsed instanceof Error) this.close(parsed);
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
      chunks.push(chunk.subarray(offset, offset + length));
    };
    this.parser[HTTPParser.kOnMessageComplete] = () => {
      const { statusCode, headers: list, shouldKeepAlive } = head;
      // An interim reply: the real one follows.
      if (statusCode < 200) return;
      const headers: Record<string, string> = {};
      for (let at = 0; at < list.length; at += 2) headers[String(list[at]).toLowerCase()] = String(list[at + 1]);
      this.waiting?.resolve({ statusCode, headers, body: Buffer.concat(chunks) });
      this.waiting = undefined;
      if (!shouldKeepAlive) this.close();
    };
  }
}
