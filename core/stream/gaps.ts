// Every rule about missing versions: what is a gap, how long it is waited for, and what lets a stream pass it.
// Whoever decides that a gap may be passed records it in one way, as the head's `coveredTo`.
import { isActivation, type Subscription } from '../protocol/events';
import { differingTerm } from '../protocol/terms';
import {
  type CheckResult,
  type InboxRow,
  isFromGoodVision,
  isOfSubscription,
  isUnfinished,
  RECONCILED,
} from '../store/inbox-row';
import type { HeadFields } from '../store/subscriptions';
import type { Gap } from './handlers';
import { confirmed, summaryIn } from './head-transitions';
import type { Row, Seen } from './look';
import { pausedSince } from './pause';
import type { Policy, Step } from './plan';
import { heldUntil } from './transitions';

const MAX_LISTED_VERSIONS = 1000;
/** How often an overdue gap is dealt with again. It keeps the alarm on. */
const REPEAT_WITHIN = 5 * 60_000;

interface GapRule {
  /** How long the event after the gap is held. */
  readonly wait: number;
  readonly afterwards: 'pass' | 'ask' | 'alarm';
}

/** `missing` is how many versions are, or undefined for a subscription that has no version yet. */
function ruleFor(missing: number | undefined, { gapWindow, canReconcile, onGap }: Policy): GapRule {
  if (canReconcile) return { wait: gapWindow, afterwards: 'ask' };
  return { wait: gapWindow, afterwards: missing === undefined || onGap === 'apply' ? 'pass' : 'alarm' };
}

/** For the event whose turn it is, if it would move the version. Undefined if no gap stops it. */
export function planGap({ head, rows, control }: Seen, row: Row, policy: Policy, now: number): Step | undefined {
  const reached = reachedBy(head);
  // An activation stops counting once there is a version, so what it allows is recorded before the first event runs.
  if (head.version !== undefined && !isBeyondGap(head, row)) return undefined;
  const to = rows.reduce(
    (most, other) => (other === row ? most : Math.max(most, notAwaitedUpTo(head, other, row))),
    -1,
  );
  if (to > reached) return { do: 'pass', to };
  if (!isBeyondGap(head, row) || waitsForNothing(head, row)) return undefined;

  const { wait, afterwards } = ruleFor(head.version === undefined ? undefined : row.version - reached - 1, policy);
  const { heldSince = now, overdueAt = -Infinity } = row;
  const paused = pausedSince(control.pauses, heldSince, now);
  const until = Math.max(heldSince + wait + paused, overdueAt + Math.min(wait, REPEAT_WITHIN));
  if (now < until) return { do: 'hold', row, as: heldUntil(row, until, now) };
  if (afterwards === 'pass') return { do: 'pass', to: row.version - 1 };
  if (afterwards === 'alarm') return { do: 'alarm', row };
  return { do: 'ask', row, question: questionAbout('gap', head, summaryIn(row.event), row) };
}

/** The highest version that is not waited for. Version 0 never is. */
function reachedBy({ version = 0, coveredTo = 0 }: HeadFields): number {
  return Math.max(version, coveredTo);
}

/** It was imported without a version, and shows as version 0. Any event may be the next. */
function isVersionless({ version, imported }: HeadFields): boolean {
  return version === 0 && imported === true;
}

export function isBeyondGap(head: HeadFields, { version }: InboxRow): boolean {
  return !isVersionless(head) && version > reachedBy(head) + 1;
}

/** An activation starts a subscription, and an answer from `reconcile` is the current state. */
function waitsForNothing(head: HeadFields, row: InboxRow): boolean {
  return row.eventType === RECONCILED || (head.version === undefined && isActivation(row.eventType));
}

/** The highest version that `row` need not wait for because of `other`, or -1. An erased one can no longer come. */
function notAwaitedUpTo(head: HeadFields, other: InboxRow, row: Row): number {
  if (isUnfinished(other)) return waitsForNothing(head, other) && !other.withdrawn ? other.version - 1 : -1;
  return other.event === undefined && isFromGoodVision(other) && other.version < row.version ? other.version : -1;
}

/** By event, for those of `inTheWay` that come after a gap: the first missing version, unless there is no version yet. */
export function gapsBefore(head: HeadFields, inTheWay: readonly InboxRow[]): Map<InboxRow, number | undefined> {
  const gaps = new Map<InboxRow, number | undefined>();
  for (const [at, row] of inTheWay.entries()) {
    const before = at === 0 ? head : { coveredTo: head.coveredTo, version: inTheWay[at - 1]?.version };
    if (!isBeyondGap(before, row) || waitsForNothing(before, row)) continue;
    gaps.set(row, before.version === undefined ? undefined : reachedBy(before) + 1);
  }
  return gaps;
}

/** Whether `row` starts a subscription whose activation has been lost. One that is waiting behind it has not. */
export function lacksActivation({ head, rows }: Seen, row: Row): boolean {
  if (head.version !== undefined || head.startedWithoutActivation !== undefined || row.version <= 1) return false;
  return isOfSubscription(row) && !rows.some(({ eventType }) => isActivation(eventType));
}

export function covering(head: HeadFields, version: number): HeadFields {
  return version > reachedBy(head) ? { coveredTo: version } : {};
}

export function versionsBetween(head: HeadFields, next: number): number[] {
  const { version: current } = head;
  if (current === undefined || isVersionless(head)) return [];
  return Array.from({ length: Math.min(next - current - 1, MAX_LISTED_VERSIONS) }, (_, at) => current + 1 + at);
}

export interface Question {
  readonly gap: Gap;
  /** The summary, stored or held, that the answer must be about. */
  readonly known: Subscription;
}

export function questionAbout(reason: Gap['reason'], head: HeadFields, summary: string, held?: InboxRow): Question {
  const known: Subscription = JSON.parse(summary);
  const [currentVersion, heldVersion] = [head.version, held?.version ?? known.resource_version + 1];
  const ids = { subscriptionId: known.id, organizationId: known.organization_id };
  const missingVersions = versionsBetween(head, heldVersion);
  return { known, gap: { reason, ...ids, currentVersion, heldVersion, missingVersions } };
}

interface Verdict {
  readonly outcome: CheckResult['outcome'];
  /** The answer becomes a row. */
  readonly isKept?: boolean;
  readonly changes?: HeadFields;
}

/** What an answer from `reconcile` means for the stream. */
export function judgeAnswer(head: HeadFields, { gap, known }: Question, answer: Subscription, now: number): Verdict {
  const version = answer.resource_version;
  if (gap.reason === 'gap') {
    // Without a version there is no gap to reach: any answer starts the subscription.
    if (head.version !== undefined && version < gap.heldVersion - 1) return { outcome: 'older' };
    const changes = covering(head, Math.max(version, gap.heldVersion - 1));
    return { outcome: 'newer', isKept: version > gap.heldVersion, changes };
  }
  if (version < (head.version ?? -1)) return { outcome: 'older' };
  if (version !== head.version) return { outcome: 'newer', isKept: true, changes: covering(head, version) };
  if (!differingTerm(answer, known))
    return { outcome: 'same', changes: { ...confirmed(now), contradiction: undefined } };
  // The answer is kept, so that the planner finds the contradiction in it and sets off the alarm.
  return { outcome: 'other status', isKept: true, changes: confirmed(now) };
}
