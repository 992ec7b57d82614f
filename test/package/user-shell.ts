import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, run, scratch } from '../support/processes';

/** As in a user's shell, without what `npm run` adds. */
export const env = {
  ...Object.fromEntries(Object.keys(process.env).flatMap((name) => (/^npm_/.test(name) ? [[name, undefined]] : []))),
  PATH: process.env.PATH.split(':')
    .filter((folder) => !folder.startsWith(ROOT))
    .join(':'),
  // No tool reports on its use or looks for updates.
  YARN_ENABLE_TELEMETRY: 'false',
  npm_config_update_notifier: 'false',
  CHECKPOINT_DISABLE: '1',
};

export const PNPM = 'pnpm@10.34.11';
export const YARN = '@yarnpkg/cli-dist@4.19.0';

export const succeeds = (cwd, command, ...args) => succeedsWith({}, cwd, command, ...args);

export async function succeedsWith(variables, cwd, command, ...args) {
  const result = await run(command, args, { cwd, env: { ...env, ...variables } });
  if (result.code !== 0) throw new Error(`${command} ${args.join(' ')} failed:\n${result.stdout}${result.stderr}`);
  return result;
}

/** The path of a tarball of this checkout. */
export async function pack() {
  const folder = scratch();
  await succeeds(ROOT, 'npm', 'pack', '--ignore-scripts', '--pack-destination', folder);
  return join(folder, readdirSync(folder)[0]);
}

/** The README's files, as pairs of name and code. */
export const snippetsOf = (readme) =>
  [...readme.matchAll(/```ts\n\/\/ (\S+)\n(.*?)```/gs)].map((match) => match.slice(1));
