// Restores one event or one row of the quarantine. What goes with a row is written at every run.
import { flagIfMisfiled } from '../../migrations/backfill';
import { upgradeRow } from '../../migrations/old-rows';
import { isFailing } from '../../queries/failing-events';
import { indexedByTime } from '../../store/inbox';
import { digestOf, type InboxRow, isFinished, isFromGoodVision } from '../../store/inbox-row';
import type { QuarantineRow } from '../../store/quarantine';
import { emptied } from '../../stream/transitions';
import { moveHead } from '../../stream/writes';
import { type Covers, contentSince, erasedInQuarantine, eraseEvent, eraseQuarantined, wasErased } from '../erase';
import { type Operator, whenFree } from '../operator';
import { catchUpState } from './restore-state';
import { restoredOver, restoredRow } from './restored';

export interface Restoring extends Operator {
  readonly by: string;
  readonly isErased: Covers;
}

/** `erased` is restored without its content. */
export type Outcome = 'restored' | 'unchanged' | 'erased' | 'conflicts';

export async function restoreEvent(restoring: Restoring, exported: InboxRow): Promise<Outcome> {
  const { inbox, entries, flags, settings, by } = restoring;
  const moment = { at: restoring.now(), by };
  const isErased = exported.event !== undefined && restoring.isErased(exported.organizationId, contentSince(exported));
  const kept = upgradeRow(isErased ? emptied(exported, 'erased', moment) : exported);
  const row = indexedByTime(restoredRow(kept, settings, moment));
  await catchUpState(restoring, kept);
  const admission = await inbox.admit(row);
  if (admission.outcome === 'conflict') return 'conflicts';

  const known = admission.row;
  const isAhead = admission.outcome === 'duplicate' && restoredOver(known, row) !== undefined;
  // Before the row is finished: after that, a repeated restore could not tell that others may have waited for it.
  if (isAhead && isFinished(row)) await goOnWithout(restoring, known);
  const updated = isAhead ? await inbox.change(row.eventId, (found) => restoredOver(found, row)) : undefined;
  const stored = updated ?? known;

  // The receiver's copy goes too, even if it was delivered here after the erasure.
  if (wasErased(kept) && isFromGoodVision(kept) && stored.event !== undefined)
    await eraseEvent(restoring, row.eventId, by);
  await entries.addWithLink(stored);
  await flagIfMisfiled(restoring, kept);
  if (isFailing(stored)) await flags.raise('failing', stored, stored.retry.since);
  // Its version can no longer come, so whatever waits for it may go on.
  if (stored.event === undefined && stored.state === 'superseded') await goOnWithout(restoring, stored);
  if (admission.outcome === 'duplicate' && !updated) return 'unchanged';
  return isErased ? 'erased' : 'restored';
}

/** Makes due the event that comes after this one. */
function goOnWithout(restoring: Restoring, { stream, resourceId, eventId }: InboxRow): Promise<unknown> {
  return whenFree(restoring, { stream, resourceId, forOneStep: true }, (snapshot) =>
    moveHead(restoring, { ...snapshot, rows: snapshot.rows.filter((row) => row.eventId !== eventId) }, {}),
  );
}

export async function restoreQuarantined(restoring: Restoring, exported: QuarantineRow): Promise<Outcome> {
  const { inbox, quarantine, entries, by } = restoring;
  const isErased = exported.event !== undefined && restoring.isErased(exported.organizationId, exported.receivedAt);
  const admitted = exported.event !== undefined && (await inbox.get(exported.eventId));
  // It has been readmitted or erased since.
  if (admitted && digestOf(admitted) === exported.digest && !isErased) return 'unchanged';
  const moment = { at: restoring.now(), by };
  const row = isErased ? erasedInQuarantine(exported, moment) : exported;
  const isNew = await quarantine.add(row);
  await entries.addQuarantined(row);
  const inInbox = row.event === undefined ? await eraseQuarantined(restoring, row, moment) : [];
  for (const { eventId = '' } of inInbox) await eraseEvent(restoring, eventId, by);
  if (!isNew) return 'unchanged';
  return isErased ? 'erased' : 'restored';
}
