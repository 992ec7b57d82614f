import type { JSX } from 'preact';
import { Link } from 'wouter-preact';
import type { Check, Concerned } from '../../../../core/health/check';
import { isoTime } from '../../../../core/iso-time';
import type { ShownCheck } from '../../../api';
import { ActionButton } from '../../actions/action-button';
import { links } from '../../links';
import { Badge, type Tone } from '../../parts/badge';
import { ButtonLink } from '../../parts/button';
import type { IconName } from '../../parts/icon';
import { Prose } from '../../parts/prose';
import { Text } from '../../parts/text';
import { Time } from '../../parts/time';

const MAX_LINKED_SUBSCRIPTIONS = 10;

export const LEVELS: Record<Check['level'], { label: string; verdict: string; tone: Tone; icon: IconName }> = {
  ok: { label: 'Passed', verdict: 'All is well', tone: 'good', icon: 'check-circle' },
  warn: { label: 'Warning', verdict: 'Working, but something wants a look', tone: 'warn', icon: 'warning' },
  fail: { label: 'Problem', verdict: 'Something needs you', tone: 'bad', icon: 'x-circle' },
};

function linkTo({ since, until, ids, ...rest }: Concerned): string {
  const [only] = ids?.length === 1 ? ids : [];
  return only ? links.event(only) : links.events({ ...rest, since: isoTime(since), until: isoTime(until) });
}

export function Finding({ check }: { check: ShownCheck }): JSX.Element {
  const { level, detail, fix, remedy, events, subscriptionIds } = check;
  const { tone, icon, label } = LEVELS[level];
  return (
    <li class="finding">
      <div>
        <Badge tone={tone} icon={icon}>
          {label}
        </Badge>
        <p class="muted">
          <Time at={check.checkedAt} />
        </p>
      </div>
      <div>
        <p class="finding-detail">
          <Prose>{detail}</Prose>
        </p>
        {fix && (
          <p class="muted">
            To do: <Prose>{fix}</Prose>
          </p>
        )}
        <div class="row">
          {subscriptionIds?.slice(0, MAX_LINKED_SUBSCRIPTIONS).map((id) => (
            <Link key={id} href={links.subscription(id)} class="mono">
              <Text>{id}</Text>
            </Link>
          ))}
        </div>
      </div>
      <div class="row">
        {remedy && <ActionButton request={remedy.request}>{remedy.label}</ActionButton>}
        {events && <ButtonLink href={linkTo(events)}>View events</ButtonLink>}
      </div>
    </li>
  );
}
