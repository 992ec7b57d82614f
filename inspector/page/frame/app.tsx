import type { JSX } from 'preact';
import { ActionHost } from '../actions/action-button';
import { LiveContext, usePolledPulse } from '../data/pulse';
import { Loading, Problem } from '../parts/states';
import { Frame } from './frame';
import { Routes } from './routes';

export function App(): JSX.Element {
  const live = usePolledPulse();
  // Screens wait for the first pulse, so that a change during their first read is not missed.
  if (!live.pulse || live.error?.kind === 'token') {
    return (
      <main class="gate">
        <h1 class="visually-hidden">gvhook inspector</h1>
        {live.error ? <Problem error={live.error} retry={live.refresh} /> : <Loading />}
      </main>
    );
  }
  return (
    <LiveContext.Provider value={live}>
      <ActionHost>
        <Frame>
          <Routes />
        </Frame>
      </ActionHost>
    </LiveContext.Provider>
  );
}
