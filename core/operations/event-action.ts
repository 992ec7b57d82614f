// What replay, release, skip and readmit share: choosing events by id or by filter, and changing them in order.
import { UserError } from '../errors';
import { type EventFilter, type EventRow, hasFilter, inVersionOrder, matches } from '../queries/event-filter';
import { findEvents } from '../queries/find-events';
import type { InboxRow, InboxState } from '../store/inbox-row';
import type { QuarantineRow } from '../store/quarantine';
import type { Ringable } from '../store/queue';
import { collect, groupBy, mapWithProgress, type Operator } from './operator';

/** A row without its content. */
export interface Choice
  extends Pick<EventRow, 'eventId' | 'eventType' | 'state' | 'resourceId' | 'version' | 'receivedAt'> {
  readonly stream?: string;
  readonly digest?: string;
  /** Why it is left as it is. */
  readonly objection?: string;
}

/** With ids, the filter only narrows them. */
export interface Selection extends EventFilter {
  readonly ids: readonly string[];
}

interface EventPlan {
  /** Lowest version first, with an objection on those that will be left. */
  readonly choices: readonly Choice[];
  /** What the operator should know before agreeing. */
  readonly notes: readonly string[];
}

export interface EventAction {
  plan(operator: Operator, selection: Selection): Promise<EventPlan>;
  /** Takes the choices without an objection. It returns each in its new state, or with an objection. */
  carryOut(operator: Operator, chosen: readonly Choice[], by: string): Promise<Choice[]>;
}

interface Source<Row extends EventRow> {
  readonly table: 'inbox' | 'quarantine';
  /** The states in which the action may apply. */
  readonly states: readonly (InboxState | QuarantineRow['state'])[];
  objection(row: Row): string | undefined;
}

export function choiceOf(row: EventRow, objection?: string): Choice {
  const { eventId, eventType, state, resourceId, version, receivedAt } = row;
  const key = 'stream' in row ? { stream: row.stream } : { digest: row.digest };
  return { eventId, eventType, state, resourceId, version, receivedAt, ...key, objection };
}

export function withoutObjection(choices: readonly Choice[]): Choice[] {
  return choices.filter(({ objection }) => !objection);
}

/** An event that a filter matches and the action does not fit is passed over. One that was named is reported. */
export async function choose<Row extends EventRow>(
  operator: Operator,
  { ids, ...filter }: Selection,
  { table, states, objection }: Source<Row>,
): Promise<Choice[]> {
  if (ids.length === 0) {
    if (!hasFilter(filter)) throw new UserError('Name the events by id, or with --state, --type or --since.');
    const state = states.filter((each) => filter.state?.includes(each) ?? true);
    const rows = findEvents(operator, { ...filter, state }) as AsyncIterable<Row>;
    const found = await collect(operator, `Reading the ${table}`, rows, (row) => !objection(row) && choiceOf(row));
    return found.sort(inVersionOrder);
  }
  const named = await mapWithProgress(operator, `Reading the ${table}`, [...new Set(ids)], async (id) => {
    const rows = table === 'inbox' ? await operator.inbox.getMany([id]) : await operator.quarantine.find(id);
    if (rows.length === 0)
      throw new UserError(`The ${table} has no event ${id}. See where it is with: gvhook events show ${id}`);
    return rows.map((row) =>
      choiceOf(row, matches(filter, row) ? objection(row as EventRow as Row) : 'the filter leaves it out'),
    );
  });
  return named.flat().sort(inVersionOrder);
}

/** Changes each resource's events one at a time, lowest version first, and then rings for them in that order. */
export async function inOrderThenRing(
  operator: Operator,
  chosen: readonly Choice[],
  changeOne: (choice: Choice) => Promise<Choice>,
): Promise<Choice[]> {
  const groups = groupBy(chosen.toSorted(inVersionOrder), ({ resourceId }) => resourceId);
  const results = await mapWithProgress(operator, 'Resources', groups, async (group) => {
    const changed: Choice[] = [];
    for (const choice of group) changed.push(await changeOne(choice));
    await operator.doorbell.ringAll(withoutObjection(changed).filter(({ state }) => state === 'pending') as Ringable[]);
    return changed;
  });
  return results.flat();
}

/** For an action that changes only the row, and leaves the rest to the processor. */
export function changeRows(
  operator: Operator,
  chosen: readonly Choice[],
  edit: (row: InboxRow, planned: Choice) => InboxRow | undefined,
): Promise<Choice[]> {
  return inOrderThenRing(operator, chosen, async (choice) => {
    const row = await operator.inbox.change(choice.eventId, (found) => edit(found, choice));
    return row ? choiceOf(row) : { ...choice, objection: `it is no longer ${choice.state}` };
  });
}

/** For an event that cannot go before `blocker`. */
export function inTheWay({ eventId, version, state }: InboxRow): string {
  return `${eventId} (version ${version}, ${state}) is in the way`;
}
