import type { JSX } from 'preact';
import type { FieldChange } from '../../../core/queries/changes';
import { notableIn } from '../../../core/queries/step-wording';
import type { Step } from '../../../core/queries/version-line';
import { Icon } from '../parts/icon';
import { Prose } from '../parts/prose';
import { Text } from '../parts/text';

const NAMES: Readonly<Record<string, string>> = {
  status: 'Status',
  plan_code: 'Plan',
  current_period_end: 'Period end',
  organization_id: 'Customer',
};

/** What a step changed, or else what it says. */
export function Changes({ step: { changes, status, plan, applied } }: { step: Step }): JSX.Element | null {
  if (!changes && !status) return null;
  const said = Object.entries({ status, plan_code: plan }).flatMap(([field, to]) => (to ? { field, to } : []));
  const notable = changes ? notableIn(changes) : said;
  return (
    <p class="changes">
      {!applied && <span class="muted">Not applied: </span>}
      {typeof notable === 'string' ? (
        <span class="muted clamped">
          <Text>{notable.charAt(0).toUpperCase() + notable.slice(1)}</Text>
        </span>
      ) : (
        notable.map((change) => <Change key={change.field} {...change} hasFrom={changes !== undefined} />)
      )}
    </p>
  );
}

function Change({ field, from, to, hasFrom }: FieldChange & { hasFrom: boolean }): JSX.Element {
  const textOf = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value ?? null));
  const Value = field === 'current_period_end' ? Prose : Text;
  return (
    <span class="change">
      <span class="muted">{NAMES[field]} </span>
      {hasFrom && (
        <>
          <span class="truncate">
            <Value>{textOf(from)}</Value>
          </span>
          <Icon name="arrow-right" size={12} />
          <span class="visually-hidden"> to </span>
        </>
      )}
      <strong class="truncate">
        <Value>{textOf(to)}</Value>
      </strong>
    </span>
  );
}
