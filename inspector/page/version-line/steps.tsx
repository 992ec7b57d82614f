// The version line as a list, newest first: what became of each version, and what it changed.
import './steps.css';
import type { JSX } from 'preact';
import { Link } from 'wouter-preact';
import { versionsOf } from '../../../core/queries/step-wording';
import type { Step } from '../../../core/queries/version-line';
import { links } from '../links';
import { Icon } from '../parts/icon';
import { Text, visible } from '../parts/text';
import { Time } from '../parts/time';
import { Changes } from './changes';
import { LOOKS, Mark } from './mark';

export function Steps({ label, steps }: { label: string; steps: readonly Step[] }): JSX.Element {
  return (
    <ol class="steps" aria-label={label}>
      {steps.toReversed().map((step, at) => (
        <li key={steps.length - at} class={`step tone-${LOOKS[step.outcome].tone}`}>
          <Mark outcome={step.outcome} />
          <p class="step-name">
            <strong>{versionsOf(step, '–')}</strong> <span>{LOOKS[step.outcome].label}</span>
          </p>
          <div class="step-story">
            <Changes step={step} />
            {step.reason && (
              <p class={`clamped ${LOOKS[step.outcome].tone === 'bad' ? 'step-error' : 'muted'}`}>
                <Text>{step.reason}</Text>
              </p>
            )}
          </div>
          {step.eventId && (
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
