// What `replay`, `release` and `readmit` share: choosing events by id or by filter, asking, and saying what happened.
import { UserError } from '../../../core/errors';
import { type EventFilter, type EventRow, hasFilter, matches } from '../../../core/queries/event-filter';
import { collect } from '../../terminal/progress';
import { agree, type ConfirmOptions, columns, count, output } from '../../terminal/terminal';

const MAX_LISTED = 20;

/** A row without its content. */
export type Choice = Pick<EventRow, 'eventId' | 'state' | 'resourceId' | 'version' | 'receivedAt'> & {
  readonly digest?: string;
  /** Why it is left as it is. */
  readonly objection?: string;
};

export interface Source<Row extends EventRow> {
  readonly name: string;
  find(eventId: string): Promise<Row[]>;
  scan(): AsyncIterable<Row>;
  objection(row: Row): string | undefined;
}

export function choiceOf(
  { eventId, state, resourceId, version, receivedAt, digest }: EventRow,
  objection?: string,
): Choice {
  return { eventId, state, resourceId, version, receivedAt, digest, objection };
}

/** An event that a filter matches and the action does not fit is passed over. One that was named is reported. */
export async function choose<Row extends EventRow>(
  ids: readonly string[],
  filter: EventFilter,
  source: Source<Row>,
): Promise<Choice[]> {
  if (ids.length === 0 && !hasFilter(filter))
    throw new UserError('Name the events by id, or with --state, --type or --since.');
  if (ids.length === 0) {
    const pick = (row: Row): Choice | false => matches(filter, row) && !source.objection(row) && choiceOf(row);
    return collect(`Reading the ${source.name}`, source.scan(), pick);
  }
  const choices: Choice[] = [];
  for (const id of new Set(ids)) {
    const rows = await source.find(id);
    if (rows.length === 0)
      throw new UserError(`The ${source.name} has no event ${id}. See where it is with: gvhook events show ${id}`);
    choices.push(
      ...rows.map((row) => choiceOf(row, matches(filter, row) ? source.objection(row) : 'the filter leaves it out')),
    );
  }
  return choices;
}

/** Shows the plan, asks, and runs `act`, which returns its choices with an objection on those it could not change. */
export async function carryOut(
  verb: string,
  choices: readonly Choice[],
  options: ConfirmOptions,
  act: (chosen: readonly Choice[]) => Promise<Choice[]>,
): Promise<void> {
  const chosen = choices.filter(({ objection }) => !objection);
  const listed = chosen
    .slice(0, MAX_LISTED)
    .map((each) => ['', each.eventId, each.state, each.resourceId, `version ${each.version}`]);
  const more = chosen.length > MAX_LISTED ? [`  and ${chosen.length - MAX_LISTED} more`] : [];
  const plan = [`This will ${verb} ${count(chosen.length, 'event')}:`, ...columns(listed), ...more];
  const agreed = chosen.length > 0 && (await agree(options, plan));
  const results = [...(agreed ? await act(chosen) : chosen), ...choices.filter(({ objection }) => objection)];

  const eventIds = results.filter(({ objection }) => !objection).map(({ eventId }) => eventId);
  const skipped = results.flatMap(({ eventId, objection }) => (objection ? { eventId, reason: objection } : []));
  output(options, { action: verb, dryRun: Boolean(options.dryRun), count: eventIds.length, eventIds, skipped }, () => [
    ...skipped.map(({ eventId, reason }) => `Cannot ${verb} ${eventId}: ${reason}.`),
    ...(agreed ? [`Done for ${count(eventIds.length, 'event')}.`] : []),
    ...(results.length === 0 ? [`There is nothing to ${verb}.`] : []),
  ]);
  if (skipped.length > 0) process.exitCode = 1;
}
