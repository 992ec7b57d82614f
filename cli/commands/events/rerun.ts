import { ROW_ACTIONS, type RowAction } from '../../../core/operations/rerun';
import { type EventFilter, inVersionOrder } from '../../../core/queries/event-filter';
import { type InboxRow, subscriptionStream } from '../../../core/store/inbox-row';
import type { Ringable } from '../../../core/store/queue';
import { type Connection, connect, operatorName, type TargetOptions } from '../../connection/connect';
import { mapWithProgress } from '../../terminal/progress';
import type { ConfirmOptions } from '../../terminal/terminal';
import { type Choice, carryOut, choiceOf, choose } from './choose-events';

export type RerunOptions = TargetOptions & EventFilter & ConfirmOptions;

export async function replay(ids: string[], options: RerunOptions): Promise<void> {
  const connection = await connect(options);
  await rerun('replay', connection, await chooseFromInbox(connection, ids, options, ROW_ACTIONS.replay), options);
}

export async function release(ids: string[], options: RerunOptions): Promise<void> {
  const connection = await connect(options);
  const choices = await chooseFromInbox(connection, ids, options, ROW_ACTIONS.release);
  await rerun('release', connection, [...choices, ...(await heldBelow(connection, choices))], options);
}

function chooseFromInbox(
  { inbox }: Connection,
  ids: string[],
  filter: EventFilter,
  action: RowAction,
): Promise<Choice[]> {
  const find = async (id: string): Promise<InboxRow[]> => [await inbox.get(id)].filter((row) => row !== undefined);
  return choose(ids, filter, { name: 'inbox', find, scan: () => inbox.scan(), objection: action.objection });
}

function byResource(choices: readonly Choice[]): Choice[][] {
  const groups = new Map<string | undefined, Choice[]>();
  for (const choice of choices.toSorted(inVersionOrder)) {
    const group = groups.get(choice.resourceId) ?? [];
    group.push(choice);
    groups.set(choice.resourceId, group);
  }
  return [...groups.values()];
}

/** The lowest version always goes first, so releasing an event releases those held below it. */
async function heldBelow({ inbox, subscriptions }: Connection, choices: readonly Choice[]): Promise<Choice[]> {
  const chosen = new Set(choices.map(({ eventId }) => eventId));
  const groups = byResource(choices.filter(({ objection }) => !objection));
  const found = await mapWithProgress('Reading the subscriptions', groups, async (group) => {
    const { resourceId = '', version = 0 } = group.at(-1) as Choice;
    const { waiting } = await subscriptions.read(subscriptionStream(resourceId));
    const below: Choice[] = [];
    for (const item of waiting.filter((each) => each.version <= version && !chosen.has(each.eventId))) {
      const row = await inbox.get(item.eventId);
      if (row?.state === 'held') below.push(choiceOf(row));
    }
    return below;
  });
  return found.flat();
}

/** Changes each resource's events one at a time, lowest version first, and then rings for them in that order. */
export async function inOrderThenRing(
  { doorbell }: Connection,
  choices: readonly Choice[],
  changeOne: (choice: Choice) => Promise<Choice>,
): Promise<Choice[]> {
  const results = await mapWithProgress('Resources', byResource(choices), async (group) => {
    const changed: Choice[] = [];
    for (const choice of group) changed.push(await changeOne(choice));
    await doorbell.ringAll(changed.filter(({ state, objection }) => state === 'pending' && !objection) as Ringable[]);
    return changed;
  });
  return results.flat();
}

function rerun(
  verb: 'replay' | 'release',
  connection: Connection,
  choices: Choice[],
  options: ConfirmOptions,
): Promise<void> {
  const action = ROW_ACTIONS[verb];
  return carryOut(verb, choices.sort(inVersionOrder), options, async (chosen) => {
    const by = await operatorName(connection);
    return inOrderThenRing(connection, chosen, async (choice) => {
      // It may have finished while the operator read the plan, and must then not run again.
      const stillFits = (row: InboxRow): boolean => row.state === choice.state && !action.objection(row);
      const row = await connection.inbox.change(choice.eventId, (found) =>
        stillFits(found) ? action.apply(found, by, Date.now()) : undefined,
      );
      return row ? choiceOf(row) : { ...choice, objection: `it is no longer ${choice.state}` };
    });
  });
}
