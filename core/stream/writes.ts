// The writes that the processor and the operator's commands share. Each is on the condition that the snapshot holds.
import { type InboxRow, isFinished } from '../store/inbox-row';
import type { StreamStores } from '../store/stores';
import type { HeadFields, SeenHead } from '../store/subscriptions';
import type { Stored } from '../store/table';
import { keepWatched } from '../sweeper/watch';
import type { Row, Snapshot } from './look';
import { inTheWayOf, isInTheWay, isTooLate } from './plan';
import type { StreamAccess } from './processor';
import { madeDue } from './transitions';

/** Someone else wrote first, so what was decided no longer holds. Look at the stream again. */
export class Overtaken extends Error {}

export async function saveRow({ inbox }: StreamStores, previous: Stored<InboxRow>, row: InboxRow): Promise<void> {
  if (!(await inbox.save(previous, row))) throw new Overtaken();
}

/** It writes even if no field changes. Whoever was about to act on an earlier snapshot is then overtaken. */
export async function saveHead(
  { subscriptions }: StreamStores,
  { stream, head }: Pick<Snapshot, 'stream' | 'head'>,
  fields: HeadFields,
  revision?: string,
): Promise<SeenHead> {
  const saved = await subscriptions.saveHead(stream, head, fields, revision);
  if (!saved) throw new Overtaken();
  return saved;
}

/**
 * Comes before a write of `fields` that may let the stream move. It makes due the events that will be passed, and the
 * first that will be in the way, so that the stream goes on even if this process dies. Returns those events.
 */
export async function prepareMove(access: StreamAccess, snapshot: Snapshot, fields: HeadFields): Promise<Row[]> {
  const after = { ...snapshot.head, ...fields };
  const waiting = inTheWayOf(snapshot).filter(({ eventId }) => eventId !== fields.lastCommit?.eventId);
  const next = waiting.findIndex((row) => isInTheWay(after, row));
  const mayMove = (row: InboxRow): row is Row => !isFinished(row) && (row.state !== 'failed' || isTooLate(after, row));
  const woken = (next < 0 ? waiting : waiting.slice(0, next + 1)).filter(mayMove);
  for (const { eventId } of woken) {
    // Written even if it is due already: a processor that is about to hold it is then overtaken.
    await access.inbox.change(eventId, (row) => (mayMove(row) ? madeDue(row, access.now()) : undefined));
  }
  // The former customer must still find the subscription's events.
  if (after.organizationId !== snapshot.head.organizationId)
    await access.entries.link(snapshot.resourceId, snapshot.head.organizationId);
  await keepWatched(access, snapshot, fields);
  return woken;
}

/** For a change that is made with no lease. Returns the new head, and the events that may now go on. */
export async function moveHead(
  access: StreamAccess,
  snapshot: Snapshot,
  fields: HeadFields,
): Promise<{ head: SeenHead; woken: Row[] }> {
  const woken = await prepareMove(access, snapshot, fields);
  return { head: await saveHead(access, snapshot, fields), woken };
}

/** Writes a committed event's row. The commit stands whatever has happened to the row. False if it needed no write. */
export async function markCommitted(
  { inbox }: StreamStores,
  row: Row,
  finish: (found: Row) => InboxRow,
): Promise<boolean> {
  const edit = (found: InboxRow): InboxRow | undefined => {
    const isSameRun = found.replays === row.replays && found.state !== 'processed' && found.state !== 'skipped';
    return isSameRun && found.event !== undefined ? finish(found as Row) : undefined;
  };
  return Boolean((await inbox.save(row, finish(row))) ?? (await inbox.change(row.eventId, edit)));
}
