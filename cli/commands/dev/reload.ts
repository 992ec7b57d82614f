// What `dev` says and does when the user saves a file.
import { relative, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { count } from '../../../core/count';
import { retryNow } from '../../../core/operations/retry-now';
import { projectSettings } from '../../../local/assembly/app-context';
import type { DataFolder } from '../../../local/data-folder';
import type { LocalStack } from '../../../local/local-stack';
import { appSources } from '../../../local/reload/app-sources';
import { FileChanges } from '../../../local/reload/file-changes';
import { Reloader, type ReloadOptions, type Synthesized } from '../../../local/reload/reloader';
import { connect } from '../../connection/connect';
import { explain } from '../../terminal/explain';
import { warn } from '../../terminal/terminal';

const LOOK_AT_APP_EVERY = 500;

interface Reloading extends Pick<ReloadOptions, 'deploy' | 'settingsFiles'> {
  readonly local: LocalStack;
  readonly folder: DataFolder;
  readonly app?: string;
  synthesize(): Promise<Synthesized>;
  readonly inspect?: number;
  say(message: string, fields?: object): void;
}

const describeFiles = ([first = '', ...rest]: readonly string[]): string =>
  relative('.', first) + (rest.length > 0 ? ` and ${rest.length} more` : '');

/** Deploys the first synth, and from then on each change. */
export async function deployAndReload(reloading: Reloading, first: Synthesized): Promise<void> {
  const { local, folder, settingsFiles, inspect, deploy, say } = reloading;
  const reloader = new Reloader(
    {
      folder: resolve(folder.path, 'rebuilt'),
      settingsFiles,
      forDebugger: inspect !== undefined,
      deploy,
      onStart: (changed) => say(`Reloading: ${describeFiles(changed)} changed.`),
      onLive: (milliseconds) => {
        say('Reloaded the handlers.', { milliseconds });
        retryFailing(reloading).catch((error: unknown) => warn(explain(error)));
      },
      onBroken: (part, problem) => warn(problem, `The ${part} will not run until this is fixed. ${WHILE_BROKEN[part]}`),
    },
    first,
  );
  local.running.untilCurrent = (part) => reloader.untilCurrent(part);
  local.running.inspectPort = inspect;
  await deploy(await reloader.firstStack());
  reloader.start();
  followApp(reloading, reloader, first.readAt).catch((error: unknown) => warn(explain(error)));
}

const WHILE_BROKEN: Readonly<Record<string, string>> = {
  processor: 'Events are stored, and wait.',
  receiver: 'Deliveries get a 5xx, which GoodVision retries.',
  callbacks: 'Callbacks fail meanwhile.',
};

async function retryFailing({ local, folder, say }: Reloading): Promise<void> {
  for (const { id } of local.deployments) {
    const retried = await retryNow(await connect({ local: folder.path, receiver: id }), 'gvhook dev');
    if (retried > 0) say(`Retrying ${count(retried, 'event')}.`);
  }
}

/** A synth takes seconds, so the stack goes on as it is meanwhile, and handlers still reload. */
async function followApp({ app, synthesize, say }: Reloading, reloader: Reloader, firstReadAt: number): Promise<never> {
  let files = new FileChanges();
  files.watch(await appSources(app), firstReadAt);
  for (;;) {
    await sleep(LOOK_AT_APP_EVERY);
    const changed = files.take();
    if (changed.length === 0) continue;
    say(`The app has changed (${describeFiles(changed)}). Synthesizing it again.`);
    let readAt = Date.now();
    try {
      const next = await synthesize();
      ({ readAt } = next);
      await reloader.replace(next);
    } catch (error) {
      warn(`${explain(error)} The stack goes on as it was.`);
      if (projectSettings().build) readAt = Date.now();
    }
    // Afresh, or the files that "build" in cdk.json has just written would start the next synth.
    files = new FileChanges();
    files.watch(await appSources(app), readAt);
  }
}
