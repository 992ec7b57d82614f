import './filters.css';
import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { navigate } from 'wouter-preact/use-browser-location';
import { type EventsView, links } from '../../links';
import { STATES } from '../../parts/badge';
import { Button, ButtonLink } from '../../parts/button';
import { Icon } from '../../parts/icon';
import { Prose } from '../../parts/prose';
import { FIELD_NAMES, FIELDS, type Field, isFiltered } from './view';

const EXAMPLES: Partial<Record<Field, string>> = {
  type: 'oem.subscription.activated.v1',
  since: '6h, or 2026-10-06T09:00Z',
  until: '30m, or 2026-10-06',
};

const APPLIED = Object.entries({ finding: 'Finding', ...FIELDS }) as [Field | 'finding', string][];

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
          {APPLIED.filter(([name]) => view[name]).map(([name, label]) => (
            <span key={name} class="applied">
              <span class="muted">{label}</span>
              <span class="truncate">
                <Prose>{view[name] ?? ''}</Prose>
              </span>
              <button
                type="button"
                class="copy"
                aria-label={`Remove the ${label} filter`}
                onClick={() => changeAndClose({ [name]: undefined })}
              >
                <Icon name="close" size={12} />
              </button>
            </span>
          ))}
          <ButtonLink href={links.events()} icon="close" quiet>
            Clear filters
          </ButtonLink>
        </div>
      )}
    </div>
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
