// Runs an event's handlers under the lease, and commits it or records its failure.
import { ACCESS_CHANGED, type WebhookEvent } from '../protocol/events';
import { type FinishedRow, isFinished, isFromGoodVision, isRequest } from '../store/inbox-row';
import type { HeadFields } from '../store/subscriptions';
import { describeError, recordFailure } from './failure';
import { versionsBetween } from './gaps';
import { type EventContext, reactionTo } from './handlers';
import { committed } from './head-transitions';
import { endLease, insist, takeLease } from './lease';
import type { Row, Snapshot } from './look';
import type { Run } from './plan';
import { idsOf, type Processor, type Runner } from './processor';
import { publish } from './publish';
import { ringAt } from './ring-at';
import { afterCommit, awaitingExpiry } from './transitions';
import { callUserCode, type Source, tellOnError } from './user-code';
import { markCommitted, prepareMove } from './writes';

/** `fields` are written with the lease. */
export async function run(
  runner: Runner,
  snapshot: Snapshot,
  { row, run: how }: { readonly row: Row; readonly run: Run },
  fields: HeadFields,
): Promise<void> {
  const { handlers, forwarder } = runner;
  const { state, advances } = how;
  const offered = advances && state ? row.version : snapshot.head.offered;
  const leased = await takeLease(runner, snapshot, { row }, { ...fields, offered });

  // Each handler gets arguments of its own, so that what one does to them is not seen by the next.
  const parse = (): WebhookEvent => JSON.parse(row.event);
  const context = (): EventContext => contextOf(snapshot.head, row, how);
  let source: Source = 'onChange';
  const call = (next: Source, work: () => unknown): unknown => {
    source = next;
    return callUserCode(runner, source, row, work);
  };
  let stateGiven = false;
  try {
    if (state) await call('onChange', () => handlers.onChange?.(JSON.parse(state), context()));
    // A backend is told last, so it has the state only if nothing fails.
    stateGiven = Boolean(state) && !forwarder;
    const event = isFromGoodVision(row) ? row.event : undefined;
    if (event) await call('on', () => reactionTo(handlers, row.eventType)?.(parse(), context()));
    if (event) await call('onEvent', () => handlers.onEvent?.(parse(), context()));
    const forwarded = { row, event, subscription: state, context: context() };
    if (event || state) await call('forwardTo', () => forwarder?.send(forwarded, runner.deadline));
  } catch (error) {
    const failure = { ...describeError(runner, error), lease: leased.owner, stateGiven };
    try {
      const nextTry = await insist(runner, () => recordFailure(runner, leased.head, row, failure));
      // A replay that fails in its reaction has still given onChange the state that a skip left unseen.
      await endLease(runner, leased, stateGiven ? { unseen: undefined } : {});
      return await ringAt(runner, row, nextTry);
    } finally {
      await tellOnError(runner, source, row, error);
    }
  }
  const commit = committed(leased.head, row, how, { at: runner.now() });
  if (advances) await insist(runner, () => prepareMove(runner, leased, commit));
  const head = await endLease(runner, leased, commit);
  const isPublished = await publish(runner, afterCommit(row, head, runner.settings, runner.now()));
  await finish(runner, head, row, { isPublished });
}

/** Follows the commit that `head` records. The row is written last, so until then it is due. */
export async function finish(
  processor: Processor,
  head: HeadFields,
  row: Row,
  { isPublished }: { readonly isPublished: boolean },
): Promise<void> {
  const { settings, now } = processor;
  const settled = (done: FinishedRow): FinishedRow => (isPublished ? awaitingExpiry(done, settings.retention) : done);
  const isMarked = await markCommitted(processor, row, (found) => settled(afterCommit(found, head, settings, now())));
  if (!isMarked && isPublished) {
    await processor.inbox.change(row.eventId, (found) =>
      isFinished(found) && found.unpublished && found.replays === row.replays ? settled(found) : undefined,
    );
  }
  if (!isMarked || head.lastCommit?.skippedBy !== undefined) return;
  const delay = row.replays ? {} : { ProcessingDelay: now() - row.receivedAt };
  processor.report('event', { outcome: 'processed', ...idsOf(row) }, { Processed: 1, ...delay });
}

function contextOf(head: HeadFields, row: Row, { stale, advances, state }: Run): EventContext {
  return {
    ...idsOf(row),
    // A subscription's resyncs share a row. Under one id, a handler that skips known ids would skip all but the first.
    eventId: isRequest(row) ? `${row.eventId}.${row.replays}` : row.eventId,
    attempt: (row.retry?.tries ?? 0) + 1,
    replay: Boolean(row.replays),
    stale,
    missedVersions: advances && state ? versionsBetween(head, row.version) : [],
    membershipId: row.eventType === ACCESS_CHANGED ? String(JSON.parse(row.event).data.subject_id) : undefined,
  };
}
