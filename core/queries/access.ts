// Who has paid: the client's answers. They follow the version rules over every acknowledged event, and wait for no
// handler.
import pMap from 'p-map';
import type { Subscription } from '../protocol/events';
import { foresee } from '../stream/foresee';
import { type Reason, type StandingPolicy, standing } from '../stream/standing';
import type { Reader } from './event-keys';
import { currentFacts, type SubscriptionFacts } from './facts';

const DOUBT_KINDS = ['gap', 'lapsed', 'contradiction', 'refused'] as const;
const CONCURRENCY = 16;
const MAX_REMEMBERED_CUSTOMERS = 10_000;

/** A reason why a subscription's state may be behind GoodVision's. It never changes `active`. */
export interface Doubt {
  /**
   * `gap`: a later event waits for a version that has not come. `lapsed`: the period is over, and nothing has been heard
   * since. `contradiction`: an event cannot be true together with the state. `refused`: an event is in the quarantine.
   */
  readonly kind: (typeof DOUBT_KINDS)[number];
  readonly subscriptionId: string;
  /** An ISO 8601 time. */
  readonly since: string;
}

export interface SubscriptionAccess<Summary = Subscription> {
  readonly subscription: Summary;
  /** Its status is one of `activeStatuses`. */
  readonly active: boolean;
  /** The handlers have finished with this state. */
  readonly handled: boolean;
  readonly doubts: readonly Doubt[];
}

export interface CustomerAccess<Summary = Subscription> {
  /** Any of their subscriptions is active. */
  readonly active: boolean;
  /** The distinct `plan_code`s of those that are. */
  readonly plans: readonly string[];
  readonly subscriptions: readonly SubscriptionAccess<Summary>[];
  /** These include the doubts about a subscription that has no state yet. */
  readonly doubts: readonly Doubt[];
}

export interface AccessReader extends Reader {
  policy(): Promise<StandingPolicy>;
  /** The subscriptions that the index last gave for each customer. Reading those beside it saves a round. */
  readonly lastFound?: Map<string, readonly string[]>;
}

export async function customerAccess(reader: AccessReader, organizationId: string): Promise<CustomerAccess> {
  const read = (ids: readonly string[]): Promise<SubscriptionFacts[]> =>
    pMap(ids, (id) => currentFacts(reader, id), { concurrency: CONCURRENCY });
  const expected = reader.lastFound?.get(organizationId) ?? [];
  const [ids, policy, early] = await Promise.all([
    reader.entries.subscriptionsOf(organizationId),
    reader.policy(),
    read(expected),
  ]);
  const others = await read(ids.filter((id) => !expected.includes(id)));
  if (reader.lastFound?.size === MAX_REMEMBERED_CUSTOMERS) reader.lastFound.clear();
  reader.lastFound?.set(organizationId, ids.slice(0, CONCURRENCY));
  return accessOf(organizationId, [...early, ...others], policy, reader.now());
}

export async function subscriptionAccess(reader: AccessReader, id: string): Promise<SubscriptionAccess | undefined> {
  const [facts, policy] = await Promise.all([currentFacts(reader, id), reader.policy()]);
  return judge(facts, policy, reader.now()).access;
}

/** `candidates` may have subscriptions that are, or soon will be, another customer's. */
export function accessOf(
  organizationId: string,
  candidates: readonly SubscriptionFacts[],
  policy: StandingPolicy,
  now: number,
): CustomerAccess {
  const subscriptions: SubscriptionAccess[] = [];
  const doubts: Doubt[] = [];
  for (const facts of candidates.toSorted((a, b) => (a.subscriptionId < b.subscriptionId ? -1 : 1))) {
    const { access, reasons } = judge(facts, policy, now);
    const isTheirs = access?.subscription.organization_id === organizationId;
    if (access && isTheirs) subscriptions.push(access);
    const theirs = reasons.filter((each) => isTheirs || ('row' in each && each.row.organizationId === organizationId));
    doubts.push(...doubtsIn(facts.subscriptionId, theirs));
  }
  const active = subscriptions.filter((each) => each.active);
  const plans = active.map(({ subscription }) => subscription.plan_code).filter((plan) => typeof plan === 'string');
  return { active: active.length > 0, plans: [...new Set(plans)], subscriptions, doubts };
}

function judge(
  facts: SubscriptionFacts,
  policy: StandingPolicy,
  now: number,
): { access?: SubscriptionAccess; reasons: readonly Reason[] } {
  const foreseen = foresee(facts, policy, now);
  const { subscription, active, reasons } = standing(foreseen, policy, now);
  const handled = foreseen.head.version === facts.head.version && !facts.head.unseen;
  const doubts = doubtsIn(facts.subscriptionId, reasons);
  return { access: subscription && { subscription, active, handled, doubts }, reasons };
}

/** One of each kind, from its earliest reason. */
function doubtsIn(subscriptionId: string, reasons: readonly Reason[]): Doubt[] {
  return DOUBT_KINDS.flatMap((kind) => {
    const [earliest] = reasons.filter((each) => each.kind === kind).sort((a, b) => a.since - b.since);
    return earliest ? { kind, subscriptionId, since: new Date(earliest.since).toISOString() } : [];
  });
}
