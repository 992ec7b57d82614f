// The write order that survives a crash at any point. Two things always hold: an unfinished row is due at some time,
// and when a stream can move, one of its rows is due soon. So the sweeper needs no knowledge of streams.
import { isFinished } from '../store/inbox-row';
import { positionOf } from '../store/subscriptions';
import { finish, tendFinished } from './finish';
import { reactionTo } from './handlers';
import { hold, raiseGapAlarm, waitBehind, wake } from './hold';
import { idsOf, Overtaken, type Processor, type Row, saveHead, type Turn } from './processor';
import { reconcile } from './reconcile';
import { run } from './run';
import { decide, startsSubscription } from './version-rules';

export interface Ring {
  readonly eventId: string;
  readonly sentAt: number;
  readonly redelivered: boolean;
}

interface Job extends Ring {
  readonly stream: string;
  /** Every row that was due before this time has been rung and looked at. */
  readonly sweptTo: number;
}

/** Handles one message: moves its event's stream forward as far as it goes, while `hasTime` allows. */
export async function drain(processor: Processor, ring: Ring, hasTime: () => boolean): Promise<void> {
  const rung = await processor.inbox.get(ring.eventId);
  if (!rung) return;
  if (isFinished(rung)) await tendFinished(processor, rung).catch(lookAgain);
  const job: Job = { ...ring, stream: rung.stream, sweptTo: sweptTo(rung, ring) };
  let more: boolean;
  do more = await step(processor, job).catch(lookAgain);
  while (more && hasTime());
}

function lookAgain(error: unknown): true {
  if (error instanceof Overtaken) return true;
  throw error;
}

/**
 * A gap is timed by this and not by the clock, because the missing version may be in the inbox with its ring stuck in a
 * backlog or lost. The sweeper rings oldest first and a stream's messages keep their order, so once it has rung for a
 * held row, whatever arrived in time has had its turn.
 */
function sweptTo({ state, dueAt = Infinity }: Row, { sentAt }: Ring): number {
  return state === 'held' && dueAt <= sentAt ? dueAt : -Infinity;
}

/** Deals with the lowest unfinished event. True if there may be more to do. */
async function step(processor: Processor, job: Job): Promise<boolean> {
  const { inbox, subscriptions } = processor;
  // The head is read before the rows. Whoever commits or erases a row after this changes the head, so our commit fails.
  const { head, waiting } = await subscriptions.read(job.stream, 2);
  const lastCommit = head?.lastCommit;
  // One read where they are the same row: two could disagree about whether it is finished.
  const readRung = inbox.get(job.eventId);
  const readCommitted = lastCommit && (lastCommit.eventId === job.eventId ? readRung : inbox.get(lastCommit.eventId));
  const [rung, committed] = await Promise.all([readRung, readCommitted]);
  const turnOf = (row: Row): Turn => ({ head, waiting, row, redelivered: job.redelivered });

  if (committed && !isFinished(committed) && (committed.replays ?? 0) === lastCommit?.replays) {
    await finish(processor, turnOf(committed), 'processed');
    return true;
  }

  const [lowest] = waiting;
  const own = rung && !isFinished(rung) ? rung : undefined;
  if (own && (!lowest || positionOf(own) <= lowest.position)) return act(processor, turnOf(own), job);
  if (!lowest) return false;

  if (own && head?.version === undefined && startsSubscription(own) && (head?.coveredTo ?? -1) < own.version - 1) {
    // An activation waits for nothing, so the events held below it run now.
    await wake(processor, lowest);
    await saveHead(processor, turnOf(own), { coveredTo: own.version - 1 });
    return true;
  }
  if (own && (await waitBehind(processor, own, job.sweptTo))) return true;

  const row = await inbox.get(lowest.eventId);
  if (row && !isFinished(row)) return act(processor, turnOf(row), job);
  // An operator erased the event while it waited.
  await wake(processor, waiting[1]);
  await subscriptions.stopWaiting(lowest);
  return true;
}

async function act(processor: Processor, turn: Turn, job: Job): Promise<boolean> {
  const { handlers, settings, report } = processor;
  const { row, head, waiting } = turn;
  const decision = decide(head ?? {}, row, {
    overdue: (row.holdUntil ?? Infinity) <= job.sweptTo,
    canReconcile: handlers.reconcile !== undefined,
    onGap: settings.onGap,
  });
  const othersWait = waiting.some(({ eventId }) => eventId !== row.eventId);

  switch (decision.action) {
    case 'run':
      return (await run(processor, turn, decision)) && othersWait;
    case 'supersede': {
      // Before the write: a crash may then repeat the alarm, but cannot lose it.
      const skipped = reactionTo(handlers, row.eventType) !== undefined;
      report('event', { outcome: 'superseded', ...idsOf(row) }, skipped ? { SkippedReactions: 1 } : {});
      await finish(processor, turn, 'superseded');
      return othersWait;
    }
    case 'reconcile':
      return reconcile(processor, turn);
    case 'hold':
      await hold(processor, row);
      return false;
    case 'alarm':
      await raiseGapAlarm(processor, row);
      return false;
  }
}
