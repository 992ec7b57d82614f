// An invented customer who has paid again, and is still locked out.
import type { SubscriptionEvent } from '../../core/protocol/events';
import { subscriptionEvent } from '../../core/protocol/example';

const MONTH = 30 * 86_400_000;

export const CUSTOMER = 'org_larkspur_freight';

function change(version: number, status: string, plan: string, monthsLeft: number): SubscriptionEvent {
  const lastDay = new Date(Date.now() + monthsLeft * MONTH).toISOString().slice(0, 10);
  return subscriptionEvent({
    id: 'sub_7Hq2LxR9',
    version,
    event_id: `evt_9Kd4w${version}`,
    event_type: `oem.subscription.${version === 1 ? 'activated' : 'synthetic_change'}.v1`,
    tenant_id: CUSTOMER,
    data: {
      status,
      reason_code: status === 'active' ? 'paid' : 'payment_failed',
      plan_code: plan,
      current_period_end: `${lastDay}T00:00:00Z`,
    },
  });
}

/** Version 3 is lost, so the receiver asks `reconcile`, which answers with version 5. */
export const BEFORE_RECONCILE: readonly SubscriptionEvent[] = [
  change(1, 'active', 'basic_monthly', -1),
  change(2, 'active', 'team_monthly', -1),
  change(4, 'active', 'team_monthly', 0),
];
export const RECONCILED: SubscriptionEvent = change(5, 'cancelled', 'team_monthly', 0);

/** The handlers fail on the new plan, and the version after it waits. */
export const AFTER_RECONCILE: readonly SubscriptionEvent[] = [
  change(6, 'active', 'scale_annual', 12),
  change(7, 'active', 'scale_annual', 13),
];
