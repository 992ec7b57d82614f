// Decides what a stream does next. Every rule of order is here, but for those about missing versions, which are in
// gaps.ts. Nothing in either file reads or writes.
import type { Subscription } from '../protocol/events';
import { differingTerm } from '../protocol/terms';
import { readTime } from '../protocol/time';
import type { ProcessorSettings } from '../settings';
import {
  CHECK,
  type CheckResult,
  IMPORTED,
  type InboxRow,
  isOfSubscription,
  isRequest,
  isUnfinished,
  RECONCILED,
  type UnfinishedRow,
} from '../store/inbox-row';
import type { HeadFields, Lease } from '../store/subscriptions';
import type { Stored } from '../store/table';
import { isBeyondGap, lacksActivation, planGap, type Question, questionAbout } from './gaps';
import type { Gap } from './handlers';
import { summaryIn } from './head-transitions';
import { isLive } from './lease';
import type { Row, Seen } from './look';
import { checkDueAt } from './periodic';
import { isTheSweepers } from './request';
import { hasLapsed, type StandingPolicy } from './standing';
import { awaitingRetry, heldBehind } from './transitions';

/** How soon a ring comes back when someone else has the lease. */
const TRY_AGAIN_AFTER = 3000;

export interface Policy extends StandingPolicy, Pick<ProcessorSettings, 'gapWindow' | 'onGap'> {
  readonly canReconcile: boolean;
}

export interface Run {
  /** The event becomes the stream's version. */
  readonly advances: boolean;
  /** A later version has already run. */
  readonly stale: boolean;
  /** The summary that `onChange` is given, as JSON text. Without it only the reactions run. */
  readonly state?: string;
}

export type Step =
  /** Call the handlers, and commit or record the failure. */
  | {
      readonly do: 'run';
      readonly row: Row;
      readonly run: Run;
      readonly contradiction?: string;
      readonly lacksActivation?: boolean;
    }
  /** It came too late, and nothing runs. */
  | { readonly do: 'supersede'; readonly row: Row; readonly contradiction?: string }
  /** It waits for a missing version, for an earlier event or for its next try: store it `as` this. */
  | { readonly do: 'hold'; readonly row: Row; readonly as: UnfinishedRow }
  /** Stop waiting for the missing versions up to `to`. */
  | { readonly do: 'pass'; readonly to: number }
  /** The gap before it is overdue, and stays open. */
  | { readonly do: 'alarm'; readonly row: Row }
  /** Call `reconcile`, for the gap before a held event or for a request. */
  | { readonly do: 'ask'; readonly row: Row; readonly question: Question }
  /** A request that needs no user code. */
  | { readonly do: 'close'; readonly row: Row; readonly result: CheckResult }
  /** These three complete what a crash cut short: a commit, a run, and an erasure. */
  | { readonly do: 'finish'; readonly row: Row }
  | { readonly do: 'count death'; readonly lease: Lease }
  | { readonly do: 'forget'; readonly row: Stored<InboxRow> }
  /** Someone else is running user code. */
  | { readonly do: 'wait'; readonly row: Row; readonly until: number }
  | { readonly do: 'nothing' };

const NOTHING: Step = { do: 'nothing' };

export function plan(seen: Seen, policy: Policy, now: number): Step {
  const { head, target, control } = seen;
  if (control.pauses?.current) return NOTHING;
  if (isLive(head.lease, now)) {
    return isUnfinished(target) ? { do: 'wait', row: target, until: now + TRY_AGAIN_AFTER } : NOTHING;
  }
  const committed = unfinishedCommit(seen);
  if (committed) return { do: 'finish', row: committed };
  if (head.lease) return { do: 'count death', lease: head.lease };
  if (target && target.event === undefined && target.dueAt !== undefined) return { do: 'forget', row: target };
  if (isUnfinished(target) && isVoid(target)) return { do: 'supersede', row: target };

  const next = nextInLine(seen, now);
  const step = next ? planTurn(seen, next, policy, now) : NOTHING;
  const isBehind = step === NOTHING && isUnfinished(target) && target !== next && isInTheWay(head, target);
  return isBehind ? hold(target, heldBehind(target, now)) : step;
}

function planTurn(seen: Seen, row: Row, policy: Policy, now: number): Step {
  const { head } = seen;
  if (row.eventType === CHECK) return planCheck(seen, row, policy, now);
  const contradiction = row.replays || row.retry ? undefined : contradictionIn(head, row);
  if (isTooLate(head, row)) return { do: 'supersede', row, contradiction };

  const inTheWay = isInTheWay(head, row);
  const gap = inTheWay ? planGap(seen, row, policy, now) : undefined;
  if (gap?.do === 'pass') return gap;
  if (isBetweenTries(row, now)) return hold(row, awaitingRetry(row, inTheWay));
  if (gap) return gap.do === 'hold' ? hold(row, gap.as) : gap;

  const run = runOf(seen, row);
  if (isRequest(row) && run.state === undefined) return { do: 'close', row, result: { outcome: 'erased' } };
  return { do: 'run', row, run, contradiction, lacksActivation: lacksActivation(seen, row) };
}

function planCheck(seen: Seen, row: Row, policy: Policy, now: number): Step {
  const { head } = seen;
  const close = (outcome: CheckResult['outcome']): Step => ({ do: 'close', row, result: { outcome } });
  const [held] = inTheWayOf(seen);
  // A subscription whose first event is still held is known by that event.
  const known = head.summary ?? (held && summaryIn(held.event));
  if (known === undefined) return close('erased');
  const reason = reasonToAsk(head, row, held, policy, now);
  if (!reason) return close('not lapsed');
  if (!policy.canReconcile) return close('no reconcile');
  return { do: 'ask', row, question: questionAbout(reason, head, known, held) };
}

