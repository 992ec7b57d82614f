// Nothing shows that a subscription's last event was lost. So `reconcile` is asked about each active one whose state has
// been neither moved nor confirmed for `reconcileEvery`.
import { isActive } from '../protocol/active';
import { sha256 } from '../protocol/credentials';
import type { CheckResult } from '../store/inbox-row';
import type { HeadFields } from '../store/subscriptions';
import type { StandingPolicy } from './standing';

/** One failed check may be chance. */
const FAILURES_TO_DOUBT = 2;

/** When the next periodic check is due. Infinity if there is none. */
export function checkDueAt(subscriptionId: string, head: HeadFields, policy: StandingPolicy): number {
  const { summary, storedAt = 0, unconfirmed, imported } = head;
  const period = policy.reconcileEvery;
  if (period === undefined || !summary || !isActive(JSON.parse(summary).status, policy)) return Infinity;
  if (unconfirmed) return unconfirmed.at + period;
  return storedAt + (imported ? placeInPeriod(subscriptionId, period) : period);
}

/** Spreads the checks of states that were stored together, or that are all overdue when the checks begin. */
export function placeInPeriod(subscriptionId: string, period: number): number {
  return Math.floor((sha256(subscriptionId).readUInt32BE() / 2 ** 32) * period);
}

/** Records a check of the sweeper's that has left the state as it was, so that the next comes a period later. */
export function notConfirmed(head: HeadFields, outcome: CheckResult['outcome'], at: number): HeadFields {
  const hasFailed = outcome === 'error' || outcome === 'older';
  return { unconfirmed: { at, failures: hasFailed ? (head.unconfirmed?.failures ?? 0) + 1 : 0 } };
}

export function keepsFailingChecks({ unconfirmed }: HeadFields, { reconcileEvery }: StandingPolicy): boolean {
  return reconcileEvery !== undefined && (unconfirmed?.failures ?? 0) >= FAILURES_TO_DOUBT;
}
