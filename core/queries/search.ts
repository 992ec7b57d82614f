// Finds what an id names, whatever kind of id it is.
import { isoTime } from '../iso-time';
import { isOfSubscription, subscriptionStream } from '../store/inbox-row';
import type { EventFilter } from './event-filter';
import { findEvents, type Reader } from './find-events';
import { findSubscriptions } from './find-subscriptions';
import { firstOf } from './merge';

/** No index holds delivery or correlation ids, so this many of the newest events are read for one. */
const MAX_SEARCHED = 2000;
const MAX_MATCHES = 20;

interface Match {
  readonly kind: 'event' | 'delivery' | 'correlation' | 'subscription' | 'customer';
  /** For a delivery or a correlation id, the event's. */
  readonly id: string;
}

export interface SearchResult {
  readonly matches: readonly Match[];
  /** Set if the search for a delivery or correlation id stopped here, and did not reach older events. */
  readonly searchedSince?: string;
}

export async function search(reader: Reader, id: string, limit: number = MAX_SEARCHED): Promise<SearchResult> {
  const matches = (await Promise.all([asEvent(reader, id), asResource(reader, id), asCustomer(reader, id)])).flat();
  return matches.length > 0 ? { matches } : amongNewest(reader, id, limit);
}

async function asEvent({ inbox, quarantine }: Reader, id: string): Promise<Match[]> {
  const [stored, kept] = await Promise.all([inbox.get(id), quarantine.find(id)]);
  return stored || kept.length > 0 ? [{ kind: 'event', id }] : [];
}

/** A resource that is no subscription, such as a membership, leads to its newest events. */
async function asResource(reader: Reader, id: string): Promise<Match[]> {
  const [head] = await reader.subscriptions.heads([subscriptionStream(id)]);
  const rows = head ? [] : await firstOf(newest(reader, { subscription: id }, MAX_MATCHES), MAX_MATCHES);
  if (head || rows.some((row) => 'stream' in row && isOfSubscription(row))) return [{ kind: 'subscription', id }];
  return [...new Set(rows.map(({ eventId }) => eventId))].map((eventId) => ({ kind: 'event', id: eventId }));
}

async function asCustomer(reader: Reader, organization: string): Promise<Match[]> {
  const isKnown =
    (await firstOf(findSubscriptions(reader, { organization }), 1)).length > 0 ||
    (await firstOf(newest(reader, { organization }, 1), 1)).length > 0;
  return isKnown ? [{ kind: 'customer', id: organization }] : [];
}

async function amongNewest(reader: Reader, id: string, limit: number): Promise<SearchResult> {
  const ids = new Set<string>();
  const found = (): Match[] => [...ids].map((eventId) => ({ kind: 'correlation', id: eventId }));
  let read = 0;
  for await (const { eventId, deliveryId, correlationId, receivedAt } of newest(reader, {})) {
    // A delivery carries one event.
    if (deliveryId === id) return { matches: [...found(), { kind: 'delivery', id: eventId }] };
    if (correlationId === id) ids.add(eventId);
    if (++read === limit || ids.size === MAX_MATCHES) return { matches: found(), searchedSince: isoTime(receivedAt) };
  }
  return { matches: found() };
}

function newest(reader: Reader, filter: EventFilter, limit?: number): ReturnType<typeof findEvents> {
  return findEvents(reader, filter, { newestFirst: true, limit });
}
