// Runs events again, or at once if they are waiting for their next try.
import { count } from '../count';
import { INBOX_STATES, type InboxRow, RECONCILED } from '../store/inbox-row';
import { replayed } from '../stream/transitions';
import { type Choice, changeRows, choose, type EventAction, withoutObjection } from './event-action';
import { groupBy } from './operator';

function objection({ event, state, withdrawn }: InboxRow): string | undefined {
  if (event === undefined) return 'its content was erased or has expired';
  if (withdrawn) return 'it is an answer from reconcile that import --replace took back';
  return state === 'held' ? 'it is held: use release, or replay the event that it waits for' : undefined;
}

/** A reaction may send mail or charge, so running one again should come as no surprise. */
function reactionsAgain(choices: readonly Choice[]): string[] {
  const again = withoutObjection(choices).filter(
    ({ state, eventType }) => state === 'processed' && eventType !== RECONCILED,
  );
  if (again.length === 0) return [];
  return [
    `${count(again.length, 'reaction')} will run again, where you have a handler for the type:`,
    ...groupBy(again, ({ eventType }) => eventType).map((group) => `  ${group.length} of ${group[0]?.eventType}`),
  ];
}

export const replay: EventAction = {
  async plan(operator, selection) {
    const states = INBOX_STATES.filter((state) => state !== 'held');
    const choices = await choose(operator, selection, { table: 'inbox', states, objection });
    return { choices, notes: reactionsAgain(choices) };
  },

  carryOut: (operator, chosen, by) =>
    changeRows(operator, chosen, (row, planned) => {
      // It may have finished while the operator read the plan, and must then not run again.
      if (row.state !== planned.state || row.state === 'held' || row.event === undefined || objection(row))
        return undefined;
      return replayed(row, { at: operator.now(), by });
    }),
};
