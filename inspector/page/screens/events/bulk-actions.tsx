import type { JSX } from 'preact';
import type { EventFilter } from '../../../../core/queries/event-filter';
import type { EventSummary } from '../../../../core/queries/event-summary';
import { ActionButton } from '../../actions/action-button';
import { EVENT_ACTIONS } from './event-actions';

/** Each action is given only the events that it can apply to. */
export function ActionsForEvents({ events, scope }: { events: readonly EventSummary[]; scope: string }): JSX.Element {
  return (
    <div class="row">
      {EVENT_ACTIONS.map(({ action, label, states }) => {
        const ids = events.filter(({ state }) => states.includes(state)).map(({ eventId }) => eventId);
        return (
          ids.length > 0 && (
            <ActionButton key={action} request={{ action, ids }}>
              {label} {scope}
            </ActionButton>
          )
        );
      })}
    </div>
  );
}

/** `possible` has the states that a matching event may be in. Without it, any. */
export function ActionsForFilter(props: { filter: EventFilter; possible?: readonly string[] }): JSX.Element {
  const { filter, possible } = props;
  return (
    <div class="row">
      {EVENT_ACTIONS.filter(({ states }) => states.some((state) => possible?.includes(state) ?? true)).map(
        ({ action, label }) => (
          <ActionButton key={action} request={{ action, ids: [], filter }}>
            <span>
              {label} all <span class="wide-only">that match</span>
            </span>
          </ActionButton>
        ),
      )}
    </div>
  );
}
