import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, run, scratch } from '../support/processes';

/** As in a user's shell, without what `npm run` adds. */
export const env = {
  ...Object.fromEntries(Object.keys(process.env).flatMap((name) => (/^npm_/.test(name) ? [[name, undefined]] : []))),
  PATH: process.env.PATH.split(':')
    .filter((folder) => !folder.startsWith(ROOT))
    .join(':'),
};

export async function succeeds(cwd, command, ...args) {
  const result = await run(command, args, { cwd, env });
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
