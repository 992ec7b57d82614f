import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { UserError } from '../../core/errors';
import { SOURCES_FILE } from '../../core/settings';
import { LOCAL_ACCOUNT, LOCAL_REGION } from '../data-folder';
import { contextVariables, projectSettings } from './app-context';
import { errorMessageIn } from './app-errors';
import { type Assembly, readAssembly, type SynthesizedStack, withParents } from './read-assembly';
import { runShell } from './run-shell';

export interface SynthOptions {
  /** Goes before the context in the project's files, as with `cdk -c`. */
  readonly context?: object;
  /** The paths of the stacks whose assets are built. None by default, as with `cdk ls`. */
  readonly bundle?: readonly string[];
  /** The app may then ask for a password. */
  readonly atTerminal?: boolean;
}

export interface SynthesizedApp extends Assembly {
  /** When the app began to run. What the build wrote is older. */
  readonly readAt: number;
}

type Warn = (...lines: string[]) => void;

/**
 * Runs the CDK app as `cdk synth` would, without any call to AWS. `app` may also be an assembly's folder. If the app
 * fails, `warn` gets its error output.
 */
export async function synthesize(
  app: string | undefined,
  outdir: string,
  warn: Warn,
  { context, bundle = [], atTerminal = false }: SynthOptions = {},
): Promise<SynthesizedApp> {
  const project = projectSettings();
  const command = app ?? project.app;
  if (!command) throw new UserError('There is no cdk.json with an "app" here. Go to your CDK project, or pass --app.');
  if (existsSync(join(command, 'manifest.json'))) return { ...readAssembly(command), readAt: Date.now() };

  if (/^\S+\.[cm]?ts$/.test(command))
    throw new UserError(`Say what runs ${command}, as in --app "npx tsx ${command}".`);

  if (project.build) await run('The "build" in cdk.json', project.build, {}, warn, atTerminal);
  const readAt = Date.now();
  mkdirSync(outdir, { recursive: true });
  for (const file of [SOURCES_FILE, 'manifest.json']) rmSync(join(outdir, file), { force: true });
  const env = {
    CDK_OUTDIR: outdir,
    ...contextVariables({ ...project.context, ...context, 'aws:cdk:bundling-stacks': bundle }, outdir),
  };
  await run('The CDK app', /^\S+\.[cm]?js$/.test(command) ? `node ${command}` : command, env, warn, atTerminal);
  if (!existsSync(join(outdir, 'manifest.json')))
    throw new UserError(`"${command}" synthesized nothing. Pass a CDK app to --app.`);
  return { ...readAssembly(outdir), readAt };
}

async function run(what: string, command: string, variables: object, warn: Warn, atTerminal: boolean): Promise<void> {
  const env = {
    CDK_DEFAULT_ACCOUNT: LOCAL_ACCOUNT,
    CDK_DEFAULT_REGION: LOCAL_REGION,
    ...process.env,
    PATH: resolve('node_modules', '.bin') + delimiter + process.env.PATH,
    ...variables,
  };
  const { code, output, errors } = await runShell(command, env, atTerminal);
  if (code === 0) return;
  // tsc reports on its standard output.
  warn(...errorMessageIn(errors.trim() ? errors : output));
  throw new UserError(`${what} failed (${command}). Fix the error above.`);
}

export function lookupNotes({ missingLookups }: Assembly): string[] {
  if (missingLookups.length === 0) return [];
  return [
    'The CDK used dummy values for these lookups, since gvhook calls no account:',
    ...missingLookups.map((key) => `  ${key}`),
    'Add each key to cdk.context.json with its value. If "cdk synth" has saved it there for your own account, set ' +
      'CDK_DEFAULT_ACCOUNT and CDK_DEFAULT_REGION to that.',
  ];
}

/** Those of `stacks` with that name or path, or nested in a stack that has it. Without a name, all of them. */
export function selectStacks(
  { stacks }: Pick<Assembly, 'stacks'>,
  name: string | undefined,
): [SynthesizedStack, ...SynthesizedStack[]] {
  const isNamed = (stack: SynthesizedStack): boolean => stack.name === name || stack.path === name;
  const [first, ...rest] = stacks.filter((stack) => name === undefined || withParents(stack).some(isNamed));
  const unambiguous = ({ name, path }: SynthesizedStack): string =>
    stacks.filter((stack) => stack.name === name).length > 1 ? path : name;
  if (first) return [first, ...rest];
  if (stacks.length === 0)
    throw new UserError('The CDK app has no stack with a WebhookReceiver. Add one, or pass another --app.');
  throw new UserError(
    `The CDK app has no receiver in a stack "${name}". Name one of: ${stacks.map(unambiguous).join(', ')}.`,
  );
}
