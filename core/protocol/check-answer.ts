// Holds an answer from `reconcile` to a delivery's limits and scope.
import { parseBody } from './body';
import { checkSubscription } from './built-in-schema';
import type { Subscription } from './events';
import { parseExact, stringifyExact } from './exact-json';
import { isRefusal, orRefusal, Refusal } from './refusal';
import { checkBodySize } from './request';

const IDENTITY = ['id', 'organization_id', 'open_platform_application_id', 'environment'] as const;

class ReconcileAnswerError extends Error {
  static override readonly name = 'ReconcileAnswerError';
  override readonly name = 'ReconcileAnswerError';
}

/** `known` is the summary that the answer must be about. */
export function checkAnswer(answer: unknown, known: Subscription, productCodes?: readonly string[]): Subscription {
  const checked = orRefusal(() => asStored(answer, productCodes ?? [known.product_code]));
  if (isRefusal(checked)) throw new ReconcileAnswerError(`In the answer, ${checked.message}.`);
  const other = IDENTITY.find((field) => checked[field] !== known[field]);
  if (other) throw new ReconcileAnswerError(`The answer is for another subscription: its ${other} differs.`);
  return checked;
}

/** What is checked is what will be stored: its JSON. */
function asStored(answer: unknown, productCodes: readonly string[]): Subscription {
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
