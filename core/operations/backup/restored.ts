// What a row or a state from an export becomes in this receiver, as pure functions.
import type { ProcessorSettings } from '../../settings';
import { type InboxRow, isFinished, type UnfinishedRow } from '../../store/inbox-row';
import type { HeadFields } from '../../store/subscriptions';
import { stateOf } from '../../stream/head-transitions';
import { isAhead } from '../../stream/plan';
import { type Moment, underRetention, withHistory } from '../../stream/transitions';

/** An unfinished event is due at once, and `retryFor` and `gapWindow` start again: nothing could run it in the file. */
export function restoredRow(row: InboxRow, { retention }: ProcessorSettings, moment: Moment): InboxRow {
  const now = moment.at;
  if (row.event === undefined) return { ...row, dueAt: undefined };
  if (isFinished(row)) return row.unpublished ? { ...row, dueAt: now } : underRetention(row, retention, now);
  const hold = row.heldSince === undefined ? {} : { heldSince: now, overdueAt: undefined };
  const retry = row.retry && { ...row.retry, since: now, nextAt: now, deaths: 0 };
  const work = row.state === 'failed' ? { ...row, ...hold } : { ...row, ...hold, retry, dueAt: now };
  return withHistory<UnfinishedRow>(work, 'restored', moment);
}

/** For an event that both have. Undefined unless the restored row has come further than the receiver's own. */
export function restoredOver(own: InboxRow, restored: InboxRow): InboxRow | undefined {
  if (isFinished(own) || (own.replays ?? 0) > (restored.replays ?? 0)) return undefined;
  const hasHadTurn = (row: UnfinishedRow): boolean => Boolean(row.retry || row.replays);
  if (!isFinished(restored) && (hasHadTurn(own) || !hasHadTurn(restored))) return undefined;
  // Its entry is found by these.
  const { stream, receivedAt, timeShard } = own;
  return { ...restored, stream, receivedAt, timeShard };
}

/** The head's fields that change, or undefined if none does. */
export function restoredState(own: HeadFields, restored: HeadFields): HeadFields | undefined {
  // The export is from before an operator replaced that state as wrong.
  const { replaced } = own;
  if (replaced && (restored.storedAt ?? 0) < replaced.at && (restored.version ?? -1) <= (replaced.version ?? -1)) {
    return undefined;
  }
  const highest = (mark: 'offered' | 'coveredTo'): number => Math.max(own[mark] ?? -1, restored[mark] ?? -1);
  const marks = { offered: highest('offered'), coveredTo: highest('coveredTo') };
  if (isAhead(own, restored)) {
    const { version, summary, storedAt, unseen, contradiction, organizationId = own.organizationId } = restored;
    const state = stateOf(marks, { version, summary, storedAt, unseen, organizationId });
    return { ...state, contradiction, replaced: restored.replaced ?? replaced };
  }
  const { offered = own.offered, coveredTo = own.coveredTo } = stateOf(marks, own);
  const organizationId = own.organizationId ?? restored.organizationId;
  const isSame = offered === own.offered && coveredTo === own.coveredTo && organizationId === own.organizationId;
  return isSame ? undefined : { offered, coveredTo, organizationId };
}
