import './badge.css';
import type { ComponentChildren, JSX } from 'preact';
import { isActive } from '../../../core/protocol/active';
import type { EventSummary } from '../../../core/queries/event-summary';
import { useSession } from '../data/session';
import { Icon, type IconName } from './icon';
import { Text } from './text';

/** The class `tone-<name>` sets `--tone`, `--tone-soft`, `--tone-line` and `--tone-solid`. */
export type Tone = 'good' | 'warn' | 'bad' | 'info' | 'odd' | 'neutral';

export type EventState = EventSummary['state'];

interface Look {
  readonly tone: Tone;
  readonly icon: IconName;
}

interface StateLook extends Look {
  readonly label: string;
  readonly meaning: string;
}

export const STATES: Record<EventState, StateLook> = {
  processed: { label: 'Processed', tone: 'good', icon: 'check-circle', meaning: 'Your handlers are done with it.' },
  pending: { label: 'Pending', tone: 'info', icon: 'clock', meaning: 'It is stored, and waits to be handled.' },
  held: { label: 'Held', tone: 'warn', icon: 'hourglass', meaning: 'It waits for an earlier version.' },
  failed: {
    label: 'Failed',
    tone: 'bad',
    icon: 'x-circle',
    meaning: 'A handler kept failing, and the retries are over.',
  },
  quarantined: {
    label: 'Quarantined',
    tone: 'odd',
    icon: 'shield',
    meaning: 'It is signed, but did not pass the checks, so no handler saw it.',
  },
  dropped: {
    label: 'Dropped',
    tone: 'bad',
    icon: 'minus-circle',
    meaning: 'It is signed, but was refused before its content could be kept.',
  },
  superseded: { label: 'Superseded', tone: 'neutral', icon: 'layers', meaning: 'A newer state was already stored.' },
  skipped: { label: 'Skipped', tone: 'neutral', icon: 'skip', meaning: 'An operator gave it up.' },
  test: { label: 'Test', tone: 'neutral', icon: 'flask', meaning: 'It is a test event, and changes nothing.' },
};

/** No state of its own: the event is `pending`, and the filters find it as that. */
export const RETRYING: StateLook = {
  label: 'Retrying',
  tone: 'bad',
  icon: 'refresh',
  meaning: 'A handler failed, and it will be tried again.',
};

type Progress = Pick<EventSummary, 'state' | 'tries'>;

export function isRetrying({ state, tries = 0 }: Progress): boolean {
  return state === 'pending' && tries > 0;
}

export function lookOf(event: Progress): StateLook {
  return isRetrying(event) ? RETRYING : STATES[event.state];
}

export function Badge({ tone, icon, children }: Look & { children: ComponentChildren }): JSX.Element {
  return (
    <span class={`badge tone-${tone}`}>
      <Icon name={icon} size={13} />
      {children}
    </span>
  );
}

export function StateBadge({ event }: { event: Progress }): JSX.Element {
  const { tone, icon, label } = lookOf(event);
  return (
    <Badge tone={tone} icon={icon}>
      {label}
    </Badge>
  );
}

/** A subscription's status, in GoodVision's own word. */
export function StatusBadge({ status }: { status: string }): JSX.Element {
  const look: Look = isActive(status, useSession())
    ? { tone: 'good', icon: 'check' }
    : { tone: 'neutral', icon: 'minus-circle' };
  return (
    <Badge {...look}>
      <Text>{status}</Text>
    </Badge>
  );
}
