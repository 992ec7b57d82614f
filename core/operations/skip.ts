// Gives up on events whose handlers fail. Each is committed without them, so the versions behind it run.
import { count } from '../count';
import type { StreamKey } from '../store/entries';
import { type InboxRow, isUnfinished, UNFINISHED_STATES } from '../store/inbox-row';
import { committed, leavesStateUnseen } from '../stream/head-transitions';
import { type LookOptions, look, type Snapshot } from '../stream/look';
import { isInTheWay, nextInLine, runOf } from '../stream/plan';
import { type Choice, choose, type EventAction, inOrderThenRing, inTheWay, withoutObjection } from './event-action';
import { commitByHand, mapWithProgress, type Operator, whenFree } from './operator';

const MAX_NAMED = 5;

function objection(row: InboxRow): string | undefined {
  return isUnfinished(row) && row.retry ? undefined : `it is ${row.state}, and not failing`;
}

function keyOf({ stream = '', resourceId = '', eventId }: Choice): StreamKey & LookOptions {
  return { stream, resourceId, eventId, forOneStep: true };
}

/** Storing its version would supersede an earlier event that has yet to run. */
function blockerOf(snapshot: Snapshot, now: number): InboxRow | undefined {
  const { head, target } = snapshot;
  const next = nextInLine(snapshot, now);
  return target && next !== target && isInTheWay(head, target) ? next : undefined;
}

async function skipOne(operator: Operator, snapshot: Snapshot, choice: Choice, by: string): Promise<Choice> {
  const { target: row, head } = snapshot;
  const skipped: Choice = { ...choice, state: 'skipped' };
  // It may be this very skip, from a run that was stopped before it rang.
  if (row?.state === 'skipped') return operator.doorbell.ring(row).then(() => skipped);
  if (!isUnfinished(row)) return { ...choice, objection: 'it has finished' };
  const blocker = blockerOf(snapshot, operator.now());
  const refusal = objection(row) ?? (blocker && inTheWay(blocker));
  if (refusal) return { ...choice, objection: refusal };
  const run = runOf(snapshot, row);
  if (leavesStateUnseen(row, run)) await operator.flags.raise('unseen', row, operator.now());
  await commitByHand(operator, snapshot, row, committed(head, row, run, { at: operator.now(), by }));
  return skipped;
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
      const snapshot = await look(operator, keyOf(choice), { eventId: choice.eventId, forOneStep: true });
      const { target: row } = snapshot;
      const blocker = blockerOf(snapshot, operator.now());
      if (blocker && !skippedToo.has(blocker.eventId)) return { ...choice, objection: inTheWay(blocker) };
      if (isUnfinished(row) && leavesStateUnseen(row, runOf(snapshot, row))) unseen.push(choice.eventId);
      return choice;
    });
    return { choices, notes: unseenNotes(unseen.sort()) };
  },

  carryOut: (operator, chosen, by) =>
    inOrderThenRing(operator, chosen, (choice) =>
      whenFree(operator, keyOf(choice), (snapshot) => skipOne(operator, snapshot, choice, by)),
    ),
};
