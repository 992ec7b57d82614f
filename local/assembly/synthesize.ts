import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { UserError } from '../../core/errors';
import { readJson } from '../../core/files';
import { SOURCES_FILE } from '../../core/settings';
import { LOCAL_ACCOUNT, LOCAL_REGION } from '../data-folder';
import { type Assembly, readAssembly, type SynthesizedStack, withParents } from './read-assembly';

/**
 * Runs the CDK app as `cdk synth` would, without any call to AWS. `app` may also be an assembly's folder. If the app
 * fails, `warn` gets its error output.
 */
export async function synthesize(
  app: string | undefined,
  outdir: string,
  warn: (...lines: string[]) => void,
): Promise<Assembly> {
  const optional = <T>(path: string): Partial<T> => (existsSync(path) ? readJson(path) : {});
  const config = optional<{ app: string; context: object }>('cdk.json');
  const command = app ?? config.app;
  if (!command) throw new UserError('There is no cdk.json with an "app" here. Go to your CDK project, or pass --app.');
  if (existsSync(join(command, 'manifest.json'))) return readAssembly(command);

  if (/^\S+\.[cm]?ts$/.test(command))
    throw new UserError(`Say what runs ${command}, as in --app "npx tsx ${command}".`);

  mkdirSync(outdir, { recursive: true });
  for (const file of [SOURCES_FILE, 'manifest.json']) rmSync(join(outdir, file), { force: true });
  const env = {
    CDK_DEFAULT_ACCOUNT: LOCAL_ACCOUNT,
    CDK_DEFAULT_REGION: LOCAL_REGION,
    ...process.env,
    PATH: resolve('node_modules', '.bin') + delimiter + process.env.PATH,
    CDK_OUTDIR: outdir,
    CDK_CONTEXT_JSON: JSON.stringify({ ...optional('cdk.context.json'), ...config.context }),
  };
  const child = spawn(/^\S+\.[cm]?js$/.test(command) ? `node ${command}` : command, {
    shell: true,
    env,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const [errors, [code]] = await Promise.all([text(child.stderr), once(child, 'close')]);
  if (code !== 0) {
    warn(...withoutStackTrace(errors));
    throw new UserError(`The CDK app failed (${command}). Fix the error above.`);
  }
  if (!existsSync(join(outdir, 'manifest.json')))
    throw new UserError(`"${command}" synthesized nothing. Pass a CDK app to --app.`);
  return readAssembly(outdir);
}

/** Node prints an uncaught error with its source line above it and its frames below. */
function withoutStackTrace(errors: string): string[] {
  const lines = errors.split(/\r?\n/);
  const start = Math.max(
    0,
    lines.findIndex((line) => /^\w*Error\b/.test(line)),
  );
  return lines.slice(start).filter((line) => line.trim() && !/^(\s+at |Node\.js v)/.test(line));
}

/** Those of `stacks` with that name or path, or nested in a stack that has it. Without a name, all of them. */
export function selectStacks(
  { stacks }: Pick<Assembly, 'stacks'>,
  name: string | undefined,
): [SynthesizedStack, ...SynthesizedStack[]] {
  const isNamed = (stack: SynthesizedStack): boolean => stack.name === name || stack.path === name;
  const [first, ...rest] = stacks.filter((stack) => name === undefined || withParents(stack).some(isNamed));
  if (first) return [first, ...rest];
  if (stacks.length === 0)
    throw new UserError('The CDK app has no stack with a WebhookReceiver. Add one, or pass another --app.');
  throw new UserError(
    `The CDK app has no receiver in a stack "${name}". Name one of: ${stacks.map((stack) => stack.name).join(', ')}.`,
  );
}
