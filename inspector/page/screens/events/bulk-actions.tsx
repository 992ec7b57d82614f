import type { JSX } from 'preact';
import type { EventFilter } from '../../../../core/queries/event-filter';
import type { EventSummary } from '../../../../core/queries/event-summary';
import { ActionButton } from '../../actions/action-button';
import { EVENT_ACTIONS } from './event-actions';

interface Props {
  readonly selected: readonly EventSummary[];
  readonly filter: EventFilter;
  /** The states that a matching event may be in. Without it, any. */
  readonly possible?: readonly string[];
}

/** For those of the selected events that each action can apply to or, with none selected, for all that match. */
export function BulkActions({ selected, filter, possible }: Props): JSX.Element {
  const isForAll = selected.length === 0;
  const buttons = EVENT_ACTIONS.map(({ action, label, states }) => {
    const ids = selected.filter(({ state }) => states.includes(state)).map(({ eventId }) => eventId);
    if (isForAll ? !states.some((state) => possible?.includes(state) ?? true) : ids.length === 0) return null;
    return (
      <ActionButton key={action} request={{ action, ids, filter: isForAll ? filter : undefined }}>
        <span>
          {label} {isForAll ? 'all' : 'selected'} {isForAll && <span class="wide-only">that match</span>}
        </span>
      </ActionButton>
    );
  });
  return <div class="row">{buttons}</div>;
}
