import { count } from '../count';
import type { Control } from '../store/control';
import { type Check, check, seeRunbook } from './check';

/** It runs each minute, so this allows for one missed run and a late one. */
const SILENT_AFTER = 3 * 60_000;

export async function checkSweeper(control: Control, now: number): Promise<Check> {
  const { lastSweepAt } = await control.read();
  const silence = Math.max(0, now - (lastSweepAt ?? 0));
  const lastRan = `The sweeper last ran ${count(Math.round(silence / 1000), 'second')} ago`;
  return check({
    name: 'sweeper',
    failIf: silence > SILENT_AFTER,
    problem: `${lastSweepAt === undefined ? 'The sweeper has not run yet' : lastRan}, so nothing is retried.`,
    fix: `just after a deploy, wait a minute; otherwise ${seeRunbook('Silent sweeper')}`,
    ok: 'The sweeper has run lately.',
  });
}
