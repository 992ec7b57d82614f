// An entry says that an event exists. It is written before the event is acknowledged and is never changed, so a
// consistent read of a stream's entries finds every acknowledged event, and a resource's entries are its timeline.
import { type EventFacts, isOfSubscription, positionOf, subscriptionIdOf, subscriptionStream } from './inbox-row';
import type { QuarantineKey, QuarantineRow } from './quarantine';
import { firstRows, type IndexLayout, queryRows, sortable, startingWith, type Table } from './table';

/** On the subscriptions table. It holds each subscription's head, and the entries that name their organization. */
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
/** Says only that the subscription has events of one more organization. */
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

  /** Naming the organization costs a write to its index, so a subscription's events leave that to their head. */
  add(row: EventFacts): Promise<void> {
    return this.put(row, prefixOf(row) + positionOf(row), isOfSubscription(row) ? undefined : row.organizationId);
  }

  /** For an event that no processor may see, so that no head may name its customer. */
  async addWithLink(row: EventFacts): Promise<void> {
    await this.add(row);
    if (isOfSubscription(row) && row.organizationId) await this.link(row, row.organizationId);
  }

  /** Makes a subscription's events found under an organization that its head does not name, or soon will not. */
  link(row: EventFacts, organizationId: string): Promise<void> {
    return this.put(row, LINK + organizationId, organizationId);
  }

  async addQuarantined({ eventId, digest, resourceId, receivedAt, organizationId }: QuarantineRow): Promise<void> {
    const key = { stream: PARTITION + (resourceId ?? eventId), position: `${QUARANTINED}${eventId}#${digest}` };
    await this.table.replace(undefined, { ...key, eventId, digest, receivedAt, organizationId });
  }

  /** The ids of the first `limit` from a version on, in the stream's order. */
  async ofStream(key: StreamKey, fromVersion: number, limit: number): Promise<string[]> {
    const query = {
      partition: PARTITION + key.resourceId,
      between: startingWith(prefixOf(key), sortable(fromVersion)),
    };
    return (await firstRows(this.table, query, limit)).map(({ eventId }) => eventId);
  }

  /** The ids of the last `limit` below a version, highest first. */
  async lastOfStream(key: StreamKey, belowVersion: number, limit: number): Promise<string[]> {
    const prefix = prefixOf(key);
    const between = [prefix, prefix + sortable(belowVersion)] as const;
    const query = { partition: PARTITION + key.resourceId, between, descending: true };
    return (await firstRows(this.table, query, limit)).map(({ eventId }) => eventId);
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

  /** The customer's subscriptions, and the entries of their other events. The index lags the table by a moment. */
  async ofOrganization(organizationId: string): Promise<{ subscriptionIds: string[]; others: Entry[] }> {
    const subscriptionIds = new Set<string>();
    const others: Entry[] = [];
    for await (const row of queryRows(this.table, { partition: organizationId, index: ORGANIZATION_INDEX })) {
      const isEntry = row.stream.startsWith(PARTITION);
      const id = isEntry ? resourceOfEntry(row) : subscriptionIdOf(row.stream);
      if (isEntry && ![OF_SUBSCRIPTION, LINK].some((prefix) => row.position.startsWith(prefix))) others.push(row);
      else if (id !== undefined) subscriptionIds.add(id);
    }
    return { subscriptionIds: [...subscriptionIds], others };
  }

  private async put(row: EventFacts, position: string, organizationId: string | undefined): Promise<void> {
    const { eventId, version, receivedAt } = row;
    // What `erase` leaves of a quarantined event may have no resource.
    const stream = PARTITION + (row.resourceId || eventId);
    await this.table.replace(undefined, { stream, position, eventId, version, receivedAt, organizationId });
  }
}

export function resourceOfEntry({ stream }: Entry): string {
  return stream.slice(PARTITION.length);
}

function prefixOf(key: StreamKey): string {
  return isOfSubscription(key) ? OF_SUBSCRIPTION : `${key.stream}#`;
}
