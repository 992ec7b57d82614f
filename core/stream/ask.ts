// Calls the user's `reconcile`, checks its answer and stores it.
import { type Json, parseBody } from '../protocol/body';
import { checkSubscription } from '../protocol/built-in-schema';
import { sha256 } from '../protocol/credentials';
import type { Subscription, SubscriptionEvent } from '../protocol/events';
import { parseExact, stringifyExact } from '../protocol/exact-json';
import { isRefusal, orRefusal, Refusal } from '../protocol/refusal';
import { checkBodySize } from '../protocol/request';
import { isUnfinished, RECONCILED } from '../store/inbox-row';
import { describeError, type UserCodeError } from './failure';
import type { Gap } from './handlers';
import { insist } from './lease';
import type { Processor, Runner } from './processor';
import { received } from './transitions';
import { versionsBetween } from './version-rules';
import type { Row } from './view';

const IDENTITY = ['id', 'organization_id', 'open_platform_application_id', 'environment'] as const;

class ReconcileAnswerError extends Error {
  static override readonly name = 'ReconcileAnswerError';
  override readonly name = 'ReconcileAnswerError';
}

interface Question extends Pick<Gap, 'reason' | 'currentVersion' | 'heldVersion'> {
  /** The summary, stored or held, that the answer must be about. */
  readonly known: Subscription;
}

export interface Reply {
  readonly answer?: Subscription;
  readonly failure?: UserCodeError;
  /** The customer was erased while `reconcile` ran, so its answer is dropped. */
  readonly erased?: true;
}

/** Under a lease, for the held event or the request `row`. */
export async function ask(runner: Runner, row: Row, question: Question): Promise<Reply> {
  let answer: Subscription | undefined;
  try {
    answer = await checkedAnswer(runner, question);
  } catch (error) {
    return { failure: describeError(runner, error) };
  }
  const isErased = answer && (await insist(runner, () => runner.inbox.get(row.eventId)))?.event === undefined;
  return isErased ? { erased: true } : { answer };
}

async function checkedAnswer(
  { handlers, forwarder, settings, deadline }: Runner,
  question: Question,
): Promise<Subscription | undefined> {
  const { known, reason, currentVersion, heldVersion } = question;
  const gap: Gap = {
    reason,
    subscriptionId: known.id,
    organizationId: known.organization_id,
    currentVersion,
    heldVersion,
    missingVersions: versionsBetween(currentVersion, heldVersion),
  };
  const answer: unknown = await (handlers.reconcile ? handlers.reconcile(gap) : forwarder?.reconcile?.(gap, deadline));
  if (answer === undefined) return undefined;
  const checked = orRefusal(() => checkAnswer(answer, settings.productCodes ?? [known.product_code]));
  if (isRefusal(checked)) throw new ReconcileAnswerError(`In the answer, ${checked.message}.`);
  const other = IDENTITY.find((field) => checked[field] !== known[field]);
  if (other) throw new ReconcileAnswerError(`The answer is for another subscription: its ${other} differs.`);
  return checked;
}

/** Holds an answer to a delivery's limits and scope. What is checked is what will be stored: its JSON. */
function checkAnswer(answer: unknown, productCodes: readonly string[]): Subscription {
  const bytes = Buffer.from(stringifyExact({ data: answer }));
  checkBodySize(bytes);
  const { text, value } = parseBody(bytes);
  const { data } = value;
  checkSubscription(data);
  if (!productCodes.includes(data.product_code)) {
    throw new Refusal('out_of_scope', 'product_code', 'does not match the productCodes prop');
  }
  // A backend's numbers keep their digits, but for the one that we compute with.
  return { ...parseExact<{ data: Subscription }>(text).data, resource_version: data.resource_version };
}

/** A newer answer becomes a row, so that it is ordered, retried, replayed and erased like any event. Returns its id. */
export async function storeAnswer({ inbox, entries, now }: Processor, answer: Subscription): Promise<string> {
  const stem = `reconciled_${sha256(answer.id).toString('hex', 0, 12)}_${answer.resource_version}`;
  // An earlier answer at this version may have been withdrawn or erased. Its id is then taken.
  for (let taken = 0; ; taken++) {
    const event = eventFor(answer, taken === 0 ? stem : `${stem}_${taken}`);
    const admission = await inbox.admit({ ...received(event, undefined, now()), pastGap: true });
    if (admission.outcome === 'conflict' || !isUnfinished(admission.row)) continue;
    await entries.add(admission.row);
    return admission.row.eventId;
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
  return { text: stringifyExact(value), value };
}
