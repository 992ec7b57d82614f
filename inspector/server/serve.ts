import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { UserError } from '../../core/errors';
import { Link } from './link';
import type { Sources } from './sources';

export interface Inspector {
  /** The token is in the fragment, which a browser sends nowhere. */
  readonly url: string;
  readonly port: number;
  readonly token: string;
  readonly link: Link;
}

/** Port 0 takes a free one. It throws a `UserError` if the port cannot be used. */
export async function serveInspector(
  sources: Sources,
  wantedPort: number,
  token: string = randomBytes(32).toString('base64url'),
): Promise<Inspector> {
  const link = new Link(sources);
  const server = createServer();
  await once(server.listen(wantedPort, '127.0.0.1'), 'listening').catch(({ code }: NodeJS.ErrnoException) => {
    throw new UserError(`Port ${wantedPort} cannot be used for the inspector (${code}). Give --port another one.`);
  });
  const { port } = server.address() as AddressInfo;
  // Loaded at the first request, so that `gvhook dev` starts no slower for it.
  let listener: Promise<RequestListener> | undefined;
  server.on('request', (request, response) => {
    listener ??= import('./app').then(({ requestListener }) => requestListener(sources, link, port, token));
    listener.then((listen) => listen(request, response)).catch(() => response.destroy());
  });
  return { url: `http://127.0.0.1:${port}/#token=${token}`, port, token, link };
}
