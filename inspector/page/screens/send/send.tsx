import './send.css';
import type { JSX } from 'preact';
import { useSession } from '../../data/session';
import { useRead } from '../../data/use-read';
import { Id } from '../../parts/id';
import { PageHeader } from '../../parts/page-header';
import { Empty, Loaded } from '../../parts/states';
import { Composer } from './composer';
import { Refusals } from './refusals';
import { Stories } from './stories';

const STAGES = {
  Delivered: 'GoodVision signs each event. It may send one twice, late, or not at all.',
  Stored: 'A genuine event is stored before it gets its 204. A forgery is refused.',
  'Put in order': 'Each version of a subscription waits for the one before it.',
  Handled: 'Your handlers get the new state, and are tried again if they throw.',
};

export function SendScreen(): JSX.Element {
  const { isDev, callbackUrl } = useSession();
  if (!isDev) {
    return (
      <>
        <PageHeader title="Send" />
        <Empty icon="send" title="Only a local run can send">
          Start <code>gvhook dev</code>, and open the address that it prints.
        </Empty>
      </>
    );
  }
  return (
    <>
      <PageHeader title="Send">
        Play GoodVision's part. What you send here is signed and posted to{' '}
        <Id value={callbackUrl} label="callback URL" />
      </PageHeader>
      <ol class="stages" aria-label="What happens to an event">
        {Object.entries(STAGES).map(([name, text]) => (
          <li key={name}>
            <strong>{name}</strong>
            <p class="muted">{text}</p>
          </li>
        ))}
      </ol>
      <Senders />
      <Refusals />
    </>
  );
}

function Senders(): JSX.Element {
  return (
    <Loaded reading={useRead('samples', {}, { live: false })}>
      {({ stories, events }) => (
        <>
          <Stories stories={stories} />
          <Composer samples={events} />
        </>
      )}
    </Loaded>
  );
}
