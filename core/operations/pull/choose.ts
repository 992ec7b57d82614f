import { UserError } from '../../errors';
import { type EventRow, hasFilter, matches } from '../../queries/event-filter';
import { findEvents } from '../../queries/find-events';
import { INBOX_STATES } from '../../store/inbox-row';
import type { Selection } from '../event-action';
import { collect, mapWithProgress, type Operator } from '../operator';

/** The source's events that ids or a filter name. With `test` alone, those are the Console's test events. */
export async function chooseToPull(source: Operator, { ids, ...filter }: Selection, test = false): Promise<EventRow[]> {
  if (ids.length === 0) {
    if (!hasFilter(filter) && !test)
      throw new UserError('Name the events by id or with a filter such as --since 1h, or add --follow.');
    const usual = [...(hasFilter(filter) ? INBOX_STATES : []), ...(test ? ['test'] : [])];
    const rows = findEvents(source, { ...filter, state: filter.state ?? usual });
    return collect(source, 'Reading events', rows, (row) => row);
  }
  const named = await mapWithProgress(source, 'Reading events', [...new Set(ids)], async (id) => {
    const stored = await source.inbox.get(id);
    const rows: EventRow[] = stored ? [stored] : await source.quarantine.find(id);
    if (rows.length === 0) throw new UserError(`The source has no event ${id}. Nothing was copied.`);
    return rows.filter((row) => matches(filter, row));
  });
  return named.flat();
}
