// The connections that a function keeps to AWS. This imports nothing of the SDK, so it can run before the SDK loads.
import { waitAtMost } from '../../../core/wait-at-most';
import type { Service } from '../services';
import { Connection, type Origin } from './connection';
import { knownEndpoint } from './endpoint';

// This file is bundled apart. Importing Connection from here keeps a second copy out of a function's other files.
export { Connection };

/** A frozen function does not see its sockets close, so those idle for longer than this are not trusted. */
const MAX_IDLE = 30_000;
/** About a DNS look-up and a round trip within a region. */
const CONNECT_WITHIN = 5;

interface Kept {
  readonly connection: Connection;
  readonly since: number;
}

/** For each origin, the most recently used last. */
const idle = new Map<string, Kept[]>();

function keptFor({ protocol, hostname, port }: Origin): Kept[] {
  const key = `${protocol}${hostname}:${port || ''}`;
  const kept = idle.get(key) ?? [];
  idle.set(key, kept);
  return kept;
}

export function take(origin: Origin): Connection {
  const kept = keptFor(origin);
  for (let last = kept.pop(); last; last = kept.pop()) {
    if (last.connection.isOpen && Date.now() - last.since <= MAX_IDLE) return last.connection;
    last.connection.close();
  }
  return new Connection(origin);
}

export function keep(origin: Origin, connection: Connection): void {
  keptFor(origin).push({ connection, since: Date.now() });
}

export function dropIdle(origin: Origin): void {
  for (const { connection } of keptFor(origin).splice(0)) connection.close();
}

/**
 * Opens a connection for each of `services`, side by side, and waits a moment for their handshakes to be sent. A call that
 * finds none open makes its own.
 */
export function openEarly(services: readonly Service[]): Promise<void> {
  const opening = services.map((service) => {
    const origin = knownEndpoint(service);
    if (!origin) return undefined;
    const connection = new Connection(origin);
    keep(origin, connection);
    return new Promise((resolve) => connection.socket.once('connect', resolve).once('close', resolve));
  });
  return waitAtMost(CONNECT_WITHIN, Promise.all(opening));
}
