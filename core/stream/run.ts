import { ACCESS_CHANGED, type Subscription, type WebhookEvent } from '../protocol/events';
import { parseExact, stringifyExact } from '../protocol/exact-json';
import { type InboxRow, isVersioned, noted } from '../store/inbox-row';
import type { HeadFields } from '../store/subscriptions';
import { attempt, type Failure } from './attempt';
import { finish } from './finish';
import { type EventContext, reactionTo } from './handlers';
import { idsOf, nextTry, type Processor, type Row, saveHead, saveRow, type Turn } from './processor';
import { type Run, versionsBetween } from './version-rules';

/** Runs an event's handlers and commits it. False if it stays in the way of later versions. */
export async function run(processor: Processor, turn: Turn, decision: Run): Promise<boolean> {
  const { state, retry, dueAt } = turn.row;
  if (state === 'failed') return false;
  if (retry && retry.nextAt > processor.now()) {
    if (dueAt !== retry.nextAt)
      await saveRow(processor, turn.row, { ...turn.row, state: 'pending', dueAt: retry.nextAt });
    return false;
  }

  const { row, failure } = await attempt(processor, turn, 'handler', () => callHandlers(processor, turn, decision));
  if (failure) {
    const { head } = turn;
    // It ran past a gap, so an earlier version may yet come, and must not undo what onChange has done.
    const leaps = head?.version === undefined || row.version > head.version + 1;
    if (decision.callsOnChange && leaps && head?.offered !== row.version) {
      await saveHead(processor, turn, { offered: row.version });
    }
    await recordFailure(processor, row, failure);
    return false;
  }
  await saveHead(processor, turn, commitOf(row, decision));
  await finish(processor, { ...turn, row }, 'processed');
  return true;
}

async function callHandlers({ handlers }: Processor, { row, head }: Turn, decision: Run): Promise<void> {
  const event: WebhookEvent = JSON.parse(row.event as string);
  const context: EventContext = {
    eventId: row.eventId,
    eventType: row.eventType,
    attempt: (row.retry?.tries ?? 0) + 1,
    replay: Boolean(row.replays),
    stale: decision.stale,
    missedVersions: decision.callsOnChange ? versionsBetween(head?.version, row.version) : [],
    membershipId: row.eventType === ACCESS_CHANGED ? String(event.data.subject_id) : undefined,
  };
  if (decision.callsOnChange) {
    // A replay hands over the state as it stands, which a twin or an import may have set.
    const stored = decision.advances ? undefined : head?.summary;
    await handlers.onChange?.(stored ? JSON.parse(stored) : (event.data as Subscription), context);
  }
  await reactionTo(handlers, row.eventType)?.(event, context);
}

function commitOf(row: InboxRow, { advances }: Run): HeadFields {
  const lastCommit = { eventId: row.eventId, replays: row.replays ?? 0 };
  if (!advances) return { lastCommit };
  if (!isVersioned(row.eventType)) return { lastCommit, version: row.version };
  const summary = stringifyExact(parseExact(row.event as string).data);
  return { lastCommit, version: row.version, summary, organizationId: row.organizationId };
}

/** `retryFor` counts from the first failure, so time in the queue cannot fail an event. */
async function recordFailure(processor: Processor, row: Row, failure: Failure): Promise<void> {
  const now = processor.now();
  const { tries = 0, since = now } = row.retry ?? {};
  const giveUpAt = since + processor.settings.retryFor;
  const failed = now >= giveUpAt;
  const nextAt = failed ? now : Math.min(nextTry(since, now), giveUpAt);
  const outcome = failed ? 'failed' : 'retrying';
  const tried: InboxRow = {
    ...row,
    state: failed ? 'failed' : 'pending',
    retry: { tries: tries + 1, since, nextAt },
    dueAt: nextAt,
    pastGap: true,
    running: undefined,
    error: failure.text,
  };
  if (isVersioned(row.eventType)) await processor.subscriptions.startWaiting(row);
  await saveRow(processor, row, failed || tries === 0 ? noted(tried, { at: now, what: outcome }) : tried);
  processor.report('event', { outcome, ...idsOf(row), tries: tries + 1, ...failure.logged }, { HandlerErrors: 1 });
}
