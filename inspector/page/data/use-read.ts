import { useContext, useEffect, useRef, useState } from 'preact/hooks';
import type { Reads } from '../../api';
import { type RequestError, read } from './client';
import { useIsVisible, useLive } from './pulse';
import { queryString } from './query-string';
import { SessionContext } from './session';

/** The least time between two reads that the pulse causes. These reads cost more than a page of rows. */
const REST: Partial<Record<keyof Reads, { dev: number; deployed: number }>> = {
  health: { dev: 4000, deployed: 120_000 },
  activity: { dev: 2000, deployed: 120_000 },
  customer: { dev: 0, deployed: 15_000 },
  subscription: { dev: 0, deployed: 15_000 },
};

/** On a deployed stack a slow read, such as a filter with no index, also rests this many times as long as it took. */
const SLOW_READ_REST = 20;

/** What an action starts takes a moment to finish, so the first read after its refresh rests no longer than this. */
const REST_AFTER_ACTION = 10_000;

export interface Reading<Answer> {
  /** The latest answer to this very query. It stays while it is read again. */
  readonly data?: Answer;
  readonly error?: RequestError;
  /** When the answer came. */
  readonly at?: number;
  /** A read is under way, or about to be. */
  readonly loading: boolean;
  reload(): void;
}

/** Reads now, and again when the pulse changes, unless `live` is false. */
export function useRead<Name extends keyof Reads>(
  name: Name,
  query: Reads[Name]['query'],
  { live = true }: { live?: boolean } = {},
): Reading<Reads[Name]['answer']> {
  const { pulse, refreshes } = useLive();
  const isDev = useContext(SessionContext)?.isDev;
  const isVisible = useIsVisible();
  const [reloads, setReloads] = useState(0);
  const [pulseReloads, setPulseReloads] = useState(0);
  const [last, setLast] = useState<{
    key: string;
    turn: string;
    at?: number;
    /** The pulse causes no read before this. */
    restsUntil: number;
    data?: Reads[Name]['answer'];
    error?: RequestError;
  }>();

  const key = name + queryString(query);
  const turn = `${key} ${refreshes} ${reloads} ${pulseReloads}`;
  const marker = `${pulse?.marker} ${pulse?.pause?.since}`;
  const markerAtRead = useRef(marker);
  const refreshesAtRead = useRef(refreshes);
  const loading = last?.turn !== turn;

  useEffect(() => {
    const stop = new AbortController();
    const startedAt = Date.now();
    const followsAction = refreshes !== refreshesAtRead.current;
    refreshesAtRead.current = refreshes;
    markerAtRead.current = marker;
    const settle = (outcome: { data?: Reads[Name]['answer']; error?: RequestError }): void => {
      if (stop.signal.aborted) return;
      const now = Date.now();
      const rest = restAfter(name, isDev, now - startedAt);
      const restsUntil = now + (followsAction ? Math.min(rest, REST_AFTER_ACTION) : rest);
      const fresh = outcome.error ? outcome : { ...outcome, error: undefined, at: now };
      setLast((old) => ({ ...(old?.key === key && old), ...fresh, key, turn, restsUntil }));
    };
    read(name, query, stop.signal).then(
      (data) => settle({ data }),
      (error: RequestError) => settle({ error }),
    );
    return () => stop.abort();
  }, [turn]);

  // A change waits for the read under way, so that a slow read still ends on a busy receiver.
  useEffect(() => {
    // Some things change with time alone, so coming back to the tab counts as a change.
    if (!isVisible) markerAtRead.current = '';
    if (!live || !isVisible || loading || marker === markerAtRead.current) return undefined;
    const timer = setTimeout(() => setPulseReloads((count) => count + 1), last.restsUntil - Date.now());
    return () => clearTimeout(timer);
  }, [live, isVisible, loading, marker]);

  const { data, error, at } = last?.key === key ? last : ({} as Partial<NonNullable<typeof last>>);
  return { data, error, at, loading, reload: () => setReloads((count) => count + 1) };
}

function restAfter(name: keyof Reads, isDev: boolean | undefined, took: number): number {
  const { dev = 0, deployed = 0 } = REST[name] ?? {};
  return isDev ? dev : Math.max(deployed, took * SLOW_READ_REST);
}
