import './card.css';
import type { ComponentChildren, JSX } from 'preact';
import { useId } from 'preact/hooks';

interface Props {
  /** With one, the card is a region of that name. */
  readonly title?: ComponentChildren;
  readonly description?: ComponentChildren;
  readonly actions?: ComponentChildren;
  /** No padding, for a table or a list that runs from edge to edge. */
  readonly flush?: boolean;
  readonly children: ComponentChildren;
}

export function Card({ title, description, actions, flush, children }: Props): JSX.Element {
  const id = useId();
  return (
    <section class="card" aria-labelledby={title ? id : undefined}>
      {title && (
        <div class="card-head">
          <div>
            <h2 id={id}>{title}</h2>
            {description && <p class="muted">{description}</p>}
          </div>
          {actions && <div class="row">{actions}</div>}
        </div>
      )}
      <div class={flush ? undefined : 'card-body'}>{children}</div>
    </section>
  );
}

/** Names and values. One with no value is left out. */
export function Facts({ facts }: { facts: Readonly<Record<string, ComponentChildren>> }): JSX.Element {
  return (
    <dl class="facts">
      {Object.entries(facts)
        .filter(([, value]) => value || value === 0)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
