// The process that one instance of a function runs in: it loads a bundle as Lambda does and answers invocations.
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ERROR_LISTENER } from '../../core/user-errors';
import { explainMissingPackages } from './missing-packages';
import { describeThrown } from './thrown';

export interface Invocation {
  readonly event: unknown;
  readonly deadline: number;
}

export type InvocationResult =
  | { readonly result: unknown; readonly error?: never }
  | { readonly error: string; readonly failedToLoad?: true; readonly notRun?: true };

type Handler = (event: unknown, context: object) => Promise<unknown>;

const explainIfMissing = explainMissingPackages(process.cwd());
process.chdir(String(process.env.LAMBDA_TASK_ROOT));
Object.assign(globalThis, { [ERROR_LISTENER]: (error: unknown) => process.send?.(describeThrown(error)) });

const [file = '', name = ''] = String(process.env._HANDLER).split('.');
const path = join(String(process.env.LAMBDA_TASK_ROOT), file);
const load = async (): Promise<Record<string, Handler>> =>
  existsSync(`${path}.mjs`) ? import(pathToFileURL(`${path}.mjs`).href) : require(`${path}.cjs`);
// As in Lambda, the error is both logged and the invocation's answer.
const bundle = load().then(
  (exported) => ({ exported }),
  (error: unknown) => {
    console.error(error);
    explainIfMissing(error);
    return { error: String(error), failedToLoad: true as const };
  },
);

void bundle.then(() => process.send?.('loaded'));

async function invoke({ event, deadline }: Invocation): Promise<InvocationResult> {
  const loaded = await bundle;
  if ('error' in loaded) return loaded;
  const handler = loaded.exported[name] as Handler;
  const context = {
    awsRequestId: randomUUID(),
    functionName: process.env.AWS_LAMBDA_FUNCTION_NAME,
    getRemainingTimeInMillis: () => deadline - Date.now(),
  };
  try {
    return { result: (await handler(event, context)) ?? null };
  } catch (error) {
    return { error: String(error) };
  }
}

process.on('message', async (invocation: Invocation) => process.send?.(await invoke(invocation)));
// `gvhook dev` is gone, perhaps killed. An exit would wait for any debugger, and keep its port.
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
