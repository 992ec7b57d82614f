import type { Json } from '../protocol/body';
import { checkSubscription } from '../protocol/built-in-schema';
import { sha256 } from '../protocol/credentials';
import type { Subscription, SubscriptionEvent } from '../protocol/events';
import { isRefusal, orRefusal } from '../protocol/refusal';
import { MAX_BODY_BYTES } from '../protocol/request';
import { newRow, RECONCILED } from '../store/inbox-row';
import { attempt } from './attempt';
import { raiseGapAlarm } from './hold';
import { idsOf, type Processor, saveHead, type Turn } from './processor';
import { versionsBetween } from './version-rules';

class ReconcileAnswerError extends Error {
  override readonly name = 'ReconcileAnswerError';
}

/** Asks the user's `reconcile` about an overdue gap. True if the held events may now run. */
export async function reconcile(processor: Processor, turn: Turn): Promise<boolean> {
  const current = turn.head?.version;
  const result = await attempt(processor, turn, 'reconcile', () => ask(processor, turn));
  const { row } = result;
  const answer = result.failure ? undefined : result.value;
  const answered = answer?.value.resource_version ?? -1;
  // Without a version there is no gap to cover: any answer starts the subscription.
  if (!answer || (current !== undefined && answered < row.version - 1)) {
    await raiseGapAlarm(processor, row, result.failure);
    return false;
  }
  if (answered > row.version) {
    // A newer answer becomes a row, so that it is ordered, retried, replayed and erased like any event.
    const answerRow = { ...newRow(answer, undefined, processor.now()), pastGap: true };
    const admission = await processor.inbox.admit(answerRow);
    if (admission.outcome !== 'conflict') await processor.subscriptions.startWaiting(admission.row);
  }
  await saveHead(processor, turn, { coveredTo: Math.max(answered, row.version - 1) });
  processor.report('gap reconciled', idsOf(row));
  return true;
}

async function ask({ handlers }: Processor, { row, head }: Turn): Promise<Json<SubscriptionEvent> | undefined> {
  const held: Subscription = JSON.parse(row.event as string).data;
  const answer = await handlers.reconcile?.({
    subscriptionId: held.id,
    organizationId: held.organization_id,
    currentVersion: head?.version,
    heldVersion: row.version,
    missingVersions: versionsBetween(head?.version, row.version),
  });
  if (answer === undefined) return undefined;

  const mistake = orRefusal(() => checkSubscription(answer));
  if (isRefusal(mistake)) throw new ReconcileAnswerError(`In the answer, ${mistake.message}.`);
  const identity = ['id', 'organization_id', 'open_platform_application_id', 'environment'] as const;
  const other = identity.find((field) => answer[field] !== held[field]);
  if (other) throw new ReconcileAnswerError(`The answer is for another subscription: its ${other} differs.`);

  const value: SubscriptionEvent = {
    event_id: `reconciled_${sha256(answer.id).toString('hex', 0, 12)}_${answer.resource_version}`,
    event_type: RECONCILED,
    schema_version: '1',
    resource_id: answer.id,
    resource_version: answer.resource_version,
    data: answer,
  };
  const text = JSON.stringify(value);
  if (Buffer.byteLength(text) > MAX_BODY_BYTES) throw new ReconcileAnswerError('The answer is over 256 KiB.');
  return { text, value };
}
