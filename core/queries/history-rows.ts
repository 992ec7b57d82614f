// Reads as many of a subscription's rows as `stateHistory` needs.
import { areIndexesComplete } from '../migrations/backfill';
import type { StreamKey } from '../store/entries';
import { type InboxRow, inStreamOrder, isOfSubscription, isRequest, lastSetStateAt } from '../store/inbox-row';
import type { HeadFields } from '../store/subscriptions';
import { findEvents, type Reader } from './find-events';

export const ABOVE_ALL: number = Number.MAX_SAFE_INTEGER;

/**
 * The last `size` below a version, and earlier ones back to the state that those followed. After `import --replace`
 * the versions no longer give the order of the states, so it reads all. In the stream's order.
 */
export async function historyRows(
  reader: Reader,
  key: StreamKey,
  head: HeadFields,
  below: number,
  size: number,
): Promise<InboxRow[]> {
  if (head.replaced) below = ABOVE_ALL;
  if (!(await areIndexesComplete(reader))) return scanned(reader, key, below);
  for (let limit = head.replaced ? Infinity : size + 2; ; limit *= 4) {
    const entries = await reader.entries.lastOfStream(key, below, limit);
    const rows = (await reader.inbox.getMany(entries.map(({ eventId }) => eventId))).sort(inStreamOrder);
    if (entries.length < limit || reachesEarlierState(rows, size)) return rows;
  }
}

/** The lowest version that was read does not count, since some of its twins may not have been. */
function reachesEarlierState(rows: readonly InboxRow[], size: number): boolean {
  const [lowestRead, lowestWanted] = [rows[0]?.version ?? 0, rows.at(-size)?.version ?? 0];
  return rows.some(
    (row) => row.version > lowestRead && row.version < lowestWanted && lastSetStateAt(row) !== undefined,
  );
}

/** A list of events leaves out finished imports, so those are taken from the entries, which every import has. */
async function scanned(reader: Reader, key: StreamKey, below: number): Promise<InboxRow[]> {
  const entered = await reader.inbox.getMany(await reader.entries.ofStream(key, 0, Infinity));
  const rows = new Map<string, InboxRow>(entered.map((row) => [row.eventId, row]));
  for await (const row of findEvents(reader, { subscription: key.resourceId })) {
    if ('stream' in row && isOfSubscription(row) && !isRequest(row)) rows.set(row.eventId, row);
  }
  return [...rows.values()].filter(({ version }) => version < below).sort(inStreamOrder);
}
