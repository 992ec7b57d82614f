import type { JSX } from 'preact';
import { Link } from 'wouter-preact';
import type { Check, Concerned } from '../../../../core/health/check';
import { isoTime } from '../../../../core/iso-time';
import type { ActionRequest } from '../../../api';
import { ActionButton } from '../../actions/action-button';
import { links } from '../../links';
import { Badge, type Tone } from '../../parts/badge';
import { ButtonLink } from '../../parts/button';
import type { IconName } from '../../parts/icon';
import { Prose } from '../../parts/prose';
import { Text } from '../../parts/text';

const MAX_LINKED_SUBSCRIPTIONS = 10;

export const LEVELS: Record<Check['level'], { label: string; verdict: string; tone: Tone; icon: IconName }> = {
  ok: { label: 'Passed', verdict: 'All is well', tone: 'good', icon: 'check-circle' },
  warn: { label: 'Warning', verdict: 'Working, but something wants a look', tone: 'warn', icon: 'warning' },
  fail: { label: 'Problem', verdict: 'Something needs you', tone: 'bad', icon: 'x-circle' },
};

/** The action that a finding's fix ends in, where one does. */
function remedyFor({ name, events, subscriptionIds = [] }: Check): [string, ActionRequest] | undefined {
  const { ids = [], ...filter } = events ?? {};
  switch (name) {
    case 'failed':
      return ['Replay failed', { action: 'replay', ids, filter }];
    case 'retrying':
      return ['Retry now', { action: 'replay', ids, filter: { state: ['pending'] } }];
    case 'unseen':
      return ['Replay skipped', { action: 'replay', ids }];
    case 'quarantine':
      return ['Readmit', { action: 'readmit', ids, filter }];
    case 'lapsed':
      return ['Reconcile', { action: 'reconcile', ids: subscriptionIds }];
    default:
      return undefined;
  }
}

function linkTo({ since, until, ...rest }: Concerned): string {
  const [only] = rest.ids?.length === 1 ? rest.ids : [];
  return only ? links.event(only) : links.events({ ...rest, since: isoTime(since), until: isoTime(until) });
}

export function Finding({ check }: { check: Check }): JSX.Element {
  const { level, detail, fix, events, subscriptionIds } = check;
  const { tone, icon, label } = LEVELS[level];
  const remedy = remedyFor(check);
  // "View events" does what such a fix says.
  const isListing = fix?.startsWith('gvhook events list');
  return (
    <li class="finding">
      <div>
        <Badge tone={tone} icon={icon}>
          {label}
        </Badge>
      </div>
      <div>
        <p class="finding-detail">
          <Prose>{detail}</Prose>
        </p>
        {fix && !isListing && (
          <p class="muted">
            {/* A command runs to the end of its clause. */}
            To do: <Prose>{fix.replace(/gvhook .*?(?=[,;] |$)/g, '`$&`')}</Prose>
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
        {remedy && <ActionButton request={remedy[1]}>{remedy[0]}</ActionButton>}
        {events && <ButtonLink href={linkTo(events)}>View events</ButtonLink>}
      </div>
    </li>
  );
}
