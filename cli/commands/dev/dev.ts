import { rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { selectStacks, synthesize } from '../../../local/assembly/synthesize';
import { tablesOf } from '../../../local/aws/table-definitions';
import { lockTables } from '../../../local/aws/table-files';
import { DataFolder } from '../../../local/data-folder';
import { Gateway } from '../../../local/gateway';
import { localNames } from '../../../local/local-names';
import { type OutputOptions, print, warn } from '../../terminal/terminal';
import { demo } from './demo';
import { readEnvFile } from './env-file';
import { describeLog } from './log-lines';

interface DevOptions extends OutputOptions {
  readonly app?: string;
  readonly port: number;
  readonly data: string;
  readonly envFile?: string;
  readonly inspect?: number | true;
  readonly demo?: boolean;
}

export async function dev(stackName: string | undefined, options: DevOptions): Promise<void> {
  const say = (message: string, fields: object = {}): void =>
    print(options.json ? JSON.stringify({ message, ...fields }) : message);
  const folder = new DataFolder(options.data);
  // What can fail at once comes before the synth, which takes seconds.
  readEnvFile(options.envFile);
  const gateway = await Gateway.listen(options.port);
  folder.create();
  const tableFiles = await lockTables(folder);
  if (resolve(options.app ?? '') !== folder.assembly) rmSync(folder.assembly, { recursive: true, force: true });

  const readAt = Date.now();
  const [assembly, { LocalStack }, { deployAndReload }] = await Promise.all([
    synthesize(options.app, folder.assembly, warn),
    import('../../../local/local-stack'),
    import('./reload'),
  ]);
  const [stack] = selectStacks(assembly, stackName);
  await tableFiles.alignIndexes(tablesOf(stack.template, localNames(stack)));
  await tableFiles.release();
  const local = await LocalStack.start(folder, gateway, stack.name, (part, line) =>
    print(...describeLog(part, line, options.json)),
  );
  for (const signal of ['SIGINT', 'SIGTERM'])
    process.once(signal, () => void local.stop().finally(() => process.exit(0)));

  await deployAndReload(
    {
      ...options,
      local,
      folder,
      say,
      deploy: (next) => local.deploy(next, readEnvFile(options.envFile)),
      async synthesize() {
        const next = await synthesize(options.app, folder.assembly, warn);
        return { ...next, stack: selectStacks(next, stack.name)[0] };
      },
    },
    { ...assembly, stack, readAt },
  );
  const { deployments } = local;
  for (const { id, url } of deployments)
    say(`${stack.name}${deployments.length > 1 ? ` ${id}` : ''} is listening at ${url}`, { url, receiver: id });

  if (options.demo && deployments[0]) await demo(deployments[0], folder, say);
}
