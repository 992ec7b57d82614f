// Restores one event or one row of the quarantine. The row is written first, and what goes with it at every run.
import { indexedByTime } from '../../store/inbox';
import {
  digestOf,
  type InboxRow,
  isFinished,
  isOfSubscription,
  isUnfinished,
  type UnfinishedRow,
} from '../../store/inbox-row';
import type { QuarantineRow } from '../../store/quarantine';
import { isMisfiledAsNotice } from '../../stream/enlist';
import { wakeNext } from '../../stream/hold';
import { saveHead } from '../../stream/processor';
import { restoredOver, restoredRow } from '../../stream/restored';
import { emptied } from '../../stream/transitions';
import { isInTheWay } from '../../stream/version-rules';
import { type Covers, contentSince, eraseQuarantined } from '../erase';
import { type Operator, whenFree } from '../operator';
import type { Header } from './file';
import { catchUpState } from './restore-state';

export interface Restoring extends Operator {
  readonly by: string;
  readonly header: Header;
  readonly isErased: Covers;
}

/** `erased` is restored without its content. */
export type Outcome = 'restored' | 'unchanged' | 'erased' | 'conflicts';

export async function restoreEvent(restoring: Restoring, exported: InboxRow): Promise<Outcome> {
  const { inbox, entries, flags, settings, by } = restoring;
  const moment = { at: restoring.now(), by };
  const isErased = exported.event !== undefined && restoring.isErased(exported.organizationId, contentSince(exported));
  const kept = isErased ? emptied(exported, 'erased', moment) : exported;
  const row = indexedByTime(restoredRow(kept, settings, moment));
  const admission = await inbox.admit(row);
  if (admission.outcome === 'conflict') return 'conflicts';

  const known = admission.row;
  const isAhead = admission.outcome === 'duplicate' && restoredOver(known, row) !== undefined;
  // Before the row is finished: after that, a repeated restore could not tell that it had been on the waiting list.
  if (isAhead && isFinished(row)) await stopWaiting(restoring, known);
  const updated = isAhead ? await inbox.change(row.eventId, (found) => restoredOver(found, row)) : undefined;
  const stored = updated ?? known;

  await entries.addUnderOrganization(stored);
  // Its entry may be there already without an organization, and no processor will now name one on the head.
  if (isErased && isOfSubscription(stored) && stored.organizationId) await entries.link(stored, stored.organizationId);
  await catchUpState(restoring, kept);
  if (isErased) await dropSummaryOf(restoring, exported);
  if (isFinished(kept) && isMisfiledAsNotice(kept)) await flags.raise('misfiled', kept, kept.receivedAt);
  if (isUnfinished(stored)) await keepWaiting(restoring, stored);
  // Its version can no longer come, so whatever waits for it may go on.
  else if (stored.event === undefined && stored.state === 'superseded') await stopWaiting(restoring, stored);
  if (admission.outcome === 'duplicate' && !updated) return 'unchanged';
  return isErased ? 'erased' : 'restored';
}

async function stopWaiting(restoring: Restoring, row: InboxRow): Promise<void> {
  const stream = await restoring.subscriptions.read(row.stream, 100);
  await wakeNext(restoring, stream, row);
  if (stream.waiting.length > 0) await restoring.subscriptions.stopWaiting(row);
}

async function keepWaiting({ subscriptions, flags }: Restoring, row: UnfinishedRow): Promise<void> {
  if (row.retry && row.state !== 'failed') await flags.raise('failing', row, row.retry.since);
  const isFailingInTheWay = row.retry && isInTheWay((await subscriptions.read(row.stream, 0)).head ?? {}, row);
  if (row.state === 'held' || isFailingInTheWay) await subscriptions.startWaiting(row);
}

/** A summary that was stored after an erasure is still old content if its event is. */
function dropSummaryOf(restoring: Restoring, { stream, version, organizationId, state }: InboxRow): Promise<void> {
  return whenFree(
    restoring,
    () => restoring.subscriptions.read(stream, 0),
    async ({ head }) => {
      const isFromIt = head?.version === version && head.organizationId === organizationId && state !== 'superseded';
      if (!isFromIt || head.summary === undefined || (head.storedAt ?? 0) > Date.parse(restoring.header.exportedAt))
        return;
      await saveHead(restoring, { stream, head }, { summary: undefined, unseen: undefined });
    },
  );
}

export async function restoreQuarantined(restoring: Restoring, exported: QuarantineRow): Promise<Outcome> {
  const { inbox, quarantine, entries, by } = restoring;
  const isErased = exported.event !== undefined && restoring.isErased(exported.organizationId, exported.receivedAt);
  const admitted = exported.event !== undefined && (await inbox.get(exported.eventId));
  // It has been readmitted or erased since.
  if (admitted && digestOf(admitted) === exported.digest && !isErased) return 'unchanged';
  const row = isErased ? { ...exported, event: undefined } : exported;
  const isNew = await quarantine.add(row);
  await entries.addQuarantined(row);
  if (isErased) await eraseQuarantined(restoring, row, { at: restoring.now(), by });
  if (!isNew) return 'unchanged';
  return isErased ? 'erased' : 'restored';
}
