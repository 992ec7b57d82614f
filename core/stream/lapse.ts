// A gap shows only when a later event arrives, so nothing shows that a subscription's last event was lost. An active
// subscription has lapsed when its period's end, and the time when its state was stored, are both `lapseWindow` ago.
//
// Each watched subscription has a `watch` flag at or before the later of those two times. A flag that comes due too
// early is moved on by the sweeper, so a renewal needs no write.
import type { Subscription } from '../protocol/events';
import type { StreamKey } from '../store/entries';
import type { HeadFields } from '../store/subscriptions';
import type { StreamAccess } from './processor';

/** Undefined if it is not watched. `unknownSince` stands in for the time of a state that release 0.1.0 stored. */
export function lapseStart({ summary, storedAt }: HeadFields, unknownSince: number): number | undefined {
  if (summary === undefined) return undefined;
  const { status, current_period_end: end }: Subscription = JSON.parse(summary);
  const endsAt = typeof end === 'string' ? Date.parse(end) : Number.NaN;
  return status === 'active' && !Number.isNaN(endsAt) ? Math.max(endsAt, storedAt ?? unknownSince) : undefined;
}

export function hasLapsed(head: HeadFields, lapseWindow: number | undefined, now: number): boolean {
  return (lapseStart(head, 0) ?? Infinity) + (lapseWindow ?? Infinity) <= now;
}

export function watch({ flags }: Pick<StreamAccess, 'flags'>, subscriptionId: string, at: number): Promise<void> {
  return flags.raise('watch', { eventId: subscriptionId, resourceId: subscriptionId, version: 0 }, at);
}

/** Comes before a write of `changes` to a head. */
export async function keepWatched(
  access: StreamAccess,
  { resourceId, head = {} }: Pick<StreamKey, 'resourceId'> & { readonly head?: HeadFields },
  changes: HeadFields,
): Promise<void> {
  if (access.settings.lapseWindow === undefined || changes.summary === undefined) return;
  const start = lapseStart(changes, access.now());
  if (start !== undefined && start < (lapseStart(head, 0) ?? Infinity)) await watch(access, resourceId, start);
}
