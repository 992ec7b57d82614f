// Gives `onChange` each stored summary again, and runs no reaction. It rebuilds the user's own records.
import { UserError } from '../errors';
import { isFinished, RESYNC } from '../store/inbox-row';
import type { Head } from '../store/subscriptions';
import type { Subject } from '../stream/request';
import type { Operator } from './operator';
import {
  chooseSubscriptions,
  isUntried,
  type SubscriptionPlan,
  type SubscriptionSelection,
  serveRequests,
} from './requests';

interface ResyncResult {
  readonly resynced: number;
  /** They run once the receiver is resumed. */
  readonly waiting: number;
  /** They are retried like any event, unless they were erased. */
  readonly failing: readonly { readonly subscriptionId: string; readonly eventId: string; readonly reason: string }[];
}

function objection({ version, summary }: Head): string | undefined {
  if (summary !== undefined) return undefined;
  return version === undefined ? 'it has no state yet' : 'it was erased';
}

export async function planResync(operator: Operator, selection: SubscriptionSelection): Promise<SubscriptionPlan> {
  const plan = await chooseSubscriptions(operator, selection, objection);
  const handlers = await operator.listHandlers?.();
  if (handlers && !handlers.onChange && !handlers.forwards) {
    throw new UserError('The deployed handlers have no onChange, so a resync would do nothing. Add one and deploy.');
  }
  return { ...plan, notes: ['onChange is given each stored state, with context.replay set. No reaction runs.'] };
}

export async function carryOutResync(
  operator: Operator,
  chosen: readonly Subject[],
  by: string,
): Promise<ResyncResult> {
  const result = { resynced: 0, waiting: 0, failing: [] as ResyncResult['failing'][number][] };
  await serveRequests(operator, RESYNC, chosen, by, (rows) => {
    for (const row of rows) {
      const ids = { subscriptionId: row.resourceId, eventId: row.eventId };
      const isErased = isFinished(row) && (row.event === undefined || row.result !== undefined);
      if (isErased) result.failing.push({ ...ids, reason: 'its latest state was erased' });
      else if (row.state === 'processed') result.resynced++;
      else if (isUntried(row)) result.waiting++;
      else result.failing.push({ ...ids, reason: `${row.error} (it is ${row.state} as ${row.eventId})` });
    }
  });
  return result;
}
