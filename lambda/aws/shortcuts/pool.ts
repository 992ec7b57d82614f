// The connections that a function keeps to AWS. This imports nothing of the SDK, so it can run before the SDK loads.
import type { Service } from '../services';
import { Connection, type Origin } from './connection';
import { knownEndpoint } from './endpoint';

// The receiver bundles this file apart. Importing Connection from here keeps a second copy out of its other files.
export { Connection };

/** A frozen function does not see its sockets close, so those idle for longer than this are not trusted. */
const MAX_IDLE = 30_000;

/** For each origin, the most recently used last. */
const idle = new Map<string, { readonly connection: Connection; readonly since: number }[]>();

const keyOf = ({ protocol, hostname, port }: Origin): string => `${protocol}${hostname}:${port || ''}`;

export function take(origin: Origin): Connection {
  const kept = idle.get(keyOf(origin)) ?? [];
  for (let last = kept.pop(); last; last = kept.pop()) {
    if (last.connection.isOpen && Date.now() - last.since <= MAX_IDLE) return last.connection;
    last.connection.close();
  }
  return new Connection(origin);
}

export function keep(origin: Origin, connection: Connection): void {
  const key = keyOf(origin);
  idle.set(key, [...(idle.get(key) ?? []), { connection, since: Date.now() }]);
}

export function dropIdle(origin: Origin): void {
  for (const { connection } of idle.get(keyOf(origin))?.splice(0) ?? []) connection.close();
}

/**
 * Opens a connection for each of `services`, side by side, and waits until each has reached a stage or failed. A call that
 * finds none open makes its own.
 */
export async function openEarly(services: readonly Service[], stage: 'connect' | 'secureConnect'): Promise<void> {
  const opening = services.map((service) => {
    const origin = knownEndpoint(service);
    if (!origin) return undefined;
    const connection = new Connection(origin);
    keep(origin, connection);
    const reached = origin.protocol === 'http:' ? 'connect' : stage;
    return new Promise((resolve) => connection.socket.once(reached, resolve).once('close', resolve));
  });
  await Promise.all(opening);
}
