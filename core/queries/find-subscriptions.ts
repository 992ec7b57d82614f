import { isoTime } from '../iso-time';
import { type JsonObject, parseExact } from '../protocol/exact-json';
import { subscriptionIdOf, subscriptionStream } from '../store/inbox-row';
import { type HeadFields, isHead, type Waiting } from '../store/subscriptions';
import { areIndexesComplete, type Reader } from './find-events';
import { inBatches } from './merge';

const READ_AT_ONCE = 16;
/** How much of a scan is held to be sorted, in characters: about 20,000 summaries of the example's size. */
const MAX_SORTED_SIZE = 16_000_000;
const SIZE_BESIDE_SUMMARY = 200;

export interface SubscriptionFilter {
  readonly organization?: string;
  readonly status?: string;
  readonly waiting?: boolean;
  readonly limit?: number;
}

interface SubscriptionView {
  readonly subscriptionId: string;
  /** Null until a first version has been applied. */
  readonly version: number | null;
  /** For `stringifyExact`. Null also after `erase`. */
  readonly subscription: JsonObject | null;
  /** The last `import --replace`, and the version that it replaced. */
  readonly replaced?: { readonly at?: string; readonly by: string; readonly version?: number };
}

export interface ListedSubscription extends SubscriptionView {
  /** How many events are held, or are failing in the way. */
  readonly waiting: number;
}

interface Found {
  readonly id: string;
  head?: HeadFields;
  waiting: number;
  lowest?: Waiting;
}

export function viewOf(subscriptionId: string, head: HeadFields | undefined): SubscriptionView {
  const subscription = head?.summary === undefined ? null : parseExact(head.summary);
  const replaced = head?.replaced && { ...head.replaced, at: isoTime(head.replaced.at) };
  return { subscriptionId, version: head?.version ?? null, subscription, replaced };
}

/** By id. A scan that finds more than can be sorted in memory keeps the table's own order. */
export async function* findSubscriptions(
  reader: Reader,
  filter: SubscriptionFilter,
): AsyncIterable<ListedSubscription> {
  const ids = await idsFromIndex(reader, filter);
  const found = matching(reader, ids ? named(reader, ids.sort()) : scanned(reader), filter);
  let room = filter.limit ?? Infinity;
  for await (const { id, head, waiting } of ids ? found : sortedIfFew(found)) {
    yield { ...viewOf(id, head), waiting };
    if (--room <= 0) return;
  }
}

async function idsFromIndex(
  reader: Reader,
  { organization, waiting }: SubscriptionFilter,
): Promise<string[] | undefined> {
  if (organization !== undefined && (await areIndexesComplete(reader))) {
    return (await reader.entries.ofOrganization(organization)).subscriptionIds;
  }
  if (!waiting) return undefined;
  // An event that waits is unfinished, so it is in the index of due rows, which release 0.1.0 kept too.
  const ids = new Set<string>();
  for (const due of [reader.inbox.withWorkBy(), reader.inbox.allFailed()]) {
    for await (const { resourceId } of due) if (resourceId) ids.add(resourceId);
  }
  return [...ids];
}

async function* named({ subscriptions }: Reader, ids: readonly string[]): AsyncIterable<Found> {
  const read = async (id: string): Promise<Found> => {
    const { head, waiting } = await subscriptions.read(subscriptionStream(id));
    return { id, head, waiting: waiting.length, lowest: waiting[0] };
  };
  for await (const batch of inBatches(ids, READ_AT_ONCE)) {
    yield* (await Promise.all(batch.map(read))).filter(({ head, waiting }) => head || waiting > 0);
  }
}

/** A scan gives the rows of one partition together. */
async function* scanned({ subscriptions }: Reader): AsyncIterable<Found> {
  let current: Found | undefined;
  for await (const row of subscriptions.scan()) {
    const id = subscriptionIdOf(row.stream);
    if (id === undefined) continue;
    if (current?.id !== id) {
      if (current) yield current;
      current = { id, waiting: 0 };
    }
    if (isHead(row)) {
      const { version, summary, organizationId, replaced } = row;
      current.head = { version, summary, organizationId, replaced };
    } else {
      current.waiting++;
      current.lowest ??= row;
    }
  }
  if (current) yield current;
}

async function* matching(
  { inbox }: Reader,
  all: AsyncIterable<Found>,
  filter: SubscriptionFilter,
): AsyncIterable<Found> {
  // Release 0.1.0 wrote no head while a subscription's first event was held.
  const ownerOf = async ({ head, lowest }: Found): Promise<string | undefined> =>
    head?.organizationId ?? (lowest && (await inbox.get(lowest.eventId))?.organizationId);
  for await (const found of all) {
    if (filter.waiting && found.waiting === 0) continue;
    if (filter.status !== undefined && JSON.parse(found.head?.summary ?? '{}').status !== filter.status) continue;
    if (filter.organization === undefined || (await ownerOf(found)) === filter.organization) yield found;
  }
}

async function* sortedIfFew(all: AsyncIterable<Found>): AsyncIterable<Found> {
  const held: Found[] = [];
  let size = 0;
  for await (const found of all) {
    held.push(found);
    size += (found.head?.summary?.length ?? 0) + SIZE_BESIDE_SUMMARY;
    if (size > MAX_SORTED_SIZE) yield* held.splice(0);
  }
  yield* held.sort((a, b) => (a.id < b.id ? -1 : 1));
}
