import { useEffect, useRef, useState } from 'preact/hooks';
import type { Reads } from '../../api';
import { type RequestError, read } from './client';
import { useIsVisible, useLive } from './pulse';
import { queryString } from './query-string';

/** The least time between two reads that the pulse causes. These reads cost more than a page of rows. */
const REST: Partial<Record<keyof Reads, { local: number; deployed: number }>> = {
  health: { local: 4000, deployed: 120_000 },
  activity: { local: 2000, deployed: 120_000 },
  customer: { local: 0, deployed: 15_000 },
  subscription: { local: 0, deployed: 15_000 },
};

/** Some things change with time alone, such as what is overdue. So an answer of this age is read again. */
const MAX_AGE = { local: 10_000, deployed: 120_000 };

/** On a deployed stack a slow read, such as a filter with no index, also rests this many times as long as it took. */
const SLOW_READ_REST = 20;

/** What an action starts takes a moment to finish, so the first read after its refresh rests no longer than this. */
const REST_AFTER_ACTION = 10_000;

export interface Reading<Answer> {
  /** The latest answer to this very query. It stays while it is read again. */
  readonly data?: Answer;
  readonly error?: RequestError;
  /** A read is under way, or about to be. */
  readonly loading: boolean;
  reload(): void;
}

/** Reads now, and again when the pulse changes or the answer grows old, unless `live` is false. */
export function useRead<Name extends keyof Reads>(
  name: Name,
  query: Reads[Name]['query'],
  { live = true }: { live?: boolean } = {},
): Reading<Reads[Name]['answer']> {
  const { pulse, refreshes, error: pulseError } = useLive();
  const place = pulse?.session.isLocal ? 'local' : 'deployed';
  const isVisible = useIsVisible();
  const [reloads, setReloads] = useState(0);
  const reload = (): void => setReloads((count) => count + 1);
  const [last, setLast] = useState<{
    key: string;
    turn: string;
    at: number;
    /** The pulse causes no read before this. */
    restsUntil: number;
    data?: Reads[Name]['answer'];
    error?: RequestError;
  }>();

  const key = name + queryString(query);
  const turn = `${key} ${refreshes} ${reloads}`;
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
      const rest = Math.max(REST[name]?.[place] ?? 0, place === 'local' ? 0 : (now - startedAt) * SLOW_READ_REST);
      const restsUntil = now + (followsAction ? Math.min(rest, REST_AFTER_ACTION) : rest);
      setLast((old) => ({ ...(old?.key === key && old), ...outcome, key, turn, at: now, restsUntil }));
    };
    read(name, query, stop.signal).then(
      (data) => settle({ data, error: undefined }),
      (error: RequestError) => settle({ error }),
    );
    return () => stop.abort();
  }, [turn]);

  // A change waits for the read under way, so that a slow read still ends on a busy receiver.
  useEffect(() => {
    if (!live || !isVisible || loading || pulseError) return undefined;
    const wantedAt = marker === markerAtRead.current ? last.at + MAX_AGE[place] : 0;
    const timer = setTimeout(reload, Math.max(wantedAt, last.restsUntil) - Date.now());
    return () => clearTimeout(timer);
  }, [live, isVisible, loading, marker, pulseError]);

  const shown = last?.key === key ? last : undefined;
  return { data: shown?.data, error: shown?.error, loading, reload };
}
