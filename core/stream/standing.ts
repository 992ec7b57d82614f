// Says where a subscription stands: its state, and each reason why that may be behind. It is the only source of
// "active", "lapsed" and "nothing is waiting". It reads nothing, and the wording is the caller's.
import { isActive } from '../protocol/active';
import type { Subscription } from '../protocol/events';
import { isBlank, readTime } from '../protocol/time';
import type { ProcessorSettings } from '../settings';
import { type InboxRow, isUnfinished, type UnfinishedRow } from '../store/inbox-row';
import type { QuarantineRow } from '../store/quarantine';
import type { HeadFields } from '../store/subscriptions';
import type { Stored } from '../store/table';
import { gapsBefore } from './gaps';
import { keepsFailingChecks } from './periodic';
import { inTheWayOf } from './plan';

export type StandingPolicy = Pick<ProcessorSettings, 'lapseWindow' | 'reconcileEvery' | 'activeStatuses'>;

export type Reason = Cause & { readonly since: number };

type Cause =
  /** `row` waits for the versions up to its own. Without `from`, the subscription has no version yet. */
  | { readonly kind: 'gap'; readonly row: UnfinishedRow; readonly from?: number }
  /** `waiting` has had no try yet. `failing` will be tried again, and `failed` will not. */
  | { readonly kind: 'waiting' | 'failing' | 'failed'; readonly row: UnfinishedRow; readonly inTheWay: boolean }
  | { readonly kind: 'refused'; readonly row: QuarantineRow }
  /** `unseen` was skipped, so `onChange` may not have the state. */
  | { readonly kind: 'contradiction' | 'unseen'; readonly eventId: string }
  /** It is active past its period. That becomes a lapse after `lapseWindow`. */
  | { readonly kind: 'period over' | 'lapsed' }
  /** Its periodic checks keep failing, so a lost event would not be noticed. */
  | { readonly kind: 'unchecked' };

export interface Standing {
  /** Undefined before the first state, and after an erasure. */
  readonly subscription?: Subscription;
  readonly active: boolean;
  /** Empty if nothing is waiting. Those about events are in the stream's order. */
  readonly reasons: readonly Reason[];
}

/** A snapshot, with whatever else the caller has read of the stream. */
export interface Facts {
  readonly head: HeadFields;
  readonly rows: readonly Stored<InboxRow>[];
  readonly refused?: readonly QuarantineRow[];
}

export function standing({ head, rows, refused = [] }: Facts, policy: StandingPolicy, now: number): Standing {
  const subscription: Subscription | undefined = head.summary && JSON.parse(head.summary);
  const reasons: Reason[] = [];
  const blockers = new Set(inTheWayOf({ head, rows }));
  const gaps = gapsBefore(head, [...blockers]);
  for (const row of rows.filter(isUnfinished)) {
    const { retry, heldSince, receivedAt } = row;
    if (gaps.has(row)) reasons.push({ kind: 'gap', row, from: gaps.get(row), since: heldSince ?? receivedAt });
    if (gaps.has(row) && !retry) continue;
    const kind = row.state === 'failed' ? 'failed' : retry ? 'failing' : 'waiting';
    reasons.push({ kind, row, inTheWay: blockers.has(row), since: retry?.since ?? receivedAt });
  }
  for (const row of refused) reasons.push({ kind: 'refused', row, since: row.receivedAt });

  const { contradiction, unseen, storedAt = 0 } = head;
  if (contradiction) reasons.push({ kind: 'contradiction', eventId: contradiction.eventId, since: contradiction.at });
  if (unseen) reasons.push({ kind: 'unseen', eventId: unseen, since: storedAt });
  if (keepsFailingChecks(head, policy)) reasons.push({ kind: 'unchecked', since: storedAt });
  // An event in the way may be the renewal, and is a reason already.
  const end = blockers.size > 0 ? Infinity : (activeUntil(head, policy) ?? Infinity);
  if (end < now) reasons.push({ kind: hasLapsed(head, policy, now) ? 'lapsed' : 'period over', since: end });
  return { subscription, active: isActive(subscription?.status, policy), reasons };
}

/** The end of an active subscription's period, if it has one. An end that cannot be read counts as past. */
function activeUntil({ summary, storedAt = 0 }: HeadFields, policy: StandingPolicy): number | undefined {
  const subscription: Subscription | undefined = summary && JSON.parse(summary);
  const end = subscription?.current_period_end;
  return isActive(subscription?.status, policy) && !isBlank(end) ? (readTime(end) ?? storedAt) : undefined;
}

/**
 * An active subscription has lapsed when its period's end, and the time when its state was stored, are both
 * `lapseWindow` ago. Infinity if it cannot lapse.
 */
export function lapsesAt(head: HeadFields, policy: StandingPolicy, storedAtIfUnknown = 0): number {
  const start = Math.max(activeUntil(head, policy) ?? Infinity, head.storedAt ?? storedAtIfUnknown);
  return start + (policy.lapseWindow ?? Infinity);
}

export function hasLapsed(head: HeadFields, policy: StandingPolicy, now: number): boolean {
  return lapsesAt(head, policy) <= now;
}
