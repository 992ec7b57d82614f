// Gives up on events whose handlers fail. Each is committed without them, so the versions behind it run.
import { count } from '../count';
import { type InboxRow, isUnfinished, UNFINISHED_STATES } from '../store/inbox-row';
import { finishSkipped } from '../stream/finish';
import { committed, leavesStateUnseen } from '../stream/head-transitions';
import { wakeNext } from '../stream/hold';
import { keepWatched } from '../stream/lapse';
import { saveHead } from '../stream/processor';
import { isInTheWay, runOf } from '../stream/version-rules';
import { lookAt, type View } from '../stream/view';
import { type Choice, choose, type EventAction, inOrderThenRing, inTheWay, withoutObjection } from './event-action';
import { mapWithProgress, type Operator, whenFree } from './operator';

const MAX_NAMED = 5;

function objection(row: InboxRow): string | undefined {
  return isUnfinished(row) && row.retry ? undefined : `it is ${row.state}, and not failing`;
}

function look(operator: Operator, { stream = '', resourceId = '', eventId, version = 0 }: Choice): Promise<View> {
  return lookAt(operator, { stream, resourceId, eventId, near: Math.max(version - 1, 0) });
}

/** Storing its version would supersede an earlier event that has yet to run. */
function blockerOf({ head, rung, next }: View): InboxRow | undefined {
  return rung && next !== rung && isInTheWay(head ?? {}, rung) ? next : undefined;
}

async function skipOne(operator: Operator, view: View, choice: Choice, by: string): Promise<Choice> {
  const { rung: row, head } = view;
  const refuse = (objection: string): Choice => ({ ...choice, objection });
  if (!row) return refuse('it has finished');
  if (view.committed) {
    // Unless it is this very skip, from a run that was stopped before its last write.
    if (view.committed !== row || head?.lastCommit?.skippedBy === undefined) {
      return refuse(`${view.committed.eventId} has just been committed, and is being finished: run this again`);
    }
  } else {
    const blocker = blockerOf(view);
    const refusal = objection(row) ?? (blocker && inTheWay(blocker));
    if (refusal) return refuse(refusal);
    const run = runOf(head ?? {}, row);
    if (leavesStateUnseen(row, run)) await operator.flags.raise('unseen', row, operator.now());
    // A failed row is not due, so the next must be before the commit, in case we get no further.
    await wakeNext(operator, view, row);
    const commit = committed(head ?? {}, row, run, { at: operator.now(), by });
    await keepWatched(operator, view, commit);
    await saveHead(operator, view, commit);
  }
  await finishSkipped(operator, view, row, by);
  const behind = view.waiting.find(({ eventId }) => eventId !== row.eventId);
  if (behind) await operator.doorbell.ring({ ...behind, resourceId: row.resourceId });
  return { ...choice, state: 'skipped' };
}

function unseenNotes(eventIds: readonly string[]): string[] {
  if (eventIds.length === 0) return [];
  const more = eventIds.length > MAX_NAMED ? ` and ${count(eventIds.length - MAX_NAMED, 'other event')}` : '';
  return [
    `onChange may not have seen the state in ${eventIds.slice(0, MAX_NAMED).join(', ')}${more}, so your own records may stay behind.`,
    'doctor warns of that until a later version, a replay or a resync has given it the state.',
  ];
}

export const skip: EventAction = {
  async plan(operator, selection) {
    const named = await choose(operator, selection, { table: 'inbox', states: UNFINISHED_STATES, objection });
    const skippedToo = new Set(withoutObjection(named).map(({ eventId }) => eventId));
    const unseen: string[] = [];
    const choices = await mapWithProgress(operator, 'Reading the subscriptions', named, async (choice) => {
      if (choice.objection) return choice;
      const view = await look(operator, choice);
      const blocker = blockerOf(view);
      if (blocker && !skippedToo.has(blocker.eventId)) return { ...choice, objection: inTheWay(blocker) };
      if (view.rung && leavesStateUnseen(view.rung, runOf(view.head ?? {}, view.rung))) unseen.push(choice.eventId);
      return choice;
    });
    return { choices, notes: unseenNotes(unseen.sort()) };
  },

  carryOut: (operator, chosen, by) =>
    inOrderThenRing(operator, chosen, (choice) =>
      whenFree(
        operator,
        () => look(operator, choice),
        (view) => skipOne(operator, view, choice, by),
      ),
    ),
};
