import type { ProcessorSettings } from '../settings';
import { type InboxRow, isFinished, type UnfinishedRow } from '../store/inbox-row';
import type { HeadFields } from '../store/subscriptions';
import { type Moment, underRetention, withHistory } from './transitions';

/** An unfinished event is due at once, and `retryFor` and `gapWindow` start again: nothing could run it in the file. */
export function restoredRow(row: InboxRow, { retention, gapWindow }: ProcessorSettings, moment: Moment): InboxRow {
  const now = moment.at;
  if (row.event === undefined) return { ...row, dueAt: undefined };
  if (isFinished(row)) return row.unpublished ? { ...row, dueAt: now } : underRetention(row, retention, now);
  const hold = row.heldSince === undefined ? {} : { heldSince: now, holdUntil: now + gapWindow };
  const retry = row.retry && { ...row.retry, since: now, nextAt: now, deaths: 0 };
  const work = row.state === 'failed' ? { ...row, ...hold } : { ...row, ...hold, retry, dueAt: now };
  return withHistory<UnfinishedRow>(work, 'restored', moment);
}

/** For an event that both have. Undefined unless the restored row has come further than the receiver's own. */
export function restoredOver(own: InboxRow, restored: InboxRow): InboxRow | undefined {
  if (isFinished(own) || (own.replays ?? 0) > (restored.replays ?? 0)) return undefined;
  const hasHadTurn = (row: UnfinishedRow): boolean => Boolean(row.retry || row.replays || row.pastGap);
  if (!isFinished(restored) && (hasHadTurn(own) || !hasHadTurn(restored))) return undefined;
  // Its entry and its item on the waiting list are found by these.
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
  const { version, summary, storedAt, unseen } = restored;
  const isAhead = (version ?? -1) > (own.version ?? -1);
  const current = (isAhead ? version : own.version) ?? -1;
  const highest = (field: 'offered' | 'coveredTo'): number | undefined => {
    const value = Math.max(own[field] ?? -1, restored[field] ?? -1);
    return value > current ? value : undefined;
  };
  const marks = { offered: highest('offered'), coveredTo: highest('coveredTo') };
  if (isAhead) {
    const { organizationId = own.organizationId } = restored;
    const state = { version, summary, storedAt, unseen, organizationId, twins: undefined };
    return { ...marks, ...state, replaced: restored.replaced ?? replaced };
  }
  const organizationId = own.organizationId ?? restored.organizationId;
  const isRaised = (marks.offered ?? -1) > (own.offered ?? -1) || (marks.coveredTo ?? -1) > (own.coveredTo ?? -1);
  return isRaised || organizationId !== own.organizationId ? { ...marks, organizationId } : undefined;
}
