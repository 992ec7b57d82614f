import { symlinkSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, scratch } from '../support/processes';
import { succeeds } from './user-shell';

const COMMITS = { '0.1.0': 'fdb4f70', '0.2.0': '268b9c0' };

export const RELEASES = Object.keys(COMMITS);

/** Builds a release from git, and gives its folder. */
export async function build(release) {
  const folder = scratch();
  await succeeds(ROOT, 'git', 'archive', '--output', join(folder, 'source.tar'), COMMITS[release]);
  await succeeds(folder, 'tar', '-xf', 'source.tar');
  const modules = join(folder, 'node_modules');
  symlinkSync(join(ROOT, 'node_modules'), modules);
  try {
    await succeeds(folder, 'npm', 'run', 'build');
  } catch {
    // This checkout's packages no longer suit it, so it gets its own. Its `prepare` script builds it.
    unlinkSync(modules);
    await succeeds(folder, 'npm', 'ci', '--prefer-offline', '--no-audit');
  }
  return folder;
}

/** How often each event's history says that it was processed, by id. */
export async function timesProcessed(dev) {
  const lines = (await dev.cli(['export'])).stdout.trim().split('\n');
  const events = lines.map((line) => JSON.parse(line)).filter(({ kind }) => kind === 'event');
  return Object.fromEntries(
    events.map(({ eventId, history }) => [eventId, history.filter(({ what }) => what === 'processed').length]),
  );
}
