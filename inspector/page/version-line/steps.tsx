// The version line as a list, newest first: what became of each version, and what it changed.
import './steps.css';
import type { JSX } from 'preact';
import { Link } from 'wouter-preact';
import { links } from '../links';
import { Icon } from '../parts/icon';
import { Text, visible } from '../parts/text';
import { Time } from '../parts/time';
import { Changes } from './changes';
import { Mark } from './mark';
import { LOOKS, type Stop } from './standing';

export function Steps({ label, stops }: { label: string; stops: readonly Stop[] }): JSX.Element {
  return (
    <ol class="steps" aria-label={label}>
      {stops.toReversed().map(({ key, step, label, standing, note }) => (
        <li key={key} class={`step tone-${LOOKS[standing].tone}`}>
          <Mark standing={standing} />
          <p class="step-name">
            <strong>{label}</strong> <span>{LOOKS[standing].label}</span>
          </p>
          <div class="step-story">
            {'eventId' in step && <Changes step={step} />}
            {note && (
              <p class={`clamped ${LOOKS[standing].tone === 'bad' ? 'step-error' : 'muted'}`}>
                <Text>{note}</Text>
              </p>
            )}
          </div>
          {'eventId' in step && (
            <Link class="step-link" href={links.event(step.eventId)} title={visible(step.eventId)}>
              <span class="visually-hidden">Event {visible(step.eventId)}, </span>
              <Time at={step.receivedAt} />
              <Icon name="chevron-right" size={14} />
            </Link>
          )}
        </li>
      ))}
    </ol>
  );
}
