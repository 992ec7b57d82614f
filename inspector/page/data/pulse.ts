// The page's only poll. It tells whether the receiver answers, and whether anything has changed.
import { createContext } from 'preact';
import { useCallback, useContext, useEffect, useMemo, useState } from 'preact/hooks';
import type { Reads } from '../../api';
import { type RequestError, read } from './client';

/** The time between polls grows while nothing changes. A poll fails if it has no answer within `patience`. */
const LOCAL_PACE = { shortest: 2000, longest: 2000, patience: 8000 };
const DEPLOYED_PACE = { shortest: 5000, longest: 60_000, patience: 30_000 };
const GROWTH = 1.5;

export interface Live {
  readonly pulse?: Reads['pulse']['answer'];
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

export function usePolledPulse(): Live {
  const [state, setState] = useState<Omit<Live, 'refresh'>>({ refreshes: 0 });
  const [asked, setAsked] = useState(0);
  const isVisible = useIsVisible();

  useEffect(() => {
    if (!isVisible) return undefined;
    const stop = new AbortController();
    let timer: number | undefined;
    let interval = 0;
    let pace = state.pulse?.session.isLocal ? LOCAL_PACE : DEPLOYED_PACE;
    let previous: string | undefined;
    const poll = async (): Promise<void> => {
      const signal = AbortSignal.any([stop.signal, AbortSignal.timeout(pace.patience)]);
      const outcome: Pick<Live, 'pulse' | 'error'> = await read('pulse', {}, signal).then(
        (pulse) => ({ pulse, error: undefined }),
        (error: RequestError) => ({ error }),
      );
      if (stop.signal.aborted) return;
      const { pulse, error } = outcome;
      const seen = error?.message ?? JSON.stringify(pulse);
      if (seen !== previous) {
        setState((old) => ({ ...old, ...outcome, refreshes: old.refreshes + (old.error && !error ? 1 : 0) }));
        [previous, interval] = [seen, 0];
      }
      if (pulse?.session.isLocal || error?.kind === 'no dev') pace = LOCAL_PACE;
      interval = Math.min(Math.max(interval * GROWTH, pace.shortest), pace.longest);
      timer = window.setTimeout(poll, interval);
    };
    void poll();
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [isVisible, asked]);

  const refresh = useCallback(() => setAsked((count) => count + 1), []);
  return useMemo(() => ({ ...state, refreshes: state.refreshes + asked, refresh }), [state, asked, refresh]);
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
