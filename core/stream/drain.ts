// Moves a stream forward, one look and one step at a time. A crash at any point leaves a row due for the sweeper to
// ring, and a step that someone else overtakes is decided again from a new look.
import { CHECK, type InboxRow, isFinished, isRequest, subscriptionStream } from '../store/inbox-row';
import type { Ring } from '../store/ring';
import type { HeadFields } from '../store/subscriptions';
import type { Stored } from '../store/table';
import { check } from './check';
import { enlist, isMisfiledAsNotice } from './enlist';
import { awaitRetry, recordDeath, type Turn } from './failure';
import { finishProcessed, finishSkipped, supersede, tendFinished } from './finish';
import { announceWait, hold, raiseGapAlarm, wakeNext } from './hold';
import { isLive } from './lease';
import { PAUSE_TAKES } from './pause';
import { canReconcile, idsOf, Overtaken, type Processor, type Runner, saveHead, saveRow } from './processor';
import { reconcile } from './reconcile';
import { run } from './run';
import { movedToStream, noLongerDue, withPausesAdded } from './transitions';
import { contradiction, decide, hintFor, isBetweenTries, isInTheWay, startsSubscription } from './version-rules';
import { lookAt, type Row, type Target, type View } from './view';

/** Handles one message. No step starts in the second half of the time to `deadline`: what is left stays due. */
export async function drain(processor: Processor, { eventId, hint }: Ring, deadline: number): Promise<void> {
  const runner: Runner = { ...processor, deadline };
  const lastStart = (processor.now() + deadline) / 2;
  const isPaused = (): Promise<boolean> => runner.pauseWatch.isPaused(PAUSE_TAKES / 2);
  const [first] = await Promise.all([firstLook(processor, { eventId, hint }), isPaused()]);
  const { row } = first;
  if (!row) return;
  if (isFinished(row) && row.event !== undefined && (row.dueAt ?? Infinity) <= processor.now()) {
    return tendFinished(processor, row);
  }

  let seen = first.view;
  if (noLongerDue(row)) {
    await goOnWithout(runner, row).catch(lookAgain);
    seen = undefined;
  }
  let target: Target = { ...hintFor(row), eventId };
  let more: boolean;
  do {
    // The message is deleted, and its row stays due.
    if (await isPaused()) return;
    const view = seen ?? (await lookAt(processor, target));
    seen = undefined;
    target = {
      resourceId: target.resourceId,
      stream: view.rung?.stream ?? target.stream,
      near: view.next?.version ?? target.near,
      // Once the event that was rung for is finished, no later look reads it.
      eventId: view.rung?.eventId,
    };
    more = target.stream !== view.stream || (await step(runner, view).catch(lookAgain));
  } while (more && processor.now() < lastStart);
}

/** The row that was rung for. With a hint, it is most often found in a look at its stream, which saves a round of calls. */
async function firstLook(
  processor: Processor,
  { eventId, hint }: Ring,
): Promise<{ row?: Stored<InboxRow>; view?: View }> {
  const view = hint && (await lookAt(processor, { ...hint, eventId }));
  if (!view) return { row: await processor.inbox.get(eventId) };
  // The receiver writes the entry while it rings. If that is still on its way, a second look is cheaper than writing it too.
  const lacksEntry = view.rung && !view.entries.some((entry) => entry.eventId === eventId);
  return { row: view.rungInAnyState, view: lacksEntry ? undefined : view };
}

/** Does what an erase that was stopped had yet to do for the events behind one that it erased. */
async function goOnWithout(runner: Runner, { eventId, stream }: InboxRow): Promise<void> {
  const stored = await runner.subscriptions.read(stream);
  if (isLive(stored.head?.lease, runner.now())) return;
  await wakeNext(runner, stored);
  await saveHead(runner, { stream, head: stored.head }, {});
  await runner.inbox.change(eventId, noLongerDue);
}

function lookAgain(error: unknown): true {
  if (error instanceof Overtaken) return true;
  throw error;
}

