import { ACCESS_CHANGED, type WebhookEvent } from '../protocol/events';
import { isFromGoodVision, isOfSubscription, isRequest } from '../store/inbox-row';
import type { HeadFields } from '../store/subscriptions';
import { describeError, recordFailure } from './failure';
import { finishCheck, finishProcessed } from './finish';
import { type EventContext, reactionTo } from './handlers';
import { committed, summaryIn } from './head-transitions';
import { keepWatched } from './lapse';
import { endLease, insist, takeLease } from './lease';
import type { Runner } from './processor';
import { type Run, versionsBetween } from './version-rules';
import type { Row, View } from './view';

/** Runs an event's handlers under the lease, and commits it or records its failure. */
export async function run(runner: Runner, view: View, row: Row, decision: Run): Promise<void> {
  const head: HeadFields = view.head ?? {};
  const offered = decision.advances && decision.callsOnChange ? row.version : head.offered;
  // A customer's events are found by this, also if the first of them never commits.
  const organizationId = head.organizationId ?? (isOfSubscription(row) ? row.organizationId : undefined);
  const stored = decision.callsOnChange && !decision.advances ? await latestState(runner, view) : undefined;
  if (isRequest(row) && !stored) return finishCheck(runner, view, row, { outcome: 'erased' });
  const leased = await takeLease(runner, view, { eventId: row.eventId }, { offered, organizationId });

  // Each handler gets arguments of its own, so that what one does to them is not seen by the next.
  const parse = (): WebhookEvent => JSON.parse(row.event);
  const context = (): EventContext => contextOf(head, row, decision);
  const { handlers, forwarder } = runner;
  let stateGiven = false;
  try {
    if (decision.callsOnChange) {
      await handlers.onChange?.(stored ? JSON.parse(stored) : parse().data, context());
      // A backend is told last, so it has the state only if nothing fails.
      stateGiven = !forwarder;
    }
    const event = isFromGoodVision(row) ? row.event : undefined;
    if (event) await reactionTo(handlers, row.eventType)?.(parse(), context());
    if (event) await handlers.onEvent?.(parse(), context());
    if (forwarder && (event || decision.callsOnChange)) {
      const subscription = decision.callsOnChange ? (stored ?? summaryIn(row.event)) : undefined;
      await forwarder.send({ row, event, subscription, context: context() }, runner.deadline);
    }
  } catch (error) {
    const failure = { ...describeError(runner, error), lease: leased.owner, stateGiven };
    await insist(runner, () => recordFailure(runner, view, row, failure));
    // A replay that fails in its reaction has still given onChange the state that a skip left unseen.
    await endLease(runner, leased, stateGiven ? { unseen: undefined } : {});
    return;
  }
  const commit = committed(leased.head, row, decision, { at: runner.now() });
  await insist(runner, () => keepWatched(runner, view, commit));
  await endLease(runner, leased, { ...commit, ...twinsAfter(view, row) });
  await finishProcessed(runner, view, row);
}

/**
 * The summary that a replay or a resync gives `onChange`, as JSON text. It is the stored one, which a twin or an import
 * may have set. If `onChange` has already seen a later version whose event is still failing, it is that event's
 * summary, so that the user's records never go back.
 */
async function latestState({ inbox, subscriptions }: Runner, { head, stream }: View): Promise<string | undefined> {
  if ((head?.offered ?? -1) <= (head?.version ?? -1)) return head?.summary;
  for (const { eventId, version } of (await subscriptions.read(stream)).waiting) {
    const event = version === head?.offered ? (await inbox.get(eventId))?.event : undefined;
    if (event) return summaryIn(event);
  }
  return undefined;
}

function contextOf(head: HeadFields, row: Row, { stale, advances, callsOnChange }: Run): EventContext {
  return {
    // A subscription's resyncs share a row. Under one id, a handler that skips known ids would skip all but the first.
    eventId: isRequest(row) ? `${row.eventId}.${row.replays}` : row.eventId,
    eventType: row.eventType,
    attempt: (row.retry?.tries ?? 0) + 1,
    replay: Boolean(row.replays),
    stale,
    missedVersions: advances && callsOnChange ? versionsBetween(head.version, row.version) : [],
    membershipId: row.eventType === ACCESS_CHANGED ? String(JSON.parse(row.event).data.subject_id) : undefined,
  };
}

/** Spares the next look a read of every event at this version. Those before a twin have all had their turn. */
function twinsAfter({ head, entries }: View, { eventId, version }: Row): HeadFields {
  const count = version === head?.version ? entries.findIndex((entry) => entry.eventId === eventId) + 1 : 0;
  return count > 1 ? { twins: { count, eventId } } : {};
}
