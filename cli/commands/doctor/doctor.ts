import { DEEP_QUEUE } from '../../../core/stream/sweep';
import { type Connection, connect, type TargetOptions } from '../../connection/connect';
import { challenge } from '../../sender/sender';
import { collect } from '../../terminal/progress';
import { count, output } from '../../terminal/terminal';
import { readStatus } from '../secrets/secrets';

const MAX_COUNTED = 1000;
/** The sweeper runs every minute, so a row that has been due for longer than this is behind. */
const BEHIND_AFTER = 3 * 60_000;

interface Check {
  readonly name: string;
  /** `fail`: deliveries or events are not getting through. `warn`: they are, and something wants attention. */
  readonly level: 'ok' | 'warn' | 'fail';
  readonly detail: string;
  readonly fix?: string;
}

const check = (name: string, level: Check['level'] | false, bad: string, fix: string, good: string): Check =>
  level ? { name, level, detail: bad, fix } : { name, level: 'ok', detail: good };

export async function doctor(options: TargetOptions): Promise<void> {
  const connection = await connect(options);
  const { url } = connection.deployment;
  const checks = [await checkChallenge(url), ...(await checkSecrets(connection)), ...(await checkBacklog(connection))];
  const ready = checks.every(({ level }) => level !== 'fail');
  output(options, { url, ready, checks }, () => [
    `Callback URL for the Console: ${url}`,
    ...checks.flatMap(({ level, detail, fix }) => [
      `${level.padEnd(5)} ${detail}`,
      ...(fix ? [`      Fix: ${fix}`] : []),
    ]),
  ]);
  if (!ready) process.exitCode = 1;
}

async function checkChallenge(url: string): Promise<Check> {
  const { problem, milliseconds } = await challenge(url);
  const fix = "run this again; if it stays, check the receiver's log, the domain's DNS record and the web ACL";
  const time = `${milliseconds} ms`;
  return check(
    'challenge',
    Boolean(problem) && 'fail',
    `The challenge ${problem} (${time}).`,
    fix,
    `The challenge was echoed in ${time}.`,
  );
}

async function checkSecrets(connection: Connection): Promise<Check[]> {
  const { flags } = connection;
  const { secrets, changeWindowOpenUntil: until } = await readStatus(connection);
  const leftOver = secrets.filter(({ previous }) => previous).map(({ name }) => name);
  const retire = `when the change is done, gvhook secrets retire ${flags}`;
  return [
    ...secrets.map(({ name, set }) =>
      check(
        name,
        !set && 'fail',
        `${name} is not set, so deliveries get 503.`,
        `gvhook secrets set ${name} ${flags}`,
        `${name} is set.`,
      ),
    ),
    check(
      'change-window',
      Boolean(until) && 'warn',
      `The change window is open until ${until}.`,
      retire,
      'The change window is closed.',
    ),
    check(
      'previous',
      leftOver.length > 0 && 'warn',
      `A previous ${leftOver.join(' and ')} is left over.`,
      retire,
      'No previous secret is left over.',
    ),
  ];
}

async function checkBacklog({ inbox, quarantine, doorbell, deadLetters, flags }: Connection): Promise<Check[]> {
  const now = Date.now();
  const [unfinished, failed, depth, dead] = await Promise.all([
    inbox.due('work', Number.MAX_SAFE_INTEGER, MAX_COUNTED),
    inbox.failed(MAX_COUNTED),
    doorbell.depth(),
    deadLetters.depth(),
  ]);
  const refused = await collect(
    'Reading the quarantine',
    quarantine.scan(),
    ({ state, event }) => state === 'quarantined' && event !== undefined,
  );
  const events = ({ length }: readonly unknown[]): string =>
    `${length >= MAX_COUNTED ? 'At least ' : ''}${count(length, 'event')}`;
  const overdue = unfinished.filter(({ dueAt }) => dueAt < now - BEHIND_AFTER);
  const runbook = (section: string): string => `see "${section}" in docs/operating.md`;
  const list = (states: string): string => `gvhook events list --state ${states} ${flags}`;
  const queue = `${count(depth, 'message')} in the queue`;
  return [
    check(
      'backlog',
      (overdue.length > 0 || depth >= DEEP_QUEUE) && 'fail',
      `${events(overdue)} overdue, and ${queue}.`,
      runbook('Backlog'),
      `Nothing is overdue, with ${queue}.`,
    ),
    check(
      'waiting',
      unfinished.length > 0 && 'warn',
      `${events(unfinished)} pending or held.`,
      list('pending,held'),
      'No event is pending or held.',
    ),
    check(
      'failed',
      failed.length > 0 && 'fail',
      `${events(failed)} failed.`,
      `fix the handler, then gvhook events replay --state failed ${flags}`,
      'No event has failed.',
    ),
    check(
      'quarantine',
      refused.length > 0 && 'warn',
      `${events(refused)} quarantined.`,
      list('quarantined'),
      'Nothing is quarantined.',
    ),
    check(
      'dead-letters',
      dead > 0 && 'warn',
      `${count(dead, 'dead letter')}.`,
      runbook('Dead letters'),
      'There are no dead letters.',
    ),
  ];
}
