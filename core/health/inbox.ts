import { count } from '../count';
import type { Pauses } from '../store/control';
import type { DueRow, Inbox } from '../store/inbox';
import type { Doorbell } from '../store/queue';
import { unpausedSince } from '../stream/pause';
import { DEEP_QUEUE } from '../sweeper/sweep';
import { type Check, check, seeRunbook, shownError } from './check';

const MAX_COUNTED = 1000;
/** How many failed events are read for their errors. */
const MAX_READ = 200;
const MAX_ERRORS = 3;
const MAX_ERROR_LENGTH = 200;
/** The sweeper runs every minute, so a row that has been due for longer than this is overdue. */
const OVERDUE_AFTER = 3 * 60_000;

export interface InboxSources {
  readonly inbox: Inbox;
  /** Absent for a caller that may not read the queue. */
  readonly doorbell?: Pick<Doorbell, 'depth'>;
  /** The options that name this receiver, for a suggested command. */
  readonly target: string;
  readonly hidesErrors?: boolean;
}

export async function checkInbox(sources: InboxSources, pauses: Pauses, now: number): Promise<Check[]> {
  const { inbox, doorbell, target } = sources;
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
      problem: `${events(failed)} failed. ${await commonestErrors(sources, failed)}`,
      fix: `fix the handler, then gvhook events replay --state failed ${target}`,
      events: { state: ['failed'] },
      ok: 'No event has failed.',
    }),
  ];
}

async function commonestErrors(sources: InboxSources, failed: readonly DueRow[]): Promise<string> {
  const byError = new Map<string, string[]>();
  for (const { error, eventId } of await sources.inbox.getMany(failed.slice(0, MAX_READ).map((row) => row.eventId))) {
    if (error) byError.set(error, [...(byError.get(error) ?? []), eventId]);
  }
  const ranked = [...byError].sort(([a, ofA], [b, ofB]) => ofB.length - ofA.length || a.localeCompare(b));
  const named = ranked.slice(0, MAX_ERRORS).map(([error, ids]) => {
    const short = error.length > MAX_ERROR_LENGTH ? `${error.slice(0, MAX_ERROR_LENGTH)}...` : error;
    return `${ids.length} with: ${shownError(sources, short, `gvhook events show ${ids.sort()[0]} ${sources.target}`)}`;
  });
  if (ranked.length > MAX_ERRORS) named.push(count(ranked.length - MAX_ERRORS, 'other error'));
  return `${failed.length > MAX_READ ? `Of the oldest ${MAX_READ}, ` : ''}${named.join(' | ')}`;
}

function events({ length }: readonly unknown[]): string {
  return `${length >= MAX_COUNTED ? 'At least ' : ''}${count(length, 'event')}`;
}
