import type { JSX } from 'preact';
import { useSession } from '../../data/session';
import { useRead } from '../../data/use-read';
import { links } from '../../links';
import { ButtonLink } from '../../parts/button';
import { Notice } from '../../parts/states';

/** Under `dev`, until there is more than the one event that `npm start` sends. */
export function FirstSteps(): JSX.Element | null {
  const events = useRead('events', {}).data?.events;
  if (!useSession().canAct || !events || events.length > 1) return null;
  return (
    <Notice
      tone="info"
      icon="send"
      title={events.length === 0 ? 'No events yet' : 'Your first event has arrived'}
      actions={
        <ButtonLink href={links.send()} primary>
          Send an event
        </ButtonLink>
      }
    >
      Play GoodVision: send an event, or a story such as a duplicate or a gap, and watch what the receiver does.
    </Notice>
  );
}
