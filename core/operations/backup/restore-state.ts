// Brings a stream's head up to what an export knows of it.
import { upgradeHead } from '../../migrations/old-rows';
import { keyOfStream } from '../../store/entries';
import { type InboxRow, isOfSubscription, lastSetStateAt } from '../../store/inbox-row';
import { summaryIn, WITHOUT_SUMMARY } from '../../stream/head-transitions';
import { isAhead } from '../../stream/plan';
import { moveHead } from '../../stream/writes';
import { whenFree } from '../operator';
import type { State } from './file';
import type { Outcome, Restoring } from './restore-rows';
import { restoredState } from './restored';

export async function restoreState(restoring: Restoring, state: State): Promise<Outcome> {
  const isErased = state.summary !== undefined && restoring.isErased(state.organizationId, state.storedAt ?? 0);
  const kept = upgradeHead(isErased ? { ...state, ...WITHOUT_SUMMARY } : state);
  return whenFree(restoring, { ...keyOfStream(state.stream), forOneStep: true }, async (snapshot) => {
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
  const { stream, version, organizationId } = row;
  // A notice sets no state, but its commit moves its stream's version.
  const storedAt = lastSetStateAt(isOfSubscription(row) ? row : { ...row, setStateAt: 'unknown' });
  if (storedAt === undefined) return;
  const head = await restoring.subscriptions.head(stream);
  if (!isAhead(head, row)) return;
  if (!isOfSubscription(row)) return void (await restoreState(restoring, { stream, version }));
  // The release that wrote such a row kept only the version of its last replace, so that cannot clear it.
  if (row.setStateAt === 'unknown' && storedAt <= (head.replaced?.at ?? -1)) return;
  const summary = row.event === undefined ? undefined : summaryIn(row.event);
  const unseen = row.state === 'skipped' && summary !== undefined ? row.eventId : undefined;
  await restoreState(restoring, { stream, version, organizationId, storedAt, summary, unseen });
}
