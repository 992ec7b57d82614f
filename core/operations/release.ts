// Lets held events run without the versions that are missing before them.
import { inVersionOrder } from '../queries/event-filter';
import { subscriptionKey } from '../store/entries';
import type { InboxRow } from '../store/inbox-row';
import { covering } from '../stream/gaps';
import { look } from '../stream/look';
import { inTheWayOf } from '../stream/plan';
import { released } from '../stream/transitions';
import { moveHead } from '../stream/writes';
import {
  byResource,
  type Choice,
  changeRows,
  choiceOf,
  choose,
  type EventAction,
  inTheWay,
  withoutObjection,
} from './event-action';
import { mapWithProgress, type Operator, whenFree } from './operator';

function objection({ state }: InboxRow): string | undefined {
  return state === 'held' ? undefined : `it is ${state}, not held`;
}

/** The lowest version always goes first. So those below an event are released with it, and one that fails stops it. */
async function withThoseBefore(operator: Operator, group: readonly Choice[]): Promise<Choice[]> {
  const inLine = inTheWayOf(await look(operator, subscriptionKey(group[0]?.resourceId ?? '')));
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
    const groups = byResource(withoutObjection(named));
    const found = await mapWithProgress(operator, 'Reading the subscriptions', groups, (group) =>
      withThoseBefore(operator, group),
    );
    return { choices: [...found.flat(), ...named.filter((each) => each.objection)].sort(inVersionOrder), notes: [] };
  },

  async carryOut(operator, chosen, by) {
    const release = (row: InboxRow): InboxRow | undefined =>
      row.state === 'held' || row.state === 'pending' ? released(row, { at: operator.now(), by }) : undefined;
    return changeRows(operator, chosen, release, async (changed) => {
      for (const group of byResource(changed)) await passGapsBelow(operator, group.at(-1) as Choice);
    });
  },
};

/** The caller rings. */
export function passGapsBelow(operator: Operator, { resourceId = '', version = 0 }: Partial<Choice>): Promise<unknown> {
  return whenFree(operator, subscriptionKey(resourceId), (snapshot) =>
    moveHead(operator, snapshot, covering(snapshot.head, version - 1)),
  );
}
