// From the address of the list to the query that it stands for.
import type { EventFilter } from '../../../../core/queries/event-filter';
import { parseEndTime, parseTime, TIME_FORMS } from '../../../../core/time-text';
import type { EventsView } from '../../links';
import { STATES } from '../../parts/badge';

/** The filters that are typed in, with their labels. */
export const FIELDS = {
  type: 'Type',
  subscription: 'Subscription',
  organization: 'Customer',
  deliveryId: 'Delivery id',
  correlationId: 'Correlation id',
  since: 'Since',
  until: 'Until',
} as const;

export type Field = keyof typeof FIELDS;

export const FIELD_NAMES = Object.keys(FIELDS) as Field[];

export function viewOf(query: URLSearchParams): EventsView {
  const text = (name: string): string | undefined => query.get(name) || undefined;
  return {
    state: text('state')?.split(','),
    finding: text('finding'),
    ...Object.fromEntries(FIELD_NAMES.map((name) => [name, text(name)])),
    after: text('after'),
  };
}

export function filterOf({ since, until, finding, after, ...rest }: EventsView): EventFilter {
  return {
    ...rest,
    finding: finding as EventFilter['finding'],
    since: since === undefined ? undefined : parseTime(since),
    until: until === undefined ? undefined : parseEndTime(until),
  };
}

export function mistakeIn({ state, since = 0, until = Infinity }: EventFilter): string | undefined {
  if (state?.some((name) => !Object.hasOwn(STATES, name)))
    return 'The address names an unknown state. Clear the filters.';
  if (Number.isNaN(since)) return `Since is not a time. ${TIME_FORMS}`;
  if (Number.isNaN(until)) return `Until is not a time. ${TIME_FORMS}`;
  return since > until ? 'Since is later than Until, so nothing can match.' : undefined;
}

export function isFiltered({ after, ...filters }: EventsView): boolean {
  return Object.values(filters).some((value) => value !== undefined);
}
