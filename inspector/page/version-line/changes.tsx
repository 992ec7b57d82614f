import type { JSX } from 'preact';
import { readTime } from '../../../core/protocol/time';
import { DECISIVE, ROUTINE } from '../../../core/queries/decisive-fields';
import type { EventStep } from '../../../core/queries/version-line';
import { Icon } from '../parts/icon';
import { Text } from '../parts/text';

const MAX_NAMED = 3;
const NAMES: Readonly<Record<string, string>> = {
  status: 'Status',
  plan_code: 'Plan',
  current_period_end: 'Period end',
  organization_id: 'Customer',
};

const dayFormat = new Intl.DateTimeFormat('en', { dateStyle: 'medium', timeZone: 'UTC' });

/** The day of a time, in UTC. Anything else is given back as it is. */
export function dayOf(text: string): string {
  const time = readTime(text);
  return time === undefined ? text : dayFormat.format(time);
}

function textsOf(from: unknown, to: unknown): string[] {
  const texts = [from, to].map((value) => (typeof value === 'string' ? value : JSON.stringify(value ?? null)));
  const days = texts.map(dayOf);
  return days[0] === days[1] ? texts : days;
}

/** What a version changed, against the one before it. */
export function Changes({ step: { changes, status, plan } }: { step: EventStep }): JSX.Element | null {
  if (!changes) {
    if (!status) return null;
    return (
      <p class="changes">
        <Change name="Status" to={status} />
        {plan && <Change name="Plan" to={plan} />}
      </p>
    );
  }
  const decisive = DECISIVE.flatMap((name) => changes.filter(({ field }) => field === name));
  if (decisive.length > 0) {
    return (
      <p class="changes">
        {decisive.map((change) => {
          const [from, to] = textsOf(change.from, change.to);
          return <Change key={change.field} name={NAMES[change.field] ?? change.field} from={from} to={to} />;
        })}
      </p>
    );
  }
  const others = changes.map(({ field }) => field).filter((field) => !ROUTINE.includes(field));
  const named = `Changed ${others.slice(0, MAX_NAMED).join(', ')}${others.length > MAX_NAMED ? ' and more' : ''}`;
  return (
    <p class="muted clamped">
      <Text>{others.length > 0 ? named : 'Same status, plan and period'}</Text>
    </p>
  );
}

function Change({ name, from, to }: { name: string; from?: string; to?: string }): JSX.Element {
  return (
    <span class="change">
      <span class="muted">{name} </span>
      {from !== undefined && (
        <>
          <span class="truncate">
            <Text>{from}</Text>
          </span>
          <Icon name="arrow-right" size={12} />
          <span class="visually-hidden"> to </span>
        </>
      )}
      <strong class="truncate">
        <Text>{to}</Text>
      </strong>
    </span>
  );
}
