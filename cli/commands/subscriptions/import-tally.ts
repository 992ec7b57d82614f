// Counts what an import holds, so that its plan shows a sheet that would not mean what its author thinks.

import { isActive } from '../../../core/protocol/active';
import type { Json } from '../../../core/protocol/body';
import type { Subscription } from '../../../core/protocol/events';
import { isBlank } from '../../../core/protocol/time';
import type { StandingPolicy } from '../../../core/stream/standing';
import { quoted } from '../../mistakes';
import { firstFew } from '../../terminal/terminal';

export interface Tally {
  readonly withoutVersion: number;
  readonly active: number;
  readonly activeWithoutPlan: number;
  readonly activeWithoutPeriodEnd: number;
  /** How many have each status that does not count as active. */
  readonly otherStatuses: Readonly<Record<string, number>>;
}

export function tally(summaries: readonly Json<Subscription>[], policy: StandingPolicy): Tally {
  const all = summaries.map(({ value }) => value);
  const active = all.filter((each) => isActive(each.status, policy));
  const others = new Map<string, number>();
  for (const each of all)
    if (!isActive(each.status, policy)) others.set(each.status, (others.get(each.status) ?? 0) + 1);
  return {
    withoutVersion: all.filter((each) => each.resource_version === 0).length,
    active: active.length,
    activeWithoutPlan: active.filter((each) => isBlank(each.plan_code)).length,
    activeWithoutPeriodEnd: active.filter((each) => isBlank(each.current_period_end)).length,
    otherStatuses: Object.fromEntries(others),
  };
}

export function describeTally(counts: Tally): string[] {
  const { withoutVersion, active, activeWithoutPlan, activeWithoutPeriodEnd, otherStatuses } = counts;
  const others = firstFew(Object.entries(otherStatuses), (shown) =>
    shown.map(([status, number]) => `${number} ${quoted(status)}`),
  ).map((part) => part.trim());
  return [
    `Active: ${active}.${others.length > 0 ? ` Not active: ${others.join(', ')}.` : ''}`,
    activeWithoutPlan > 0 && `Active with no plan: ${activeWithoutPlan}. The client's plans will be empty for those.`,
    activeWithoutPeriodEnd > 0 &&
      `Active with no period end: ${activeWithoutPeriodEnd}. The lapse watch cannot follow those.`,
    withoutVersion > 0 && `With no version: ${withoutVersion}. The first event of each will run, whatever its version.`,
  ].filter((line) => line !== false);
}
