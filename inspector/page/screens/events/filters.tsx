import './filters.css';
import type { ComponentChildren, JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { navigate } from 'wouter-preact/use-browser-location';
import { count } from '../../../../core/count';
import { type EventsView, links } from '../../links';
import { STATES } from '../../parts/badge';
import { Button, ButtonLink } from '../../parts/button';
import { Icon } from '../../parts/icon';
import { Text } from '../../parts/text';
import { FIELD_NAMES, FIELDS, type Field, isFiltered } from './view';

const EXAMPLES: Partial<Record<Field, string>> = {
  type: 'oem.subscription.activated.v1',
  since: '6h, or 2026-10-06T09:00Z',
  until: '30m, or 2026-10-06',
};

export function Filters({ view }: { view: EventsView }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const bar = useRef<HTMLDivElement>(null);
  const change = (changes: EventsView): void => navigate(links.events({ ...view, ...changes, after: undefined }));
  /** For a control that the change removes, and that would take the focus with it. */
  const changeAndClose = (changes: EventsView): void => {
    change(changes);
    setOpen(false);
    bar.current?.querySelector<HTMLElement>('[aria-expanded]')?.focus();
  };
  const chosen = view.state ?? [];
  const toggle = (state: string): void =>
    change({ state: chosen.includes(state) ? chosen.filter((each) => each !== state) : [...chosen, state] });

  return (
    <div class="filters">
      <div class="filter-bar" ref={bar}>
        <fieldset class="row" aria-label="State">
          {Object.entries(STATES).map(([state, { label, tone, icon, meaning }]) => (
            <button
              key={state}
              type="button"
              class={`chip tone-${tone}`}
              title={meaning}
              aria-pressed={chosen.includes(state)}
              onClick={() => toggle(state)}
            >
              <Icon name={chosen.includes(state) ? 'check' : icon} size={13} />
              {label}
            </button>
          ))}
        </fieldset>
        <Button icon="filter" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          Filters
        </Button>
      </div>
      {isOpen && <FilterForm key={links.events(view)} view={view} onApply={changeAndClose} />}
      {isFiltered(view) && (
        <div class="row">
          {FIELD_NAMES.filter((name) => view[name]).map((name) => (
            <Applied key={name} label={FIELDS[name]} onRemove={() => changeAndClose({ [name]: undefined })}>
              <Text>{view[name]}</Text>
            </Applied>
          ))}
          {view.ids && (
            <Applied label="Ids" onRemove={() => changeAndClose({ ids: undefined })}>
              {count(view.ids.length, 'event')}
            </Applied>
          )}
          <ButtonLink href={links.events()} icon="close" quiet>
            Clear filters
          </ButtonLink>
        </div>
      )}
    </div>
  );
}

function Applied(props: { label: string; onRemove: () => void; children: ComponentChildren }): JSX.Element {
  return (
    <span class="applied">
      <span class="muted">{props.label}</span>
      <span class="truncate">{props.children}</span>
      <button type="button" class="copy" aria-label={`Remove the ${props.label} filter`} onClick={props.onRemove}>
        <Icon name="close" size={12} />
      </button>
    </span>
  );
}

function FilterForm({ view, onApply }: { view: EventsView; onApply: (changes: EventsView) => void }): JSX.Element {
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    const form = new FormData(event.target as HTMLFormElement);
    onApply(Object.fromEntries(FIELD_NAMES.map((name) => [name, String(form.get(name)).trim()])));
  };
  return (
    <form class="card filter-form" aria-label="Filters" onSubmit={submit}>
      {FIELD_NAMES.map((name) => (
        <label key={name}>
          {FIELDS[name]}
          <input
            name={name}
            defaultValue={view[name]}
            placeholder={EXAMPLES[name]}
            autocapitalize="off"
            spellcheck={false}
          />
        </label>
      ))}
      <Button type="submit" primary>
        Apply
      </Button>
    </form>
  );
}
