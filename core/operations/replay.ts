// Runs events again, or at once if they are waiting for their next try.
import { count } from '../count';
import type { HandlerList } from '../probe';
import { IMPORTED, INBOX_STATES, type InboxRow, RECONCILED } from '../store/inbox-row';
import { replayed } from '../stream/transitions';
import { type Choice, changeRows, choose, type EventAction, withoutObjection } from './event-action';
import { groupBy } from './operator';

function objection({ event, eventType, state, withdrawn }: InboxRow): string | undefined {
  if (event === undefined) return 'its content was erased or has expired';
  if (eventType === IMPORTED) return 'it is an import, which runs no handler: resync its subscription';
  if (withdrawn) return 'it is an answer from reconcile that import --replace took back';
  return state === 'held' ? 'it is held: use release, or replay the event that it waits for' : undefined;
}

/** A reaction may send mail or charge, so none should come as a surprise. A replay runs it whatever the event's state. */
function reactions(chosen: readonly Choice[], handlers: HandlerList | undefined): string[] {
  const reacting = chosen.filter(
    ({ eventType }) =>
      eventType !== RECONCILED &&
      (!handlers || handlers.onEvent || handlers.forwards || handlers.on.includes(eventType)),
  );
  if (reacting.length === 0)
    return [
      `No reaction will run${handlers?.onChange ? ', but onChange gets each state that is current or new' : ''}.`,
    ];
  const unsure = handlers ? '' : ', where you have a handler for the type';
  const list = (events: readonly Choice[], what: string): string[] =>
    events.length === 0
      ? []
      : [
          `${count(events.length, 'reaction')} will run ${what}${unsure}:`,
          ...groupBy(events, ({ eventType }) => eventType).map(
            (group) => `  ${group.length} of ${group[0]?.eventType}`,
          ),
        ];
  return [
    ...list(
      reacting.filter(({ state }) => state === 'processed'),
      'again',
    ),
    ...list(
      reacting.filter(({ state }) => state !== 'processed'),
      'for events that are not processed',
    ),
  ];
}

export const replay: EventAction = {
  async plan(operator, selection) {
    const states = INBOX_STATES.filter((state) => state !== 'held');
    const choices = await choose(operator, selection, { table: 'inbox', states, objection });
    const chosen = withoutObjection(choices);
    return { choices, notes: chosen.length > 0 ? reactions(chosen, await operator.listHandlers?.()) : [] };
  },

  carryOut: (operator, chosen, by) =>
    changeRows(operator, chosen, (row, planned) => {
      // It may have finished while the operator read the plan, and must then not run again.
      if (row.state !== planned.state || row.state === 'held' || row.event === undefined || objection(row))
        return undefined;
      return replayed(row, { at: operator.now(), by });
    }),
};
