import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import dynalite from 'dynalite';
import { listenOnLoopback } from '../listen';
import { tolerateMistypedKeys } from './table-indexes';

const LONGEST_WAIT = 3000;

interface Tables {
  answer(request: IncomingMessage, response: ServerResponse): void;
  /** Call it once no more requests can come. */
  close(): Promise<void>;
}

/** dynalite, on the files at `path`. Alone, it ends the process if a request breaks off, or is under way at the close. */
export function startTables(path: string): Tables {
  tolerateMistypedKeys();
  const server: Server = dynalite({ path, createTableMs: 0 });
  const underWay = new Set<ServerResponse>();
  return {
    answer(request, response) {
      underWay.add(response.once('finish', () => underWay.delete(response)));
      server.emit('request', request, response);
      request.removeAllListeners('error').on('error', () => underWay.delete(response));
    },
    async close() {
      // A response whose connection is gone has no event for its end.
      const until = Date.now() + LONGEST_WAIT;
      while (Date.now() < until && [...underWay].some(({ writableEnded }) => !writableEnded)) await sleep(5);
      // dynalite closes its files only if it was listening.
      await listenOnLoopback(server, 0);
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
