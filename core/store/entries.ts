// An entry says that an event exists. It is written before the event is acknowledged and is never changed, so a
// consistent read of a stream's entries finds every acknowledged event, and a resource's entries are its timeline.
import { isActivation, isSubscriptionType } from '../protocol/events';
import {
  type EventFacts,
  isFromGoodVision,
  isOfSubscription,
  positionOf,
  subscriptionIdOf,
  subscriptionStream,
} from './inbox-row';
import type { QuarantineKey, QuarantineRow } from './quarantine';
import { firstRows, type IndexLayout, queryRows, sortable, startingWith, type Table } from './table';

/** On the subscriptions table. It holds subscriptions' heads and links, and the entries that name their organization. */
export const ORGANIZATION_INDEX: IndexLayout = {
  name: 'byOrganization',
  partitionKey: 'organizationId',
  sortKey: 'stream',
  sortKeyType: 'string',
  projected: ['eventId', 'digest', 'receivedAt'],
};

/** Each resource's entries have a partition of their own. */
const PARTITION = 'entries#';
/** Within that partition, the subscription's entries come under this, and each other stream's under its own key. */
const OF_SUBSCRIPTION = 'subscription#';
/**
 * A link says only that a subscription has events of an organization, which its head may not name. Links have
 * partitions of their own, so that in the index they sort next to the heads and apart from a customer's many entries.
 */
const LINK = 'link#';
const QUARANTINED = 'quarantine#';

interface Entry {
  readonly stream: string;
  readonly position: string;
  readonly eventId: string;
  readonly version?: number;
  readonly receivedAt: number;
  readonly organizationId?: string;
  /** Only for a row of the quarantine, whose key it completes. */
  readonly digest?: string;
}

export type StreamKey = Pick<EventFacts, 'stream' | 'resourceId'>;

export function subscriptionKey(subscriptionId: string): StreamKey {
  return { stream: subscriptionStream(subscriptionId), resourceId: subscriptionId };
}

/** Enough for a subscription's stream. Of any other it finds only the head. */
export function keyOfStream(stream: string): StreamKey {
  return { stream, resourceId: subscriptionIdOf(stream) ?? '' };
}

export class Entries {
  constructor(private readonly table: Table<Entry>) {}

  /**
   * Naming the organization costs a write to its index, so a subscription's events leave that to their head. One that
   * starts a subscription is linked, so that its customer finds it before there is a head.
   */
  async add(row: EventFacts, isLinked: boolean = startsASubscription(row)): Promise<void> {
    const { eventId, version, receivedAt, resourceId } = row;
    const organizationId = isOfSubscription(row) ? undefined : row.organizationId;
    // What `erase` leaves of a quarantined event may have no resource.
    const key = { stream: PARTITION + (resourceId || eventId), position: prefixOf(row) + positionOf(row) };
    await Promise.all([
      this.table.replace(undefined, { ...key, eventId, version, receivedAt, organizationId }),
      isLinked && isOfSubscription(row) && this.link(resourceId, row.organizationId),
    ]);
  }

  /** For an event that no processor may see, so that no head may name its customer. */
  addWithLink(row: EventFacts): Promise<void> {
    return this.add(row, true);
  }

  async link(subscriptionId: string, organizationId: string | undefined): Promise<void> {
    if (!organizationId) return;
    await this.table.replace(undefined, {
      stream: LINK + subscriptionId,
      position: organizationId,
      organizationId,
    } as Entry);
  }

  async addQuarantined(row: QuarantineRow): Promise<void> {
    const { eventId, digest, resourceId, receivedAt, organizationId } = row;
    const key = { stream: PARTITION + (resourceId ?? eventId), position: `${QUARANTINED}${eventId}#${digest}` };
    const isRefusedState = row.state === 'quarantined' && isSubscriptionType(row.eventType);
    await Promise.all([
      this.table.replace(undefined, { ...key, eventId, digest, receivedAt, organizationId }),
      isRefusedState && resourceId && this.link(resourceId, organizationId),
    ]);
  }

  /** The ids of the first `limit` from a version on, in the stream's order. */
  async ofStream(key: StreamKey, fromVersion: number, limit: number): Promise<string[]> {
    const query = {
      partition: PARTITION + key.resourceId,
      between: startingWith(prefixOf(key), sortable(fromVersion)),
    };
    return (await firstRows(this.table, query, limit)).map(({ eventId }) => eventId);
  }

  /** The last `limit` below a version, highest first. */
  lastOfStream(key: StreamKey, belowVersion: number, limit: number): Promise<Pick<Entry, 'eventId' | 'version'>[]> {
    const prefix = prefixOf(key);
    const between = [prefix, prefix + sortable(belowVersion)] as const;
    return firstRows(this.table, { partition: PARTITION + key.resourceId, between, descending: true }, limit);
  }

  /** Of every stream about the resource, and of the quarantine. An event may come twice. */
  ofResource(resourceId: string): AsyncIterable<Entry> {
    return queryRows(this.table, { partition: PARTITION + resourceId });
  }

  /** The keys of the resource's rows in the quarantine. A row that was readmitted keeps its entry. */
  async quarantined(resourceId: string): Promise<QuarantineKey[]> {
    const query = { partition: PARTITION + resourceId, between: startingWith(QUARANTINED) };
    return (await firstRows(this.table, query, Infinity)) as QuarantineKey[];
  }

  /** Those that a head or a link gives the customer. It reads no entry. The index lags the table by a moment. */
  async subscriptionsOf(organizationId: string): Promise<string[]> {
    // `$` follows the `#` that ends a head's prefix.
    const between = [LINK, subscriptionStream('').replace('#', '$')] as const;
    const rows = await firstRows(
      this.table,
      { partition: organizationId, index: ORGANIZATION_INDEX, between },
      Infinity,
    );
    return [...new Set(rows.flatMap((row) => subscriptionNamedBy(row) ?? []))];
  }

  /** The customer's subscriptions, and the entries of their other events. */
  async ofOrganization(organizationId: string): Promise<{ subscriptionIds: string[]; others: Entry[] }> {
    const subscriptionIds = new Set<string>();
    const others: Entry[] = [];
    for await (const row of queryRows(this.table, { partition: organizationId, index: ORGANIZATION_INDEX })) {
      const id = subscriptionNamedBy(row);
      if (id !== undefined) subscriptionIds.add(id);
      else if (row.stream.startsWith(PARTITION)) others.push(row);
    }
    return { subscriptionIds: [...subscriptionIds], others };
  }
}

function startsASubscription(row: EventFacts): boolean {
  return isFromGoodVision(row) && (isActivation(row.eventType) || row.version <= 1);
}

/** For a row of the index by organization. Undefined for the entry of a notice or of a quarantined event. */
function subscriptionNamedBy(row: Entry): string | undefined {
  if (row.stream.startsWith(LINK)) return row.stream.slice(LINK.length);
  if (!row.stream.startsWith(PARTITION)) return subscriptionIdOf(row.stream);
  // Stored data may also have a link, or an entry that serves as one, among the entries.
  return [OF_SUBSCRIPTION, LINK].some((prefix) => row.position.startsWith(prefix)) ? resourceOfEntry(row) : undefined;
}

export function resourceOfEntry({ stream }: Entry): string {
  return stream.slice(PARTITION.length);
}

function prefixOf(key: StreamKey): string {
  return isOfSubscription(key) ? OF_SUBSCRIPTION : `${key.stream}#`;
}
