// What follows a commit, or the decision that an event is too late. The row is written last: until then it is due.
import { loggable } from '../errors';
import {
  type CheckResult,
  type FinishedRow,
  type FinishedState,
  type InboxRow,
  isFromGoodVision,
  isRequest,
} from '../store/inbox-row';
import type { Stream } from '../store/subscriptions';
import type { Stored } from '../store/table';
import { reactsTo } from './handlers';
import { leaveWaitingList } from './hold';
import { idsOf, type Processor, type StreamAccess, saveRow } from './processor';
import { isForLapse } from './request';
import { retentionFor } from './retention';
import { awaitingPublication, checked, finished, underRetention } from './transitions';
import type { Row } from './view';

export async function finishProcessed(processor: Processor, stream: Stream, row: Row): Promise<void> {
  await leaveWaitingList(processor, stream, row);
  const isPublished = isRequest(row) || (await publish(processor, row));
  const now = processor.now();
  const marked = await markCommitted(processor, row, 'processed', undefined, (done) =>
    isPublished ? done : awaitingPublication(done, now),
  );
  if (!marked) return;
  const delay = row.replays ? {} : { ProcessingDelay: now - row.receivedAt };
  processor.report('event', { outcome: 'processed', ...idsOf(row) }, { Processed: 1, ...delay });
}

export async function finishSkipped(access: StreamAccess, stream: Stream, row: Row, by: string): Promise<void> {
  await leaveWaitingList(access, stream, row);
  await markCommitted(access, row, 'skipped', by);
}

export async function supersede(processor: Processor, stream: Stream, row: Row): Promise<void> {
  // Before the write: a crash may then repeat the alarm, but cannot lose it.
  const hasReaction = processor.forwarder !== undefined || reactsTo(processor.handlers, row.eventType);
  const metrics = hasReaction && isFromGoodVision(row) ? { SkippedReactions: 1 } : {};
  processor.report('event', { outcome: 'superseded', ...idsOf(row) }, metrics);
  await leaveWaitingList(processor, stream, row);
  await saveRow(processor, row, finished(row, 'superseded', processor.settings, { at: processor.now() }));
}

/** A check has no commit, since it changes no state itself. Nor has a resync that finds nothing to give. */
export async function finishCheck(
  processor: Processor,
  { head }: Stream,
  row: Row,
  result: CheckResult,
  failure?: { readonly text: string; readonly logged: object },
): Promise<void> {
  const isSettled = ['newer', 'same', 'other status', 'erased', 'not lapsed'].includes(result.outcome);
  if (isForLapse(row) && !isSettled) {
    await processor.flags.raise('lapsed', { ...row, version: head?.version ?? 0 }, head?.storedAt ?? 0, result.outcome);
  }
  // If it has been requested anew meanwhile, that stands.
  await processor.inbox.save(row, checked(row, result, failure?.text, processor.settings, processor.now()));
  processor.report('checked', { ...idsOf(row), result: result.outcome, ...failure?.logged });
}

/** The commit stands whatever has happened to the row since it was read. False if there was nothing left to mark. */
async function markCommitted(
  access: StreamAccess,
  row: Row,
  state: Exclude<FinishedState, 'superseded'>,
  by: string | undefined,
  amend: (done: FinishedRow) => FinishedRow = (done) => done,
): Promise<boolean> {
  const edit = (found: InboxRow): FinishedRow | undefined => {
    const isSameRun = found.replays === row.replays && found.state !== 'processed' && found.state !== 'skipped';
    if (found.event === undefined || !isSameRun) return undefined;
    return amend(finished(found, state, access.settings, { at: access.now(), by }));
  };
  return Boolean(
    (await access.inbox.save(row, edit(row) as FinishedRow)) ?? (await access.inbox.change(row.eventId, edit)),
  );
}

/** A finished row comes due to be published again, or to lose its content after `retention`. */
export async function tendFinished(processor: Processor, row: Stored<FinishedRow>): Promise<void> {
  const retention = await retentionFor(processor, row);
  const isPublished = !row.unpublished || (await publish(processor, row));
  const now = processor.now();
  const tended = isPublished ? underRetention(row, retention, now) : awaitingPublication(row, now);
  // If someone else has written it, it is theirs to make due.
  await processor.inbox.save(row, tended);
}

/** Trouble with the bus keeps the row due, and holds up no subscription. */
async function publish(processor: Processor, row: Row | FinishedRow): Promise<boolean> {
  try {
    await processor.publish?.(row);
    return true;
  } catch (error) {
    processor.report('publish failed', { ...idsOf(row), ...loggable(error) }, { PublishErrors: 1 });
    return false;
  }
}
