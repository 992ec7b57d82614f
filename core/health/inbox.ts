import { count } from '../count';
import type { Pauses } from '../store/control';
import type { Inbox } from '../store/inbox';
import type { Doorbell } from '../store/queue';
import { unpausedSince } from '../stream/pause';
import { DEEP_QUEUE } from '../sweeper/sweep';
import { type Check, check, seeRunbook } from './check';

const MAX_COUNTED = 1000;
/** The sweeper runs every minute, so a row that has been due for longer than this is overdue. */
const OVERDUE_AFTER = 3 * 60_000;

export interface InboxSources {
  readonly inbox: Inbox;
  /** Absent for a caller that may not read the queue. */
  readonly doorbell?: Pick<Doorbell, 'depth'>;
  /** The options that name this receiver, for a suggested command. */
  readonly target: string;
}

export async function checkInbox(
  { inbox, doorbell, target }: InboxSources,
  pauses: Pauses,
  now: number,
): Promise<Check[]> {
  const [unfinished, failed, depth] = await Promise.all([
    inbox.due('work', Number.MAX_SAFE_INTEGER, MAX_COUNTED),
    inbox.failed(MAX_COUNTED),
    doorbell?.depth(),
  ]);
  const overdue = unfinished.filter(
    ({ dueAt }) => !pauses.current && unpausedSince(pauses, dueAt, now) > OVERDUE_AFTER,
  );
  const queue = depth === undefined ? undefined : `${count(depth, 'message')} in the queue`;
  return [
    check({
      name: 'backlog',
      failIf: overdue.length > 0 || (depth ?? 0) >= DEEP_QUEUE,
      problem: `${events(overdue)} overdue${queue ? `, and ${queue}` : ''}.`,
      fix: seeRunbook('Backlog'),
      events: { state: ['pending', 'held'] },
      ok: `Nothing is overdue${queue ? `, with ${queue}` : ''}.`,
    }),
    check({
      name: 'waiting',
      warnIf: unfinished.length > 0,
      problem: `${events(unfinished)} pending or held.`,
      fix: `gvhook events list --state pending,held ${target}`,
      events: { state: ['pending', 'held'] },
      ok: 'No event is pending or held.',
    }),
    check({
      name: 'failed',
      failIf: failed.length > 0,
      problem: `${events(failed)} failed.`,
      fix: `fix the handler, then gvhook events replay --state failed ${target}`,
      events: { state: ['failed'] },
      ok: 'No event has failed.',
    }),
  ];
}

function events({ length }: readonly unknown[]): string {
  return `${length >= MAX_COUNTED ? 'At least ' : ''}${count(length, 'event')}`;
}
