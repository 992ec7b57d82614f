// "Why is this customer locked out?", with what puts it right.
import './verdict.css';
import type { JSX } from 'preact';
import type { Answer, Finding } from '../../../core/queries/customer-answer';
import type { VersionLine } from '../../../core/queries/version-line';
import { ActionButton } from '../actions/action-button';
import { links } from '../links';
import type { Tone } from '../parts/badge';
import { ButtonLink } from '../parts/button';
import { Icon, type IconName } from '../parts/icon';
import { Text } from '../parts/text';

export function Verdict({ answer, lines }: { answer: Answer; lines: readonly VersionLine[] }): JSX.Element {
  const [tone, icon] = lookOf(answer, lines);
  return (
    <section class={`answer tone-${tone}`} aria-label="Answer">
      <h2>
        <Icon name={icon} size={20} />
        <Text>{answer.headline}</Text>
      </h2>
      <ul>
        {answer.findings.map(({ text, command }) => (
          <li key={text}>
            <p class="clamped">
              <Text>{text}</Text>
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

function lookOf({ findings }: Answer, lines: readonly VersionLine[]): [Tone, IconName] {
  if (lines.some(({ blocker }) => blocker?.state === 'failed')) return ['bad', 'x-circle'];
  // A resync is also offered when nothing is wrong here.
  const needsAction = findings.some(({ command }) => command && command[1] !== 'resync');
  if (needsAction || lines.some(({ unseen }) => unseen)) return ['warn', 'warning'];
  const isActive = lines.some(({ subscription }) => subscription?.status === 'active');
  return isActive ? ['good', 'check-circle'] : ['neutral', 'minus-circle'];
}

/** The buttons that do what the finding's command would. */
function Remedy({ command = [] }: Pick<Finding, 'command'>): JSX.Element | null {
  const [noun, verb, id = '', organization] = command;
  const ids = [id];
  const view = <ButtonLink href={links.event(id)}>View event</ButtonLink>;
  switch (verb ?? noun) {
    case 'show':
      return view;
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
