import type { JSX } from 'preact';
import type { Session } from '../../api';
import { ActionHost } from '../actions/action-button';
import type { RequestError } from '../data/client';
import { LiveContext, usePolledPulse } from '../data/pulse';
import { SessionContext } from '../data/session';
import { useRead } from '../data/use-read';
import { Loading, Problem } from '../parts/states';
import { Frame } from './frame';
import { Routes } from './routes';

export function App(): JSX.Element {
  const { data: session, error, reload } = useRead('session', {}, { live: false });
  return session ? <Connected session={session} /> : <Gate error={error} retry={reload} />;
}

function Connected({ session }: { session: Session }): JSX.Element {
  const live = usePolledPulse(session.isDev);
  // Screens wait for the first pulse, so that a change during their first read is not missed.
  if (!live.pulse || live.error?.kind === 'token') return <Gate error={live.error} retry={live.refresh} />;
  return (
    <SessionContext.Provider value={session}>
      <LiveContext.Provider value={live}>
        <ActionHost>
          <Frame>
            <Routes />
          </Frame>
        </ActionHost>
      </LiveContext.Provider>
    </SessionContext.Provider>
  );
}

/** The whole page, while there is no receiver to show. */
function Gate({ error, retry }: { error?: RequestError; retry: () => void }): JSX.Element {
  return (
    <main class="gate">
      <h1 class="visually-hidden">gvhook inspector</h1>
      {error ? <Problem error={error} retry={retry} /> : <Loading />}
    </main>
  );
}
