import { ACTIVATED, isSubscriptionType } from '../protocol/events';
import { type InboxRow, isVersioned } from '../store/inbox-row';
import type { HeadFields } from '../store/subscriptions';

const MAX_LISTED_VERSIONS = 1000;

export type Candidate = Pick<InboxRow, 'eventType' | 'version' | 'replays' | 'pastGap'>;

export interface GapPolicy {
  /** The event has been held for the whole `gapWindow`. */
  readonly overdue: boolean;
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

export type Decision = Run | { readonly action: 'supersede' | 'hold' | 'reconcile' | 'alarm' };

export function startsSubscription({ eventType, version }: Candidate): boolean {
  return version <= 1 || eventType === ACTIVATED;
}

/** What to do with the lowest unfinished event of a stream. */
export function decide(head: HeadFields, event: Candidate, gap: GapPolicy): Decision {
  const { version: current, coveredTo = -1, offered = -1 } = head;
  const advances = current === undefined || event.version > current;
  const behind = current !== undefined && event.version < current;
  const stale = behind || event.version < offered;
  const run = (setsState: boolean): Run => ({ action: 'run', advances, callsOnChange: setsState && !stale, stale });

  // A notice only says "look again", so it never waits and is never too late.
  if (!isVersioned(event.eventType)) return run(false);

  if (!advances) {
    if (event.replays) return run(true);
    const isTwin = !behind && isSubscriptionType(event.eventType);
    return isTwin ? run(false) : { action: 'supersede' };
  }

  const isNext = current === undefined ? startsSubscription(event) : event.version === current + 1;
  if (isNext || event.pastGap || event.version <= coveredTo + 1) return run(true);
  if (!gap.overdue) return { action: 'hold' };
  if (gap.canReconcile) return { action: 'reconcile' };
  return current === undefined || gap.onGap === 'apply' ? run(true) : { action: 'alarm' };
}

export function versionsBetween(current: number | undefined, next: number): number[] {
  if (current === undefined) return [];
  return Array.from({ length: Math.min(next - current - 1, MAX_LISTED_VERSIONS) }, (_, at) => current + 1 + at);
}
