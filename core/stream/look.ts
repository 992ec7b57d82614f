// Reads a stream: its head, and the rows that its entries name. Every read is consistent, and nothing is decided here.
import { withOldGapMarks } from '../migrations/old-rows';
import type { ControlState, Topic } from '../store/control';
import type { StreamKey } from '../store/entries';
import { type InboxRow, inStreamOrder, isOfSubscription, isUnfinished, type UnfinishedRow } from '../store/inbox-row';
import type { StreamStores } from '../store/stores';
import type { SeenHead } from '../store/subscriptions';
import type { Stored } from '../store/table';

/** Enough for the stored version, the next, and a few twins. */
const FIRST_PAGE = 6;

export type Row = Stored<UnfinishedRow>;

export interface Snapshot extends StreamKey {
  readonly head: SeenHead;
  /** In the stream's order: those from the head's version on, and those that the head or the ring names. */
  readonly rows: readonly Stored<InboxRow>[];
  /** The row that was rung for. */
  readonly rung?: Stored<InboxRow>;
  /** Its entry was not among those that were read. */
  readonly mayLackEntry?: boolean;
  /** The control rows that were asked for, and when their read began. */
  readonly control: ControlState;
  readonly readAt: number;
}

interface LookOptions {
  /** The row that was rung for. */
  readonly eventId?: string;
  readonly topics?: readonly Topic[];
  /** Stop once there is enough for one step, so that a long backlog is not read again for each of its events. */
  readonly forOneStep?: boolean;
}

/**
 * The head is read first. Whoever runs, holds, skips or erases an event after that writes the head, so a write on the
 * condition that the head is unchanged proves that the snapshot still holds.
 */
export async function look(
  { subscriptions, entries, inbox, now }: StreamStores & { now(): number },
  { stream, resourceId }: StreamKey,
  { eventId, topics = [], forOneStep }: LookOptions = {},
): Promise<Snapshot> {
  const key = { stream, resourceId };
  const readAt = now();
  const { head, control } = await subscriptions.headAnd(stream, topics);
  const named = [eventId, head.lastCommit?.eventId, head.lease?.eventId].filter((id) => id !== undefined);
  // A notice at the stored version is never too late, so it need not be found before the version moves.
  const from = head.version === undefined ? 0 : head.version + Number(!isOfSubscription(key));

  for (let limit = forOneStep ? FIRST_PAGE : Infinity; ; limit *= 2) {
    const [ids, namedRows] = await Promise.all([entries.ofStream(key, from, limit), inbox.getMany(named)]);
    const others = await inbox.getMany(ids.filter((id) => !named.includes(id)));
    const rows = [...namedRows, ...others].filter((row) => row.stream === stream).sort(inStreamOrder);
    const entered = new Set(ids);
    if (
      ids.length === limit &&
      !servesOneStep(
        head,
        rows.filter((row) => entered.has(row.eventId)),
      )
    )
      continue;
    const rung = rows.find((row) => row.eventId === eventId);
    const mayLackEntry = rung && !entered.has(rung.eventId);
    return { ...key, head: withOldGapMarks(head, rows), rows, rung, mayLackEntry, control, readAt };
  }
}

/** A step needs the next unfinished version, the one that follows it, and the one that `onChange` was offered. */
function servesOneStep({ version = -1, offered = -1 }: SeenHead, rows: readonly InboxRow[]): boolean {
  const ahead = rows.filter((row) => isUnfinished(row) && row.version > version).map((row) => row.version);
  return new Set(ahead).size > 1 && (ahead.at(-1) ?? -1) >= offered;
}
