// Checks the fields that we use and ignores the rest: GoodVision never retries a 422, so a needless one costs an event.
import { ACCESS_CHANGED, isSubscriptionType, type Subscription, type WebhookEvent } from './events';
import { isObject, type JsonObject } from './exact-json';
import { isHeaderValue } from './headers';
import { Refusal } from './refusal';

type Rule = readonly [accepts: (value: unknown) => boolean, expected: string];

export function isId(value: unknown): value is string {
  return typeof value === 'string' && value.length > 0 && value.length <= 256 && value.isWellFormed();
}

const id: Rule = [isId, 'a string of 1 to 256 characters'];
const optionalId: Rule = [
  (value) => value == null || value === '' || isId(value),
  'a string of at most 256 characters',
];
const headerValue: Rule = [isHeaderValue, '1 to 256 printable ASCII characters without a comma'];
const version: Rule = [(value) => Number.isSafeInteger(value) && Number(value) >= 0, 'a whole number'];

const ENVELOPE: Record<string, Rule> = {
  event_id: headerValue,
  event_type: headerValue,
  resource_id: id,
  resource_version: version,
  tenant_id: optionalId,
  correlation_id: optionalId,
  data: [isObject, 'an object'],
};

const SUBSCRIPTION: Record<string, Rule> = {
  id,
  organization_id: id,
  open_platform_application_id: id,
  environment: id,
  product_code: id,
  status: id,
  resource_version: version,
};

function checkFields(object: JsonObject, rules: Record<string, Rule>, path: string): void {
  for (const [field, [accepts, expected]] of Object.entries(rules)) {
    if (accepts(object[field])) continue;
    throw new Refusal('invalid_event', path + field, field in object ? `must be ${expected}` : 'is missing');
  }
}

export function checkSubscription(value: unknown, path = ''): asserts value is Subscription {
  if (!isObject(value)) throw new Refusal('invalid_event', 'subscription', 'must be an object');
  checkFields(value, SUBSCRIPTION, path);
}

export function isBuiltInType(type: string): boolean {
  return (isSubscriptionType(type) && type.endsWith('.v1')) || type === ACCESS_CHANGED;
}

/** Checks the fields that storing and ordering an event rely on. It also runs for a type with an issued schema. */
export function checkUsedFields(value: JsonObject): asserts value is WebhookEvent {
  checkFields(value, ENVELOPE, '');
  const { event_type: type, data } = value as WebhookEvent;
  if (isSubscriptionType(type)) checkSubscription(data, 'data.');
  if (type === ACCESS_CHANGED) checkFields(data, { subject_id: id }, 'data.');
}
