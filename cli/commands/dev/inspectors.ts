// One inspector for each receiver that `dev` runs.
import { UserError } from '../../../core/errors';
import { type Inspector, serveInspector } from '../../../inspector/server/serve';
import type { DevSources, Sources } from '../../../inspector/server/sources';
import type { DataFolder } from '../../../local/data-folder';
import { type Connection, connect } from '../../connection/connect';
import { senderCredentials } from '../../sender/credentials';
import { deliver } from '../../sender/sender';
import { warn } from '../../terminal/terminal';
import { PAGE_FOLDER } from '../ui/page-folder';
import { Refusals } from './refusals';

export class DevInspectors {
  private readonly served: { readonly inspector: Inspector; readonly refusals: Refusals }[] = [];

  constructor(
    private readonly folder: DataFolder,
    private readonly stack: string,
  ) {}

  /** Returns its address. `target` is the options that name the receiver, for a suggested command. */
  async serve(receiver: string, target: string): Promise<string> {
    const refusals = new Refusals(receiver);
    const connection = (): Promise<Connection> => connect({ local: this.folder.path, receiver });
    const dev: DevSources = {
      async credentials() {
        const current = await connection();
        return senderCredentials(current.deployment.settings.encrypted, true, current);
      },
      // One attempt, so that the page shows a refusal at once.
      deliver: (url, request) => deliver(url, request, 1),
      refusals: () => refusals.latest,
      refusalCount: () => refusals.count,
    };
    const inspector = await this.serveAsBefore(receiver, {
      stack: this.stack,
      readOnly: false,
      isLocal: true,
      pageFolder: PAGE_FOLDER,
      connect: async () => (await import('../ui/receiver')).inspected({ ...(await connection()), target }),
      dev,
    });
    this.folder.keepInspector(receiver, inspector);
    this.served.push({ inspector, refusals });
    return inspector.url;
  }

  /** After a deploy, which may have changed the settings. */
  reconnect(): void {
    for (const { inspector } of this.served) inspector.link.redeployed();
  }

  /** Takes each line of the functions' output. */
  note(part: string, line: string): void {
    for (const { refusals } of this.served) refusals.note(part, line);
  }

  /** On the last run's port and with its token, so that an open tab carries on. */
  private async serveAsBefore(receiver: string, sources: Sources): Promise<Inspector> {
    const last = this.folder.lastInspector(receiver);
    if (!last) return serveInspector(sources, 0);
    return serveInspector(sources, last.port, last.token).catch((error: unknown) => {
      if (!(error instanceof UserError)) throw error;
      warn(`The inspector's port, ${last.port}, is taken, so it has a new address.`);
      // An open tab may have sent the old token to whatever has the port now.
      return serveInspector(sources, 0);
    });
  }
}
