import { once } from 'node:events';
import { createServer } from 'node:http';
import { UserError } from '../../../core/errors';
import { listenOnLoopback } from '../../../local/listen';

const DEFAULT_PORT = 9229;

/** Node would run without its inspector if the port were taken, and a debugger would attach to something else. */
export async function inspectPort(option: number | true | undefined): Promise<number | undefined> {
  if (option === undefined) return undefined;
  const port = option === true ? DEFAULT_PORT : option;
  const server = createServer();
  await listenOnLoopback(server, port).catch(({ code }: NodeJS.ErrnoException) => {
    throw new UserError(`Port ${port} cannot be used for a debugger (${code}). Give --inspect another one.`);
  });
  await once(server.close(), 'close');
  return port;
}
