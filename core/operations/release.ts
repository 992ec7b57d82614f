// Lets held events run without the versions that are missing before them.
import { inVersionOrder } from '../queries/event-filter';
import { eventsFrom } from '../queries/stream-events';
import { type InboxRow, isUnfinished } from '../store/inbox-row';
import { released } from '../stream/transitions';
import { isInTheWay } from '../stream/version-rules';
import {
  type Choice,
  changeRows,
  choiceOf,
  choose,
  type EventAction,
  inTheWay,
  withoutObjection,
} from './event-action';
import { groupBy, mapWithProgress, type Operator } from './operator';

function objection({ state }: InboxRow): string | undefined {
  return state === 'held' ? undefined : `it is ${state}, not held`;
}

/** The lowest version always goes first. So those below an event are released with it, and one that fails stops it. */
async function withThoseBefore(operator: Operator, group: readonly Choice[]): Promise<Choice[]> {
  const { stream = '', resourceId = '' } = group[0] as Choice;
  const stored = await operator.subscriptions.read(stream);
  const head = stored.head ?? {};
  const rows = await eventsFrom(operator, { stream, resourceId }, stored, stored.head?.version ?? 0);
  const inLine = rows.filter(isUnfinished).filter((row) => isInTheWay(head, row));
  const blocker = inLine.find(({ retry, state }) => retry && state !== 'held');
  const free = blocker ? inLine.slice(0, inLine.indexOf(blocker)) : inLine;

  const [named, freeIds] = [group, free].map((list) => new Set(list.map(({ eventId }) => eventId)));
  const before = free.slice(0, free.findLastIndex(({ eventId }) => named?.has(eventId)) + 1);
  const refusal = blocker && `${inTheWay(blocker)}: replay it once it can succeed, or skip it`;
  return [
    ...before.filter(({ eventId }) => !named?.has(eventId)).map((row) => choiceOf(row)),
    ...group.map((choice) => (freeIds?.has(choice.eventId) ? choice : { ...choice, objection: refusal })),
  ];
}

export const release: EventAction = {
  async plan(operator, selection) {
    const named = await choose(operator, selection, { table: 'inbox', states: ['held'], objection });
    const groups = groupBy(withoutObjection(named), ({ stream }) => stream);
    const found = await mapWithProgress(operator, 'Reading the subscriptions', groups, (group) =>
      withThoseBefore(operator, group),
    );
    return { choices: [...found.flat(), ...named.filter((each) => each.objection)].sort(inVersionOrder), notes: [] };
  },

  carryOut: (operator, chosen, by) =>
    changeRows(operator, chosen, (row) =>
      row.state === 'held' || row.state === 'pending' ? released(row, { at: operator.now(), by }) : undefined,
    ),
};