/** True if there may be more to do. */
async function step(runner: Runner, view: View): Promise<boolean> {
  const { head, rung, next } = view;
  // The owner moves the stream. Throwing would block the message's group and dead-letter it, and its row stays due.
  if (isLive(head?.lease, runner.now())) return false;
  if (await completeInterrupted(runner, view)) return true;
  if (!next) return false;
  if (await completeRows(runner, view, next)) return true;

  const behind = rung && rung !== next && isInTheWay(head ?? {}, rung) ? rung : undefined;
  if (
    behind &&
    head?.version === undefined &&
    startsSubscription(behind) &&
    behind.version > (head?.coveredTo ?? -1) + 1
  ) {
    // An activation waits for nothing, so the events below it run now.
    await wakeNext(runner, view);
    await saveHead(runner, view, { coveredTo: behind.version - 1 });
    return true;
  }

  const outcome = await takeTurn(runner, view, next);
  if (outcome === 'waits' && behind) await hold(runner, view, behind, 'behind');
  return outcome === 'unblocked' || (outcome === 'wrote' && view.hasMore);
}

/** Completes what a crash cut short. True if there was anything. */
async function completeInterrupted(runner: Runner, view: View): Promise<boolean> {
  const { head, committed, leftOver } = view;
  const skippedBy = head?.lastCommit?.skippedBy;
  if (committed && skippedBy !== undefined) await finishSkipped(runner, view, committed, skippedBy);
  else if (committed) await finishProcessed(runner, view, committed);
  else if (head?.lease) await recordDeath(runner, view, head.lease);
  else for (const row of leftOver) await runner.subscriptions.stopWaiting(row);
  return Boolean(committed || head?.lease) || leftOver.length > 0;
}

/** Gives a row what a crashed receiver, or release 0.1.0, left it without. True if a row has changed. */
async function completeRows(runner: Runner, view: View, next: Row): Promise<boolean> {
  for (const row of new Set([next, view.rung ?? next])) {
    if (isRequest(row)) continue;
    if (isMisfiledAsNotice(row)) {
      await saveRow(runner, row, movedToStream(row, subscriptionStream(row.resourceId)));
      return true;
    }
    if (await enlist(runner, row)) return true;
    if (!view.entries.some(({ eventId }) => eventId === row.eventId)) await runner.entries.add(row);
  }
  return false;
}

async function takeTurn(runner: Runner, view: View, stored: Row): Promise<Turn> {
  if (stored.eventType === CHECK) {
    await check(runner, view, stored);
    return 'unblocked';
  }
  const { settings } = runner;
  const now = runner.now();
  const row = withPausesAdded(stored, settings.gapWindow, runner.pauseWatch.pauses, now);
  const head: HeadFields = { ...view.head, coveredTo: Math.max(view.head?.coveredTo ?? -1, view.emptiedTo ?? -1) };
  const decision = decide(head, row, { now, canReconcile: canReconcile(runner), onGap: settings.onGap });

  switch (decision.action) {
    case 'run':
      if (isBetweenTries(row, now)) return awaitRetry(runner, view, row);
      await reportContradiction(runner, head, row);
      await run(runner, view, row, decision);
      return 'wrote';
    case 'supersede':
      await reportContradiction(runner, head, row);
      await supersede(runner, view, row);
      return 'wrote';
    case 'reconcile':
      if (row.state !== 'held') await runner.subscriptions.startWaiting(row);
      return (await reconcile(runner, view, row)) ? 'unblocked' : 'wrote';
    case 'hold':
      return (await hold(runner, view, row, 'gap')) ? 'wrote' : 'waits';
    case 'alarm':
      await announceWait(runner, view, row);
      await raiseGapAlarm(runner, row);
      return 'wrote';
  }
}

/** At an event's first turn. It then goes on as the version rules say: only an operator can tell which side is right. */
async function reportContradiction(processor: Processor, head: HeadFields, row: Row): Promise<void> {
  const reason = row.replays || row.retry ? undefined : contradiction(head, row);
  if (!reason) return;
  processor.report('contradiction', { ...idsOf(row), reason }, { Contradictions: 1 });
  await processor.flags.raise('contradiction', row, processor.now(), reason);
  if (head.organizationId === row.organizationId) return;
  for (const organizationId of [head.organizationId, row.organizationId]) {
    if (organizationId) await processor.entries.link(row, organizationId);
  }
}
