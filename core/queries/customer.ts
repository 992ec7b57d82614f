// All that is known of one customer, bounded however many events they have.
import { isOfSubscription } from '../store/inbox-row';
import { type Answer, answerFor } from './customer-answer';
import type { EventFilter } from './event-filter';
import { dueForCustomer } from './event-keys';
import { summaryOf } from './event-summary';
import { findEvents, type Reader } from './find-events';
import { findSubscriptions } from './find-subscriptions';
import { reasonFor } from './reason';
import { type ExplainedEvent, type VersionLine, versionLine } from './version-line';

const MAX_SUBSCRIPTIONS = 10;

export interface Latest {
  /** Oldest first. */
  readonly events: readonly ExplainedEvent[];
  readonly hasEarlier: boolean;
}

export interface CustomerFacts {
  readonly organizationId: string;
  readonly paused: boolean;
  /** Those that have something waiting come first, and then the active ones. */
  readonly subscriptions: readonly VersionLine[];
  readonly subscriptionsLeftOut: number;
  /** Membership events, and any others that are not a subscription's. */
  readonly membership: Latest;
  readonly quarantined: Latest;
}

export type Customer = CustomerFacts & { readonly answer: Answer };

/** Each list has its last `size` events. */
export async function customerOf(reader: Reader, organization: string, size: number): Promise<Customer> {
  const [ids, membership, quarantined, { pauses }] = await Promise.all([
    subscriptionIds(reader, organization),
    latest(reader, { organization, noticesOnly: true }, size),
    latest(reader, { organization, state: ['quarantined'] }, size),
    reader.control.read(),
  ]);
  const facts: CustomerFacts = {
    organizationId: organization,
    paused: pauses?.current !== undefined,
    subscriptions: await Promise.all(ids.slice(0, MAX_SUBSCRIPTIONS).map((id) => versionLine(reader, id, size))),
    subscriptionsLeftOut: Math.max(ids.length - MAX_SUBSCRIPTIONS, 0),
    membership,
    quarantined,
  };
  return { answer: answerFor(facts, reader.now()), ...facts };
}

async function subscriptionIds(reader: Reader, organization: string): Promise<string[]> {
  const [waits, active, others] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for await (const row of dueForCustomer(reader, organization)) {
    if ('stream' in row && isOfSubscription(row)) waits.add(row.resourceId);
  }
  for await (const { subscriptionId, subscription, waiting } of findSubscriptions(reader, { organization })) {
    if (waiting > 0) waits.add(subscriptionId);
    else (subscription?.status === 'active' ? active : others).add(subscriptionId);
  }
  return [...new Set([...waits, ...active, ...others])];
}

async function latest(reader: Reader, filter: EventFilter, size: number): Promise<Latest> {
  const events: ExplainedEvent[] = [];
  for await (const row of findEvents(reader, filter, { newestFirst: true, limit: size + 1 })) {
    if (events.length === size) return { events, hasEarlier: true };
    events.unshift({ ...summaryOf(row), reason: 'stream' in row ? await reasonFor(reader, row) : row.reason });
  }
  return { events, hasEarlier: false };
}
