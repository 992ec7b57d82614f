// What replay, release, skip and readmit share: choosing events by id or by filter, and changing them in order.

import pMap from 'p-map';
import { UserError } from '../errors';
import { type EventFilter, type EventRow, hasFilter, inVersionOrder, matches } from '../queries/event-filter';
import { findEvents } from '../queries/find-events';
import { inBatches } from '../queries/merge';
import { forShell } from '../shell';
import type { InboxRow, InboxState } from '../store/inbox-row';
import type { QuarantineRow } from '../store/quarantine';
import { RINGS_PER_CALL, type Ringable } from '../store/queue';
import { collect, groupBy, mapGroupsWithProgress, type Operator } from './operator';

/** Reads keep to this too, since many run side by side and a row may have 400 KB. */
const EVENTS_AT_ONCE = RINGS_PER_CALL;

/** A row without its content. */
export interface Choice
  extends Pick<
    EventRow,
    'eventId' | 'eventType' | 'state' | 'resourceId' | 'organizationId' | 'version' | 'receivedAt'
  > {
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
  const { eventId, eventType, state, resourceId, organizationId, version, receivedAt } = row;
  const key = 'stream' in row ? { stream: row.stream } : { digest: row.digest };
  return { eventId, eventType, state, resourceId, organizationId, version, receivedAt, ...key, objection };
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
  const batches = joinShortGroups([...new Set(ids)].map((id) => [id]));
  const named = await mapGroupsWithProgress(operator, `Reading the ${table}`, batches, async (batch) => {
    const rows: EventRow[] =
      table === 'inbox'
        ? await operator.inbox.getMany(batch)
        : (await Promise.all(batch.map((id) => operator.quarantine.find(id)))).flat();
    return batch.flatMap((id) => {
      const found = rows.filter(({ eventId }) => eventId === id);
      if (found.length === 0)
        throw new UserError(
          `The ${table} has no event ${id}. See where it is with: gvhook events show ${forShell(id)}`,
        );
      return found.map((row) =>
        choiceOf(row, matches(filter, row) ? objection(row as Row) : 'the filter leaves it out'),
      );
    });
  });
  return named.sort(inVersionOrder);
}

export function byResource(chosen: readonly Choice[]): Choice[][] {
  return groupBy(chosen.toSorted(inVersionOrder), ({ resourceId }) => resourceId);
}

/** So that they share their calls. No group is split. */
function joinShortGroups<T>(groups: readonly T[][]): T[][] {
  const result: T[][] = [];
  for (const group of groups) {
    const last = result.at(-1);
    if (last && last.length + group.length <= EVENTS_AT_ONCE) last.push(...group);
    else result.push([...group]);
  }
  return result;
}

/** A ring waits for its whole group: the processor could otherwise run an event that is yet to be changed. */
function changeThenRing(
  operator: Operator,
  groups: readonly Choice[][],
  change: (group: readonly Choice[]) => Promise<Choice[]>,
): Promise<Choice[]> {
  return mapGroupsWithProgress(operator, 'Events', groups, async (group) => {
    const changed = await change(group);
    await operator.doorbell.ringAll(withoutObjection(changed).filter(({ state }) => state === 'pending') as Ringable[]);
    return changed;
  });
}

/** Changes each resource's events one at a time, lowest version first, and then rings for them in that order. */
export function inOrderThenRing(
  operator: Operator,
  chosen: readonly Choice[],
  changeOne: (choice: Choice) => Promise<Choice>,
): Promise<Choice[]> {
  return changeThenRing(operator, byResource(chosen), (group) => pMap(group, changeOne, { concurrency: 1 }));
}

/** In the same order, for an action that changes the rows and leaves the rest to the processor. */
export function changeRows(
  operator: Operator,
  chosen: readonly Choice[],
  edit: (row: InboxRow, planned: Choice) => InboxRow | undefined,
  beforeRinging?: (changed: readonly Choice[]) => Promise<void>,
): Promise<Choice[]> {
  const { inbox } = operator;
  return changeThenRing(operator, joinShortGroups(byResource(chosen)), async (group) => {
    const changed: Choice[] = [];
    for await (const batch of inBatches(group, EVENTS_AT_ONCE)) {
      const rows = await inbox.getMany(batch.map(({ eventId }) => eventId));
      for (const choice of batch) {
        const read = rows.find(({ eventId }) => eventId === choice.eventId);
        const edited = read && edit(read, choice);
        // The write fails if the row has changed since it was read. It is then read and judged again.
        const row =
          (edited && (await inbox.save(read, edited))) ??
          (await inbox.change(choice.eventId, (found) => edit(found, choice)));
        changed.push(row ? choiceOf(row) : { ...choice, objection: `it is no longer ${choice.state}` });
      }
    }
    await beforeRinging?.(withoutObjection(changed));
    return changed;
  });
}

/** For an event that cannot go before `blocker`. */
export function inTheWay({ eventId, version, state }: InboxRow): string {
  return `${eventId} (version ${version}, ${state}) is in the way`;
}
