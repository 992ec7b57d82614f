import type { StreamKey } from '../store/entries';
import { type InboxRow, inStreamOrder } from '../store/inbox-row';
import type { StreamStores } from '../store/stores';
import type { Stream } from '../store/subscriptions';
import { inBatches } from './merge';

/** A stream's events from a version on, with all that are on its waiting list, in the stream's order. */
export async function eventsFrom(
  { inbox, entries }: StreamStores,
  key: StreamKey,
  { waiting }: Stream,
  fromVersion: number,
): Promise<InboxRow[]> {
  const places = [...(await entries.ofStream(key, fromVersion, Infinity)), ...waiting];
  const rows: InboxRow[] = [];
  for await (const ids of inBatches(new Set(places.map(({ eventId }) => eventId)), 100)) {
    rows.push(...(await inbox.getMany(ids)));
  }
  return rows.sort(inStreamOrder);
}
