// Has the deployed `reconcile` asked about subscriptions, and its newer answers applied.
import { UserError } from '../errors';
import { CHECK, type InboxRow, isFinished, isUnfinished } from '../store/inbox-row';
import type { Head } from '../store/subscriptions';
import type { Subject } from '../stream/request';
import type { Operator } from './operator';
import {
  chooseSubscriptions,
  isUntried,
  type SubscriptionPlan,
  type SubscriptionSelection,
  serveRequests,
  untilTried,
} from './requests';

export interface ReconcileResult {
  /** The answer was the stored version. */
  readonly unchanged: number;
  /** They are asked about once the receiver is resumed. */
  readonly waiting: number;
  readonly updated: readonly { readonly subscriptionId: string; readonly version?: number }[];
  readonly unsettled: readonly { readonly subscriptionId: string; readonly reason: string }[];
}

function objection({ version, summary }: Head): string | undefined {
  return version !== undefined && summary === undefined ? 'it was erased' : undefined;
}

export async function planReconcile(operator: Operator, selection: SubscriptionSelection): Promise<SubscriptionPlan> {
  if ((await operator.listHandlers?.())?.reconcile === false) {
    throw new UserError(
      'The deployed handlers have no reconcile, so there is nobody to ask. Add one and deploy, or import the current states.',
    );
  }
  const plan = await chooseSubscriptions(operator, selection, objection);
  return {
    ...plan,
    notes: ['reconcile is asked about each, and onChange is given every answer that is newer than the stored state.'],
  };
}

function whyUnsettled(row: InboxRow): string {
  const { outcome, version } = (isFinished(row) && row.result) || { outcome: 'erased' };
  if (outcome === 'error') return `reconcile failed: ${row.error}`;
  if (outcome === 'older') return `reconcile answered with version ${version}, which is older than the stored one`;
  if (outcome === 'other status') {
    return `reconcile answered with the stored version, ${version}, and another status. See "Contradiction" in docs/operating.md`;
  }
  if (outcome === 'no reconcile') return 'the handlers have no reconcile';
  return outcome === 'erased' ? 'it was erased' : 'reconcile gave no answer';
}

export async function carryOutReconcile(
  operator: Operator,
  chosen: readonly Subject[],
  by: string,
): Promise<ReconcileResult> {
  const counts = { unchanged: 0, waiting: 0 };
  const updated: ReconcileResult['updated'][number][] = [];
  const unsettled: ReconcileResult['unsettled'][number][] = [];
  await serveRequests(operator, CHECK, chosen, by, async (rows) => {
    const answers: string[] = [];
    for (const row of rows) {
      const result = isFinished(row) ? row.result : undefined;
      if (isUntried(row)) counts.waiting++;
      else if (result?.outcome === 'same') counts.unchanged++;
      else if (result?.eventId !== undefined) answers.push(result.eventId);
      else unsettled.push({ subscriptionId: row.resourceId, reason: whyUnsettled(row) });
    }
    for (const answer of await untilTried(operator, answers)) {
      const { resourceId: subscriptionId, version, eventId, state, error } = answer;
      const reason = `version ${version} is ${state} as ${eventId}${error ? `: ${error}` : ''}`;
      if (isUnfinished(answer)) unsettled.push({ subscriptionId, reason });
      else updated.push({ subscriptionId, version });
    }
  });
  return { ...counts, updated, unsettled };
}
