// Has the deployed `reconcile` asked about subscriptions, and its newer answers applied.
import { UserError } from '../errors';
import { CHECK, type CheckResult, type InboxRow, isFinished, isUnfinished } from '../store/inbox-row';
import type { Head } from '../store/subscriptions';
import { look } from '../stream/look';
import { inTheWayOf } from '../stream/plan';
import type { Subject } from '../stream/request';
import type { Operator } from './operator';
import {
  chooseSubscriptions,
  type SubscriptionPlan,
  type SubscriptionSelection,
  serveRequests,
  untilTried,
} from './requests';

interface ReconcileResult {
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
      'This receiver has no reconcile handler or reconcileUrl, so there is nobody to ask. Add one, or give "gvhook subscriptions import" the current states.',
    );
  }
  const plan = await chooseSubscriptions(operator, selection, objection);
  return {
    ...plan,
    notes: ['reconcile is asked about each, and onChange is given every answer that is newer than the stored state.'],
  };
}

function whyUnsettled({ outcome, version }: CheckResult, error: string | undefined): string {
  if (outcome === 'error') return `reconcile failed: ${error}`;
  if (outcome === 'older') return `reconcile answered with version ${version}, which is older than the stored one`;
  if (outcome === 'other status') {
    return `reconcile answered with the stored version, ${version}, and another status, plan or period. See "Contradiction" in docs/operating.md`;
  }
  return outcome === 'no reconcile' ? 'the handlers have no reconcile' : 'reconcile gave no answer';
}

/** An answer closes every gap below it, so only a failing event can stop it: itself, or an earlier one. */
async function failingUpTo(operator: Operator, answer: InboxRow): Promise<InboxRow | undefined> {
  const [first] = inTheWayOf(await look(operator, answer, { forOneStep: true }));
  return [answer, first].find((row) => isUnfinished(row) && row.retry && row.version <= answer.version);
}

function whyUnapplied({ version, eventId }: InboxRow, failing: InboxRow | undefined): string {
  if (!failing) return `version ${version} has yet to run, as ${eventId}`;
  const which = failing.eventId === eventId ? 'runs as' : 'waits for';
  return `version ${version} ${which} ${failing.eventId}, which is ${failing.state}: ${failing.error}`;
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
      if (isUnfinished(row)) counts.waiting++;
      else if (result?.outcome === 'same') counts.unchanged++;
      else if (result?.eventId !== undefined) answers.push(result.eventId);
      else if (result && result.outcome !== 'erased')
        unsettled.push({ subscriptionId: row.resourceId, reason: whyUnsettled(result, row.error) });
    }
    const isOnItsWay = async (answer: InboxRow): Promise<boolean> =>
      isUnfinished(answer) && !(await failingUpTo(operator, answer));
    for (const answer of await untilTried(operator, answers, isOnItsWay)) {
      const { resourceId: subscriptionId, version } = answer;
      if (answer.state === 'superseded' && (answer.event === undefined || answer.withdrawn)) {
        unsettled.push({ subscriptionId, reason: `version ${version} was erased or withdrawn before it was applied` });
      } else if (isFinished(answer)) updated.push({ subscriptionId, version });
      else unsettled.push({ subscriptionId, reason: whyUnapplied(answer, await failingUpTo(operator, answer)) });
    }
  });
  return { ...counts, updated, unsettled };
}
