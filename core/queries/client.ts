import { isId } from '../protocol/built-in-schema';
import type { BuiltInEvents } from '../protocol/events';
import type { SubscriptionOf } from '../stream/handlers';
import {
  type AccessReader,
  type CustomerAccess,
  customerAccess,
  type SubscriptionAccess,
  subscriptionAccess,
} from './access';

/** Asks a receiver who has paid. A question that cannot be answered is an error, and never "not active". */
export interface Client<Events = BuiltInEvents> {
  /** An unknown customer is not active, and has empty lists. */
  customer(organizationId: string): Promise<CustomerAccess<SubscriptionOf<Events>>>;
  /** Undefined if the subscription is unknown, has no state yet, or was erased. */
  subscription(subscriptionId: string): Promise<SubscriptionAccess<SubscriptionOf<Events>> | undefined>;
}

/** `ask` gives each question a reader. */
export function clientOver(ask: <T>(question: (reader: AccessReader) => Promise<T>) => Promise<T>): Client {
  return {
    async customer(id) {
      checkId('customer', 'organization_id', id);
      return ask((reader) => customerAccess(reader, id));
    },
    async subscription(id) {
      checkId('subscription', 'id', id);
      return ask((reader) => subscriptionAccess(reader, id));
    },
  };
}

function checkId(method: string, field: string, id: unknown): void {
  if (isId(id) && id === id.trim()) return;
  const given =
    typeof id !== 'string'
      ? String(id === null ? id : typeof id)
      : id.trim()
        ? 'text that is too long, or has spaces around it'
        : 'an empty id';
  throw new TypeError(
    `${method}() was given ${given}. Pass the ${field} that GoodVision's subscriptions have, as a string.`,
  );
}
