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

export interface Reading<Answer> {
  /** The latest answer to this very query. It stays while it is read again. */
  readonly data?: Answer;
  readonly error?: RequestError;
  /** When the answer or the error came. */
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
    at: number;
    took: number;
    data?: Reads[Name]['answer'];
    error?: RequestError;
  }>();

  const key = name + queryString(query);
  const turn = `${key} ${refreshes} ${reloads} ${pulseReloads}`;
  const marker = `${pulse?.marker} ${pulse?.pause?.since}`;
  const markerAtRead = useRef(marker);
  const loading = last?.turn !== turn;

  useEffect(() => {
    const stop = new AbortController();
    const startedAt = Date.now();
    markerAtRead.current = marker;
    const settle = (outcome: { data?: Reads[Name]['answer']; error?: RequestError }): void => {
      if (stop.signal.aborted) return;
      const at = Date.now();
      setLast((old) => ({
        key,
        turn,
        at,
        took: at - startedAt,
        data: old?.key === key ? old.data : undefined,
        ...outcome,
      }));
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
    const rest = isDev ? (REST[name]?.dev ?? 0) : Math.max(REST[name]?.deployed ?? 0, last.took * SLOW_READ_REST);
    const timer = setTimeout(() => setPulseReloads((count) => count + 1), last.at + rest - Date.now());
    return () => clearTimeout(timer);
  }, [live, isVisible, loading, marker]);

  const { data, error, at } = last?.key === key ? last : ({} as Partial<NonNullable<typeof last>>);
  return { data, error, at, loading, reload: () => setReloads((count) => count + 1) };
}
