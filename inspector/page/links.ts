// The address of every view. Ids go in the query, since they may hold any character.
import { useSearch } from 'wouter-preact/use-browser-location';
import { queryString } from './data/query-string';

/** The options of `gvhook events`, as text. `since` and `until` are a time, or a length such as `24h`. */
export interface EventsView {
  readonly state?: readonly string[];
  readonly type?: string;
  readonly since?: string;
  readonly until?: string;
  readonly subscription?: string;
  readonly organization?: string;
  readonly deliveryId?: string;
  readonly correlationId?: string;
  /** The name of one of the overview's findings. */
  readonly finding?: string;
  /** The cursor of a later page. */
  readonly after?: string;
}

export const links = {
  overview: (range?: string): string => `/${queryString({ range })}`,
  events: (view: EventsView = {}): string => `/events${queryString(view)}`,
  event: (id: string): string => `/event${queryString({ id })}`,
  subscription: (id: string, below?: number): string => `/subscription${queryString({ id, below })}`,
  customer: (id: string): string => `/customer${queryString({ id })}`,
  search: (id: string): string => `/search${queryString({ id })}`,
  send: (): string => '/send',
};

/** The address's query. The router's own `useSearchParams` decodes twice, which changes an id that holds `%`. */
export function useQuery(): URLSearchParams {
  return new URLSearchParams(useSearch());
}
