// "Why is this customer locked out?", with what puts it right.
import './verdict.css';
import type { JSX } from 'preact';
import type { Answer, Finding } from '../../../core/queries/customer-answer';
import { ActionButton } from '../actions/action-button';
import { links } from '../links';
import type { Tone } from '../parts/badge';
import { ButtonLink } from '../parts/button';
import { Icon, type IconName } from '../parts/icon';
import { Prose } from '../parts/prose';

const LOOKS: Record<Answer['verdict'], [Tone, IconName]> = {
  active: ['good', 'check-circle'],
  'not active': ['neutral', 'minus-circle'],
  'in doubt': ['warn', 'warning'],
  failed: ['bad', 'x-circle'],
};

export function Verdict({ answer }: { answer: Answer }): JSX.Element {
  const [tone, icon] = LOOKS[answer.verdict];
  return (
    <section class={`answer tone-${tone}`} aria-label="Answer">
      <h2>
        <Icon name={icon} size={20} />
        <Prose>{answer.headline}</Prose>
      </h2>
      <ul>
        {answer.findings.map(({ text, command }) => (
          <li key={text}>
            <p class="clamped">
              <Prose>{text}</Prose>
            </p>
            <div class="row">
              <Remedy command={command} />
            </div>
          </li>
        ))}
      </ul>
    </section>
  );
}

/** The buttons that do what the finding's command would. */
function Remedy({ command = [] }: Pick<Finding, 'command'>): JSX.Element | null {
  const [noun, verb, id = '', organization] = command;
  const ids = [id];
  const view = <ButtonLink href={links.event(id)}>View event</ButtonLink>;
  switch (verb ?? noun) {
    case 'show':
      return noun === 'customers' ? <ButtonLink href={links.customer(id)}>View customer</ButtonLink> : view;
    case 'replay':
      return (
        <>
          {view}
          <ActionButton request={{ action: 'skip', ids }}>Skip</ActionButton>
          <ActionButton primary request={{ action: 'replay', ids }}>
            Replay
          </ActionButton>
        </>
      );
    case 'release':
      return (
        <>
          {view}
          <ActionButton primary request={{ action: 'release', ids }}>
            Release
          </ActionButton>
        </>
      );
    case 'reconcile':
      return (
        <ActionButton primary request={{ action: 'reconcile', ids }}>
          Reconcile
        </ActionButton>
      );
    case 'resync':
      return (
        <ActionButton request={{ action: 'resync', ids: organization ? [] : ids, organization }}>Resync</ActionButton>
      );
    case 'resume':
      return (
        <ActionButton primary request={{ action: 'resume' }}>
          Resume
        </ActionButton>
      );
    default:
      return null;
  }
}
