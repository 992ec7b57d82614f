import pMap from 'p-map';
import { isoTime } from '../iso-time';
import { areIndexesComplete } from '../migrations/backfill';
import { type JsonObject, parseExact } from '../protocol/exact-json';
import { keyOfStream } from '../store/entries';
import { subscriptionIdOf, subscriptionStream } from '../store/inbox-row';
import { type Head, isHead } from '../store/subscriptions';
import { BATCH } from '../store/table';
import { look } from '../stream/look';
import { inTheWayOf } from '../stream/plan';
import type { Facts } from '../stream/standing';
import type { Reader } from './find-events';
import { inBatches } from './merge';

export interface SubscriptionFilter {
  readonly organization?: string;
  readonly status?: string;
  readonly waiting?: boolean;
  readonly limit?: number;
}

export interface ListedSubscription {
  readonly subscriptionId: string;
  /** Null until a first version has been applied. */
  readonly version: number | null;
  /** For `stringifyExact`. Null also after `erase`. */
  readonly subscription: JsonObject | null;
  /** The last `import --replace`, and the version that it replaced. */
  readonly replaced?: { readonly at?: string; readonly by: string; readonly version?: number };
  /** How many events are held, or are failing in the way. */
  readonly waiting: number;
}

export function listed(subscriptionId: string, facts: Facts): ListedSubscription {
  const { version = null, summary, replaced } = facts.head;
  return {
    subscriptionId,
    version,
    subscription: summary === undefined ? null : parseExact(summary),
    replaced: replaced && { ...replaced, at: isoTime(replaced.at) },
    waiting: inTheWayOf(facts).filter(({ state, retry }) => state === 'held' || retry).length,
  };
}

/** By id. It reads the heads, and the events of only those subscriptions that have one unfinished. */
export async function* findSubscriptions(
  reader: Reader,
  filter: SubscriptionFilter,
): AsyncIterable<ListedSubscription> {
  const { organization, status, waiting } = filter;
  const withWork = new Set<string>();
  for await (const { resourceId } of reader.inbox.withWork()) withWork.add(subscriptionStream(resourceId));
  const matches = (head: Head): boolean =>
    (organization === undefined || head.organizationId === organization) &&
    (status === undefined || JSON.parse(head.summary ?? '{}').status?.toLowerCase() === status.toLowerCase());
  const read = async (head: Head): Promise<ListedSubscription> => {
    const key = keyOfStream(head.stream);
    return listed(key.resourceId, withWork.has(key.stream) ? await look(reader, key) : { head, rows: [] });
  };

  const streams =
    waiting && organization === undefined ? [...withWork] : await subscriptionStreams(reader, organization);
  let room = filter.limit ?? Infinity;
  for await (const batch of inBatches(streams.sort(), BATCH, filter.limit)) {
    const heads = (await reader.subscriptions.heads(batch)).sort((a, b) => (a.stream < b.stream ? -1 : 1));
    for (const found of await pMap(heads.filter(matches), read, { concurrency: 16 })) {
      if (waiting && found.waiting === 0) continue;
      yield found;
      if (--room <= 0) return;
    }
  }
}

/** All, or those that are or once were a customer's. */
export async function subscriptionStreams(reader: Reader, organization?: string): Promise<string[]> {
  const { subscriptions, entries } = reader;
  const streams: string[] = [];
  if (!(await areIndexesComplete(reader))) {
    for await (const row of subscriptions.scan()) {
      const isWanted = isHead(row) && (organization ?? row.organizationId) === row.organizationId;
      if (isWanted && subscriptionIdOf(row.stream) !== undefined) streams.push(row.stream);
    }
  } else if (organization === undefined) for await (const stream of subscriptions.streams()) streams.push(stream);
  else return (await entries.ofOrganization(organization)).subscriptionIds.map(subscriptionStream);
  return streams;
}
