// Brings a stream's head up to what an export knows of it. No version moves back.
import { upgradeHead } from '../../migrations/old-rows';
import { keyOfStream } from '../../store/entries';
import { type InboxRow, isOfSubscription } from '../../store/inbox-row';
import { summaryIn, WITHOUT_SUMMARY } from '../../stream/head-transitions';
import { moveHead } from '../../stream/writes';
import { whenFree } from '../operator';
import type { State } from './file';
import type { Outcome, Restoring } from './restore-rows';
import { restoredState } from './restored';

/**
 * An event that finished this long before the export began is surely in the exported state. It covers the time from a
 * commit to the write of its row, and the difference between two machines' clocks.
 */
const BEFORE_THE_EXPORT = 20 * 60_000;

export async function restoreState(restoring: Restoring, state: State): Promise<Outcome> {
  const isErased = state.summary !== undefined && restoring.isErased(state.organizationId, state.storedAt ?? 0);
  const kept = upgradeHead(isErased ? { ...state, ...WITHOUT_SUMMARY } : state);
  return whenFree(restoring, keyOfStream(state.stream), async (snapshot) => {
    const changes = restoredState(snapshot.head, kept);
    if (!changes) return 'unchanged';
    const { unseen: eventId, version = 0, storedAt = 0 } = changes;
    if (eventId) await restoring.flags.raise('unseen', { eventId, resourceId: snapshot.resourceId, version }, storedAt);
    await moveHead(restoring, snapshot, changes);
    return isErased ? 'erased' : 'restored';
  });
}

/** An export reads the states first, so an event that a running receiver committed meanwhile is ahead of its state. */
export async function catchUpState(restoring: Restoring, row: InboxRow): Promise<void> {
  const { paused, exportedAt } = restoring.header;
  if (paused || (row.state !== 'processed' && row.state !== 'skipped')) return;
  const { stream, version, organizationId, finishedAt: storedAt = 0 } = row;
  if (storedAt < Date.parse(exportedAt) - BEFORE_THE_EXPORT) return;
  if (!isOfSubscription(row)) return void (await restoreState(restoring, { stream, version }));
  const summary = row.event === undefined ? undefined : summaryIn(row.event);
  const unseen = row.state === 'skipped' && summary !== undefined ? row.eventId : undefined;
  await restoreState(restoring, { stream, version, organizationId, storedAt, summary, unseen });
}
