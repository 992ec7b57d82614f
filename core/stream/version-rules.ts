// Which event may run, and with what. Nothing here reads or writes.
import { isActivation, type Subscription } from '../protocol/events';
import { type EventFacts, isOfSubscription, isRequest, RECONCILED, type UnfinishedRow } from '../store/inbox-row';
import type { Hint } from '../store/ring';
import type { HeadFields } from '../store/subscriptions';

const MAX_LISTED_VERSIONS = 1000;

interface GapPolicy {
  readonly now: number;
  readonly canReconcile: boolean;
  readonly onGap: 'hold' | 'apply';
}

export interface Run {
  readonly action: 'run';
  /** The event becomes the stream's version. */
  readonly advances: boolean;
  readonly callsOnChange: boolean;
  readonly stale: boolean;
}

type Decision = Run | { readonly action: 'supersede' | 'hold' | 'reconcile' | 'alarm' };

export function startsSubscription({ eventType, version }: EventFacts): boolean {
  return version <= 1 || isActivation(eventType);
}

export function hintFor(event: EventFacts): Hint {
  const { stream, resourceId, version } = event;
  return { stream, resourceId, near: startsSubscription(event) ? 0 : version - 1 };
}

function advances(head: HeadFields, event: EventFacts): boolean {
  return !isRequest(event) && (head.version === undefined || event.version > head.version);
}

/** Only an event that would move a subscription's version keeps later ones waiting. */
export function isInTheWay(head: HeadFields, event: EventFacts): boolean {
  return isOfSubscription(event) && advances(head, event);
}

/** Whether it must be dealt with before any later version runs. Any other event runs when it is rung for. */
export function goesBeforeLaterVersions(head: HeadFields, event: UnfinishedRow): boolean {
  if (isInTheWay(head, event)) return true;
  return !event.replays && !(isOfSubscription(event) ? event.failsAlone : event.retry);
}

/** It is waiting out its backoff, or has had its last try. */
export function isBetweenTries({ state, retry }: UnfinishedRow, now: number): boolean {
  return state === 'failed' || (retry?.nextAt ?? now) > now;
}

/** How an event runs, once it may. */
export function runOf(head: HeadFields, event: UnfinishedRow): Run {
  if (isRequest(event))
    return { action: 'run', advances: false, callsOnChange: head.summary !== undefined, stale: false };
  const stale = event.version < Math.max(head.version ?? -1, head.offered ?? -1);
  const setsState = isOfSubscription(event) && (advances(head, event) || Boolean(event.replays));
  return { action: 'run', advances: advances(head, event), callsOnChange: setsState && !stale, stale };
}

/** Whether a subscription's event still waits for a version below it. */
export function isBeyondGap({ version, coveredTo = -1, offered = -1 }: HeadFields, event: UnfinishedRow): boolean {
  const isNext = version === undefined ? startsSubscription(event) : event.version <= version + 1;
  return !isNext && !event.pastGap && event.version > Math.max(coveredTo + 1, offered);
}

/** What to do with the event whose turn it is. */
export function decide(head: HeadFields, event: UnfinishedRow, gap: GapPolicy): Decision {
  const { version: current } = head;
  const run = runOf(head, event);

  // A notice only says "look again", so it never waits and is never too late.
  if (!isOfSubscription(event)) return run;

  if (!run.advances) {
    const isTwin = event.version === current && event.eventType !== RECONCILED;
    return isTwin || event.replays || event.failsAlone ? run : { action: 'supersede' };
  }

  if (!isBeyondGap(head, event)) return run;
  if ((event.holdUntil ?? Infinity) > gap.now) return { action: 'hold' };
  if (gap.canReconcile) return { action: 'reconcile' };
  return current === undefined || gap.onGap === 'apply' ? run : { action: 'alarm' };
}

/** Why an event and the stored state cannot both be right, if so. It names no value, so it may be logged. */
export function contradiction(head: HeadFields, event: UnfinishedRow): string | undefined {
  if (!isOfSubscription(event)) return undefined;
  if ((head.organizationId ?? event.organizationId) !== event.organizationId) {
    return "it names another organization than its subscription's";
  }
  if (advances(head, event) || head.summary === undefined) return undefined;
  const stored: Subscription = JSON.parse(head.summary);
  const sent: Subscription = JSON.parse(event.event).data;
  if (event.version === head.version) {
    return sent.status === stored.status ? undefined : 'it has the stored version and another status';
  }
  const isLater = Date.parse(String(sent.updated_at)) > Date.parse(String(stored.updated_at));
  return isLater ? "it is superseded, although its updated_at is later than the stored state's" : undefined;
}

export function versionsBetween(current: number | undefined, next: number): number[] {
  if (current === undefined) return [];
  return Array.from({ length: Math.min(next - current - 1, MAX_LISTED_VERSIONS) }, (_, at) => current + 1 + at);
}
