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

/** The head's fields that change, or undefined if none does. The higher version wins, unless it was replaced as wrong. */
export function restoredState(own: HeadFields, restored: HeadFields): HeadFields | undefined {
  const changes = { ...mergedState(own, restored), replaced: mergedReplacement(own.replaced, restored.replaced) };
  const isSame = Object.entries(changes).every(([name, value]) => value === own[name as keyof HeadFields]);
  return isSame ? undefined : changes;
}

function mergedState(own: HeadFields, restored: HeadFields): HeadFields {
  if (isReplacedIn(own, restored)) return {};
  const isOwnWrong = isReplacedIn(restored, own);
  const highest = (mark: 'offered' | 'coveredTo'): number => Math.max(own[mark] ?? -1, restored[mark] ?? -1);
  const marks = isOwnWrong ? restored : { offered: highest('offered'), coveredTo: highest('coveredTo') };
  if (isOwnWrong || isAhead(own, restored)) {
    const { version, summary, storedAt, imported, unseen, contradiction, startedWithoutActivation } = restored;
    const { organizationId = own.organizationId } = restored;
    const state = { version, summary, storedAt, imported, unseen, contradiction, organizationId };
    return stateOf(marks, own.version === undefined ? { ...state, startedWithoutActivation } : state);
  }
  const { offered = own.offered, coveredTo = own.coveredTo } = stateOf(marks, own);
  // Unless the receiver has had its state confirmed since.
  const stillHolds =
    own.summary && own.version === restored.version && (restored.contradiction?.at ?? 0) >= (own.storedAt ?? 0);
  const contradiction = own.contradiction ?? (stillHolds ? restored.contradiction : undefined);
  return { offered, coveredTo, contradiction, organizationId: own.organizationId ?? restored.organizationId };
}

/** Whether `state` is from before an `import --replace` that `head` records, and is no higher than `head` has been. */
function isReplacedIn({ replaced, version = -1, storedAt }: HeadFields, state: HeadFields): boolean {
  if (!replaced || (state.replaced?.at ?? -1) >= replaced.at) return false;
  // Where the replace was made, no twin could have changed the state that it set, however late it ran.
  if (storedAt === replaced.at && state.version === version) return true;
  return (state.storedAt ?? 0) <= replaced.at && (state.version ?? -1) <= Math.max(replaced.version ?? -1, version);
}

/** The later one, with the higher version of the two. */
function mergedReplacement(own: HeadFields['replaced'], restored: HeadFields['replaced']): HeadFields['replaced'] {
  if (!own || !restored) return own ?? restored;
  const [later, earlier] = restored.at > own.at ? [restored, own] : [own, restored];
  return isAhead({ version: later.version }, earlier) ? { ...later, version: earlier.version } : later;
}
