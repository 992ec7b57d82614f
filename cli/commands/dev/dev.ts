import { rmSync } from 'node:fs';
import { relative } from 'node:path';
import { forShell } from '../../../core/shell';
import { lookupNotes } from '../../../local/assembly/synthesize';
import { type Chosen, synthesizeStack } from '../../../local/assembly/synthesize-stack';
import { tablesOf } from '../../../local/aws/table-definitions';
import { lockTables } from '../../../local/aws/table-files';
import { DataFolder, DEFAULT_DATA_FOLDER } from '../../../local/data-folder';
import type { ForwardOptions } from '../../../local/forwarding';
import { Gateway } from '../../../local/gateway';
import { type GivenValues, readGivenValues } from '../../../local/given-values';
import { localTemplate } from '../../../local/local-template';
import { announcer, type OutputOptions, print, warn } from '../../terminal/terminal';
import { demo } from './demo';
import { readEnvFile } from './env-file';
import { inspectPort } from './inspect-port';
import { describeLog } from './log-lines';
import { namesakeNotes } from './start-notes';

interface DevOptions extends OutputOptions, ForwardOptions {
  readonly app?: string;
  readonly context?: Record<string, string>;
  readonly value?: Record<string, string>;
  readonly values?: string;
  readonly allowHost?: string;
  readonly port: number;
  readonly data: string;
  readonly envFile?: string;
  readonly inspect?: number | true;
  readonly demo?: boolean;
}

export async function dev(stackName: string | undefined, options: DevOptions): Promise<void> {
  const say = announcer(options);
  const folder = new DataFolder(options.data);
  // What can fail at once comes before the synth, which takes seconds.
  readEnvFile(options.envFile);
  const givenValues = (): GivenValues => readGivenValues(options.values, options.value);
  const values = givenValues();
  const inspect = await inspectPort(options.inspect);
  const gateway = await Gateway.listen(options.port, options.allowHost);
  folder.create();
  const tableFiles = await lockTables(folder);
  // Unless that is the app. `relative` knows where letter case does not count.
  if (relative(options.app ?? '', folder.assembly) !== '') rmSync(folder.assembly, { recursive: true, force: true });

  const synth = (name?: string): Promise<Chosen> =>
    synthesizeStack(options.app, folder.assembly, warn, {
      name,
      context: options.context,
      atTerminal: process.stdin.isTTY,
    });
  const [assembly, { LocalStack }, { deployAndReload }, { DevInspectors }] = await Promise.all([
    synth(stackName),
    import('../../../local/local-stack'),
    import('./reload'),
    import('./inspectors'),
  ]);
  const { stack } = assembly;
  const { template, lookup } = localTemplate({ ...assembly, values });
  const tableNotes = await tableFiles.align(tablesOf(template, lookup));
  for (const note of [...lookupNotes(assembly), ...namesakeNotes(assembly), ...tableNotes]) warn(note);
  await tableFiles.release();
  const inspectors = new DevInspectors(folder, stack.name);
  const local = await LocalStack.start(folder, gateway, stack.name, (part, line) => {
    inspectors.note(part, line);
    print(...describeLog(part, line, options.json));
  });
  stopOnSignal(() => local.stop());

  // The reloader hands back a copy of a stack with rebuilt assets. Its template tells which synth it is from.
  const synths = new WeakMap([[stack.template, assembly]]);
  await deployAndReload(
    {
      ...options,
      settingsFiles: [options.envFile, options.values].filter((file) => file !== undefined),
      inspect,
      local,
      folder,
      say,
      deploy: ({ template, assets }) =>
        local
          .deploy(
            { ...(synths.get(template) as Chosen), values: givenValues(), assets },
            readEnvFile(options.envFile),
            options,
          )
          .finally(() => inspectors.reconnect()),
      async synthesize() {
        const next = await synth(stack.path);
        synths.set(next.stack.template, next);
        return next;
      },
    },
    assembly,
  );
  const { deployments } = local;
  const target = options.data === DEFAULT_DATA_FOLDER ? '--local' : `--local ${forShell(options.data)}`;
  const inspectorUrls = await Promise.all(
    deployments.map(({ id }) =>
      inspectors.serve(id, deployments.length > 1 ? `${target} --receiver ${forShell(id)}` : target),
    ),
  );
  for (const [at, { id, url }] of deployments.entries()) {
    const inspectorUrl = inspectorUrls[at];
    say(`${stack.name}${deployments.length > 1 ? ` ${id}` : ''} is listening at ${url}`, {
      url,
      receiver: id,
      inspectorUrl,
    });
    if (!options.json) print(`Inspector  ${inspectorUrl}`);
  }

  if (options.demo && deployments[0]) await demo(deployments[0], folder, say);
}

/** A second signal does not wait. Not `once`: during a synth, signal-exit ends the process if it finds no other listener. */
function stopOnSignal(stop: () => Promise<void>): void {
  let isStopping = false;
  const onSignal = (): void => {
    if (isStopping) process.exit(1);
    isStopping = true;
    void stop().finally(() => process.exit(0));
  };
  // Windows has no SIGTERM. It sends SIGHUP when the window is closed, and SIGBREAK for Ctrl-Break.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGBREAK']) process.on(signal, onSignal);
}
