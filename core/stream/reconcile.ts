// Asks the user's `reconcile` about a gap that is still open after `gapWindow`.
import { type Json, parseBody } from '../protocol/body';
import { checkSubscription } from '../protocol/built-in-schema';
import { sha256 } from '../protocol/credentials';
import type { Subscription, SubscriptionEvent } from '../protocol/events';
import { isRefusal, orRefusal, Refusal } from '../protocol/refusal';
import { checkBodySize } from '../protocol/request';
import { isUnfinished, RECONCILED } from '../store/inbox-row';
import { describeError, type UserCodeError } from './failure';
import { raiseGapAlarm } from './hold';
import { endLease, insist, takeLease } from './lease';
import { idsOf, type Processor, type Runner } from './processor';
import { received } from './transitions';
import { versionsBetween } from './version-rules';
import type { Row, View } from './view';

const IDENTITY = ['id', 'organization_id', 'open_platform_application_id', 'environment'] as const;

class ReconcileAnswerError extends Error {
  override readonly name = 'ReconcileAnswerError';
}

/** True if the held events may now run. */
export async function reconcile(runner: Runner, view: View, row: Row): Promise<boolean> {
  const current = view.head?.version;
  const leased = await takeLease(runner, view, { eventId: row.eventId, reconciling: true });
  let answer: Subscription | undefined;
  let failure: UserCodeError | undefined;
  try {
    answer = await ask(runner, current, row);
  } catch (error) {
    failure = describeError(runner, error);
  }

  // Without a version there is no gap to cover: any answer starts the subscription.
  if (!answer || (current !== undefined && answer.resource_version < row.version - 1)) {
    await insist(runner, () => raiseGapAlarm(runner, row, failure));
    await endLease(runner, leased);
    return false;
  }
  if ((await insist(runner, () => runner.inbox.get(row.eventId)))?.event === undefined) {
    // The customer was erased while `reconcile` ran, so its answer is dropped.
    await endLease(runner, leased);
    return true;
  }
  const newer = answer.resource_version > row.version ? answer : undefined;
  if (newer) await insist(runner, () => storeAnswer(runner, newer));
  await endLease(runner, leased, { coveredTo: Math.max(answer.resource_version, row.version - 1) });
  runner.report('gap reconciled', idsOf(row));
  return true;
}

async function ask(
  { handlers, settings }: Processor,
  current: number | undefined,
  row: Row,
): Promise<Subscription | undefined> {
  const held: Subscription = JSON.parse(row.event).data;
  const answer: unknown = await handlers.reconcile?.({
    subscriptionId: held.id,
    organizationId: held.organization_id,
    currentVersion: current,
    heldVersion: row.version,
    missingVersions: versionsBetween(current, row.version),
  });
  if (answer === undefined) return undefined;
  const checked = orRefusal(() => checkAnswer(answer, settings.productCodes ?? [held.product_code]));
  if (isRefusal(checked)) throw new ReconcileAnswerError(`In the answer, ${checked.message}.`);
  const other = IDENTITY.find((field) => checked[field] !== held[field]);
  if (other) throw new ReconcileAnswerError(`The answer is for another subscription: its ${other} differs.`);
  return checked;
}

/** Holds an answer to a delivery's limits and scope. What is checked is what will be stored: its JSON. */
function checkAnswer(answer: unknown, productCodes: readonly string[]): Subscription {
  const bytes = Buffer.from(JSON.stringify({ data: answer }));
  checkBodySize(bytes);
  const { data } = parseBody(bytes).value;
  checkSubscription(data);
  if (productCodes.includes(data.product_code)) return data;
  throw new Refusal('out_of_scope', 'product_code', 'does not match the productCodes prop');
}

/** A newer answer becomes a row, so that it is ordered, retried, replayed and erased like any event. */
async function storeAnswer({ inbox, entries, now }: Processor, answer: Subscription): Promise<void> {
  const stem = `reconciled_${sha256(answer.id).toString('hex', 0, 12)}_${answer.resource_version}`;
  // An earlier answer at this version may have been withdrawn or erased. Its id is then taken.
  for (let taken = 0; ; taken++) {
    const event = eventFor(answer, taken === 0 ? stem : `${stem}_${taken}`);
    const admission = await inbox.admit({ ...received(event, undefined, now()), pastGap: true });
    if (admission.outcome !== 'conflict' && isUnfinished(admission.row)) return entries.add(admission.row);
  }
}

function eventFor(answer: Subscription, eventId: string): Json<SubscriptionEvent> {
  const value: SubscriptionEvent = {
    event_id: eventId,
    event_type: RECONCILED,
    schema_version: '1',
    resource_id: answer.id,
    resource_version: answer.resource_version,
    data: answer,
  };
  return { text: JSON.stringify(value), value };
}
