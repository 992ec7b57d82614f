import type { Subscription } from './events';
import { isBlank, readTime } from './time';

const DAY = 86_400_000;

type Same = (a: unknown, b: unknown) => boolean;

const sameText: Same = (a, b) => String(a ?? '') === String(b ?? '');

/** A date alone, as an import may give, agrees with any time of that day. */
const sameTime: Same = (a, b) => {
  const [first, second] = [readTime(a), readTime(b)];
  if (first === undefined || second === undefined) return (isBlank(a) && isBlank(b)) || sameText(a, b);
  const unit = [a, b].some((each) => /^\d{4}-\d\d-\d\d$/.test(String(each))) ? DAY : 1000;
  return Math.floor(first / unit) === Math.floor(second / unit);
};

const TERMS: readonly (readonly [name: string, field: string, same: Same])[] = [
  ['status', 'status', (a, b) => String(a).toLowerCase() === String(b).toLowerCase()],
  ['plan', 'plan_code', sameText],
  ['plan', 'plan_version', sameText],
  ['period', 'current_period_start', sameTime],
  ['period', 'current_period_end', sameTime],
];

/** `status`, `plan` or `period`, if two summaries disagree about it. A field that one of them leaves out says nothing. */
export function differingTerm(a: Subscription, b: Subscription): string | undefined {
  return TERMS.find(([, field, same]) => field in a && field in b && !same(a[field], b[field]))?.[0];
}
