// Reads a stream: its head, and the rows that its entries name. Every read is consistent, and nothing is decided here.
import { withOldGapMarks } from '../migrations/old-rows';
import type { ControlState, Topic } from '../store/control';
import type { StreamKey } from '../store/entries';
import { type InboxRow, inStreamOrder, isOfSubscription, isUnfinished, type UnfinishedRow } from '../store/inbox-row';
import type { StreamStores } from '../store/stores';
import type { SeenHead } from '../store/subscriptions';
import type { Stored } from '../store/table';
import { isAhead, isInLine } from './plan';

/** Enough for the stored version, the next, and a few twins. */
const FIRST_PAGE = 6;

export type Row = Stored<UnfinishedRow>;

/** All that a decision rests on. */
export interface Seen {
  readonly head: SeenHead;
  /** In the stream's order: those from the head's version on, and those that the head or the ring names. */
  readonly rows: readonly Stored<InboxRow>[];
  /** The row that the look is for: the one that a message or an operator has named. */
  readonly target?: Stored<InboxRow>;
  /** The control rows that were asked for. */
  readonly control: ControlState;
}

export interface Snapshot extends Seen, StreamKey {
  /** The target was among the entries that were read. */
  readonly isTargetEntered?: boolean;
  /** When the read of the control rows began. */
  readonly readAt: number;
}

export interface LookOptions {
  /** Of the target. */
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
  // A subscription's twins at the stored version must run before the version moves. A notice can run at any time.
  const from = head.version === undefined ? 0 : head.version + Number(!isOfSubscription(key));

  for (let limit = forOneStep ? FIRST_PAGE : Infinity; ; limit *= 2) {
    const [ids, namedRows] = await Promise.all([entries.ofStream(key, from, limit), inbox.getMany(named)]);
    const others = await inbox.getMany(ids.filter((id) => !named.includes(id)));
    const rows = [...namedRows, ...others].filter((row) => row.stream === stream).sort(inStreamOrder);
    const entered = new Set(ids);
    const page = rows.filter((row) => entered.has(row.eventId));
    if (ids.length === limit && !servesOneStep(head, page)) continue;
    const target = rows.find((row) => row.eventId === eventId);
    const isTargetEntered = target && entered.has(target.eventId);
    return { ...key, head: withOldGapMarks(head, rows), rows, target, isTargetEntered, control, readAt };
  }
}

/**
 * A step needs the next unfinished version, the one that follows it, and the one that `onChange` was offered. One that
 * may run a subscription's first event needs them all, since any may be its activation.
 */
function servesOneStep(head: SeenHead, rows: readonly InboxRow[]): boolean {
  const inLine = rows.filter((row) => isInLine(head, row) && isAhead(head, row));
  const [first] = inLine;
  const isWaiting = isUnfinished(first) && (first.retry || (first.state === 'held' && !head.coveredTo));
  if (head.version === undefined && !isWaiting) return false;
  const ahead = inLine.map((row) => row.version);
  return new Set(ahead).size > 1 && (ahead.at(-1) ?? -1) >= (head.offered ?? -1);
}
