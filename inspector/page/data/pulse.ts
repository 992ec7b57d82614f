// The page's only poll. Every other read is repeated because the pulse changed.
import { createContext } from 'preact';
import { useCallback, useContext, useEffect, useMemo, useState } from 'preact/hooks';
import type { Pulse } from '../../api';
import { type RequestError, read } from './client';

const DEV_INTERVAL = 2000;
const DEPLOYED_INTERVAL = { shortest: 5000, longest: 60_000, growth: 1.5 };

export interface Live {
  readonly pulse?: Pulse;
  /** Why the last poll failed. */
  readonly error?: RequestError;
  /** Goes up with each `refresh`, and when the server answers again after a failure. */
  readonly refreshes: number;
  /** Reads all that is on screen again at once. For after an action or a send. */
  refresh(): void;
}

export const LiveContext = createContext<Live>({ refreshes: 0, refresh: () => {} });

export function useLive(): Live {
  return useContext(LiveContext);
}

export function usePolledPulse(isDev: boolean): Live {
  const [state, setState] = useState<{ pulse?: Pulse; error?: RequestError; recoveries: number }>({ recoveries: 0 });
  const [asked, setAsked] = useState(0);
  const isVisible = useIsVisible();

  useEffect(() => {
    if (!isVisible) return undefined;
    const stop = new AbortController();
    let timer: number | undefined;
    let interval = 0;
    let previous: string | undefined;
    const poll = async (): Promise<void> => {
      const outcome = await read('pulse', {}, stop.signal).then(
        (pulse) => ({ pulse, error: undefined }),
        (error: RequestError) => ({ error }),
      );
      if (stop.signal.aborted) return;
      const seen = outcome.error?.message ?? JSON.stringify(outcome);
      const hasChanged = seen !== previous;
      previous = seen;
      if (hasChanged) {
        setState((old) => ({ ...old, ...outcome, recoveries: old.recoveries + (old.error && !outcome.error ? 1 : 0) }));
      }
      // Only a new token helps, and that starts the page afresh.
      if (outcome.error?.kind === 'token') return;
      interval = isDev ? DEV_INTERVAL : deployedInterval(hasChanged ? 0 : interval);
      timer = window.setTimeout(poll, interval);
    };
    void poll();
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [isDev, isVisible, asked]);

  const refresh = useCallback(() => setAsked((count) => count + 1), []);
  return useMemo(
    () => ({ pulse: state.pulse, error: state.error, refreshes: asked + state.recoveries, refresh }),
    [state, asked, refresh],
  );
}

function deployedInterval(last: number): number {
  const { shortest, longest, growth } = DEPLOYED_INTERVAL;
  return Math.min(Math.max(last * growth, shortest), longest);
}

export function useIsVisible(): boolean {
  const [isVisible, setVisible] = useState(!document.hidden);
  useEffect(() => {
    const update = (): void => setVisible(!document.hidden);
    document.addEventListener('visibilitychange', update);
    update();
    return () => document.removeEventListener('visibilitychange', update);
  }, []);
  return isVisible;
}
