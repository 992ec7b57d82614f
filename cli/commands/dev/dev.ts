import { rmSync, unwatchFile, watchFile } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parse } from 'dotenv';
import { UserError } from '../../../core/errors';
import { readText } from '../../../core/files';
import { contentDigest } from '../../../core/protocol/exact-json';
import { EXAMPLE_EVENT } from '../../../core/protocol/example';
import type { Deployment } from '../../../core/settings';
import { isFinished } from '../../../core/store/inbox-row';
import type { Assembly } from '../../../local/assembly/read-assembly';
import { selectStacks, synthesize } from '../../../local/assembly/synthesize';
import { tablesOf } from '../../../local/aws/table-definitions';
import { lockTables } from '../../../local/aws/table-files';
import { DataFolder } from '../../../local/data-folder';
import { Gateway } from '../../../local/gateway';
import { localNames } from '../../../local/local-names';
import { explain } from '../../terminal/explain';
import { type OutputOptions, print, warn } from '../../terminal/terminal';
import { describeLog } from './log-lines';

interface DevOptions extends OutputOptions {
  readonly app?: string;
  readonly port: number;
  readonly data: string;
  readonly envFile?: string;
  readonly demo?: boolean;
}

export async function dev(stackName: string | undefined, options: DevOptions): Promise<void> {
  const say = (message: string, fields: object = {}): void =>
    print(options.json ? JSON.stringify({ message, ...fields }) : message);
  const folder = new DataFolder(options.data);
  // What can fail at once comes before the synth, which takes seconds.
  const env = readEnvFile(options.envFile);
  const gateway = await Gateway.listen(options.port);
  folder.create();
  const tableFiles = await lockTables(folder);
  if (resolve(options.app ?? '') !== folder.assembly) rmSync(folder.assembly, { recursive: true, force: true });

  const [assembly, { LocalStack }] = await Promise.all([
    synthesize(options.app, folder.assembly, warn),
    import('../../../local/local-stack'),
  ]);
  const [stack] = selectStacks(assembly, stackName);
  await tableFiles.alignIndexes(tablesOf(stack.template, localNames(stack)));
  await tableFiles.release();
  const local = await LocalStack.start(folder, gateway, stack.name, (part, line) => {
    const text = describeLog(part, line, options.json);
    if (text) print(text);
  });
  for (const signal of ['SIGINT', 'SIGTERM'])
    process.once(signal, () => void local.stop().finally(() => process.exit(0)));

  const deployments = await local.deploy(stack, env);
  for (const { id, url } of deployments)
    say(`${stack.name}${deployments.length > 1 ? ` ${id}` : ''} is listening at ${url}`, { url, receiver: id });

  watch(assembly, options.envFile, async () => {
    const next = await synthesize(options.app, folder.assembly, warn);
    await local.deploy(selectStacks(next, stack.name)[0], readEnvFile(options.envFile));
    say('Reloaded the handlers.');
    return next;
  });
  if (options.demo && deployments[0]) await demo(deployments[0], folder, say);
}

function readEnvFile(path: string | undefined): object {
  const variables = path ? parse(readText(path)) : {};
  const taken = ['AWS_ENDPOINT_URL', 'AWS_ENDPOINT_URL_DYNAMODB'].find((name) => name in variables);
  if (!taken) return variables;
  throw new UserError(
    `${taken} in ${path} would move the inbox too. Rename it, and pass it to your own client as its endpoint.`,
  );
}

/** Reloads when a source changes, one reload at a time. After a failure, the last good handlers go on serving. */
function watch(assembly: Assembly, envFile: string | undefined, reload: () => Promise<Assembly>): void {
  let { sources } = assembly;
  let watched: readonly string[] = [];
  let queue: Promise<void> = Promise.resolve();
  let queued = false;

  // By polling, because editors save by replacing the file.
  function follow(paths: readonly string[]): void {
    const wanted = [...new Set(envFile ? [...paths, envFile] : paths)];
    for (const path of watched) if (!wanted.includes(path)) unwatchFile(path);
    for (const path of wanted) if (!watched.includes(path)) watchFile(path, { interval: 200 }, changed);
    watched = wanted;
  }

  function changed(): void {
    if (queued) return;
    queued = true;
    queue = queue.then(async () => {
      queued = false;
      // If this fails, the fix may be a file that does not exist yet.
      follow([...sources, ...sources.map(dirname)]);
      try {
        ({ sources } = await reload());
        follow(sources);
      } catch (error) {
        warn(`${explain(error)} The last good handlers are still running.`);
      }
    });
  }
  follow(sources);
}

async function demo(
  { id, url, settings }: Deployment,
  folder: DataFolder,
  say: (message: string) => void,
): Promise<void> {
  const [{ connect }, { exampleFor }, { deliver, signedRequest, MAX_ATTEMPTS }, { senderCredentials }] =
    await Promise.all([
      import('../../connection/connect'),
      import('../send/compose'),
      import('../../sender/sender'),
      import('../../sender/credentials'),
    ]);
  const connection = await connect({ local: folder.path, receiver: id });
  const credentials = await senderCredentials(settings.encrypted, true, connection);
  // The guide's id belongs to the guide's content. Under another scope it would conflict with an earlier run's.
  const example = exampleFor(settings);
  const digest = (data: unknown): string => contentDigest(JSON.stringify(data));
  const isGuides = digest(example.data) === digest(EXAMPLE_EVENT.data);
  const eventId = isGuides ? EXAMPLE_EVENT.event_id : `evt_demo_${digest(example.data).slice(0, 8)}`;

  say(`Delivering the example activation, ${eventId}.`);
  const { status } = await deliver(
    url,
    () => signedRequest({ ...example, event_id: eventId }, credentials),
    MAX_ATTEMPTS,
  );
  let row = await connection.inbox.get(eventId);
  for (let tries = 0; tries < 100 && row && !isFinished(row); tries++) {
    await sleep(50);
    row = await connection.inbox.get(eventId);
  }
  say(
    `${eventId} was ${status === 204 ? 'acknowledged' : 'refused'} (${status}) and is ${row?.state ?? 'not in the inbox'}.`,
  );
  say('Still serving. In another terminal, try "npx gvhook send" and "npx gvhook events list". Ctrl-C stops this.');
}