/** There is none if the state has been moved or checked since the sweeper looked. */
function reasonToAsk(
  head: HeadFields,
  row: Row,
  held: InboxRow | undefined,
  policy: Policy,
  now: number,
): Gap['reason'] | undefined {
  if (!isTheSweepers(row)) return 'operator';
  if (hasLapsed(head, policy, now)) return 'lapse';
  // An answer would end the wait for the missing event early, and so skip its reaction. The gap has its own question.
  if (held && isBeyondGap(head, held)) return undefined;
  return checkDueAt(row.resourceId, head, policy) <= now ? 'periodic' : undefined;
}

/** Nothing, if the row says so already. */
function hold(row: Row, as: UnfinishedRow): Step {
  const isSame = as.state === row.state && as.dueAt === row.dueAt && !as.failsAlone === !row.failsAlone;
  return isSame ? NOTHING : { do: 'hold', row, as };
}

/** The last commit's row, if it is not yet marked as finished. */
export function unfinishedCommit({ head: { lastCommit }, rows }: Pick<Seen, 'head' | 'rows'>): Row | undefined {
  const row = lastCommit && rows.find(({ eventId }) => eventId === lastCommit.eventId);
  return isUnfinished(row) && (row.replays ?? 0) === lastCommit?.replays ? row : undefined;
}

export function isAhead({ version = -1 }: HeadFields, state: { readonly version?: number }): boolean {
  return (state.version ?? -1) > version;
}

/** Only an event that would move a subscription's version keeps later ones waiting. */
export function isInTheWay(head: HeadFields, row: InboxRow): boolean {
  return isOfSubscription(row) && !isRequest(row) && !isVoid(row) && isAhead(head, row);
}

export function inTheWayOf<R extends InboxRow>({
  head,
  rows,
}: {
  head: HeadFields;
  rows: readonly R[];
}): (R & UnfinishedRow)[] {
  return rows.filter(isUnfinished).filter((row) => isInTheWay(head, row));
}

/** Never runs: an answer that an operator took back, or an import whose command was stopped before it committed. */
function isVoid({ withdrawn, eventType }: InboxRow): boolean {
  return withdrawn === true || eventType === IMPORTED;
}

/** Whether it takes its turn whichever row was rung for. A replay, a request and an event that fails alone do not. */
export function isInLine(head: HeadFields, row: InboxRow): row is Row {
  if (!isUnfinished(row) || isVoid(row)) return false;
  return isInTheWay(head, row) || row.state === 'held' || (row.state === 'pending' && !row.replays && !row.failsAlone);
}

/** The lowest version goes first. A request has no version, and waits for no event. */
export function nextInLine({ head, rows, target }: Seen, now: number): Row | undefined {
  const ready = isUnfinished(target) && !isVoid(target) && !isBetweenTries(target, now) ? target : undefined;
  if (ready && isRequest(ready)) return ready;
  return rows.find((row): row is Row => row === ready || isInLine(head, row));
}

/** A notice is never too late. Nor is a twin, a replay, or an event that had begun to fail alone. */
export function isTooLate(head: HeadFields, row: UnfinishedRow): boolean {
  const isTwin = row.version === head.version && row.eventType !== RECONCILED;
  return isOfSubscription(row) && !isAhead(head, row) && !isTwin && !row.replays && !row.failsAlone;
}

function isBetweenTries({ state, retry }: UnfinishedRow, now: number): boolean {
  return state === 'failed' || (retry?.nextAt ?? now) > now;
}

/** How an event runs, once it may. `onChange` is never given a lower version than it has been offered. */
export function runOf({ head, rows }: Pick<Seen, 'head' | 'rows'>, row: UnfinishedRow): Run {
  const { version = -1, offered = -1, summary } = head;
  if (isRequest(row)) {
    const latest = offered > version ? rows.find((each) => each.version === offered && each.event)?.event : undefined;
    return { advances: false, stale: false, state: offered > version ? latest && summaryIn(latest) : summary };
  }
  const advances = isAhead(head, row);
  const stale = row.version < Math.max(version, offered);
  if (stale || !isOfSubscription(row) || !(advances || row.replays)) return { advances, stale };
  // A replay gives the stored summary, which a twin or an import may have set.
  return { advances, stale, state: (!advances && summary) || summaryIn(row.event) };
}

/** Why an event and the stored state cannot both be right, if so. It names no value, so it may be logged. */
function contradictionIn(head: HeadFields, row: UnfinishedRow): string | undefined {
  if (!isOfSubscription(row)) return undefined;
  if ((head.organizationId ?? row.organizationId) !== row.organizationId) {
    return "it names another organization than its subscription's";
  }
  if (isAhead(head, row) || head.summary === undefined) return undefined;
  const stored: Subscription = JSON.parse(head.summary);
  const sent: Subscription = JSON.parse(row.event).data;
  if (row.version === head.version) {
    const term = differingTerm(sent, stored);
    return term && `it has the stored version and another ${term}`;
  }
  const isLater = (readTime(sent.updated_at) ?? 0) > (readTime(stored.updated_at) ?? Infinity);
  return isLater ? "it is superseded, although its updated_at is later than the stored state's" : undefined;
}
