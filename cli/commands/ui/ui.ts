import { CredentialsError, UserError } from '../../../core/errors';
import { Problem } from '../../../inspector/server/problem';
import { serveInspector } from '../../../inspector/server/serve';
import type { Receiver } from '../../../inspector/server/sources';
import { type Connection, connect, type TargetOptions } from '../../connection/connect';
import { print } from '../../terminal/terminal';
import { PAGE_FOLDER } from './page-folder';
import { inspected } from './receiver';

interface UiOptions extends TargetOptions {
  readonly port?: number;
  readonly readOnly?: boolean;
}

/** `dev` does not tell `ui --local` of a reload, so the settings are read again this often while a page asks. */
const LOCAL_SETTINGS_LAST = 30_000;

export async function ui(options: UiOptions): Promise<void> {
  // A wrong stack or profile is reported here, before there is a page.
  const firstConnection: Connection[] = [await connect(options)];
  const reconnect = async (): Promise<Receiver> =>
    inspected(firstConnection.pop() ?? (await connect(options).catch(asGone)));
  const { url, link } = await serveInspector(
    {
      stack: options.stack ?? 'gvhook dev',
      readOnly: Boolean(options.readOnly),
      isLocal: !options.stack,
      pageFolder: PAGE_FOLDER,
      connect: reconnect,
    },
    options.port ?? 0,
  );
  if (!options.stack) setInterval(() => link.drop(), LOCAL_SETTINGS_LAST).unref();
  const { canAct } = await link.get();
  if (options.json) print(JSON.stringify({ inspectorUrl: url, canAct }));
  else print(`Inspector  ${url}`, `${canAct ? '' : 'It is read-only. '}Ctrl-C stops it.`);
}

/** The first connection worked, so a stack or `dev` that is not found now has gone, and is no mistake in the options. */
function asGone(error: unknown): never {
  const isGone = error instanceof UserError && !(error instanceof CredentialsError);
  throw isGone ? new Problem('unreachable', error.message) : error;
}
