import { randomBytes } from 'node:crypto';
import type { CredentialName } from './credential-names';
import {
  ACCESS_CHANGED,
  ACTIVATED,
  type AccessChangedEvent,
  type Subscription,
  type SubscriptionEvent,
} from './events';
import type { Scope } from './scope';

export const DAY = 86_400_000;

/** Public values that only a local run should accept. */
export const DEMO_CREDENTIALS: Record<CredentialName, string> = {
  'signing-secret': 'demo-signing-secret-only',
  'verification-token': 'demo-verification-token-only',
  'encrypt-key': 'demo-encrypt-key-only',
};

/** The activation event from GoodVision's guide. */
export const EXAMPLE_EVENT: SubscriptionEvent = {
  event_id: 'evt_demo_activated',
  event_type: ACTIVATED,
  schema_version: '1',
  occurred_at: '2026-10-06T00:00:00Z',
  producer: 'opaque',
  tenant_id: 'org_customer_demo',
  resource_id: 'sub_demo_cancel',
  resource_version: 2,
  correlation_id: 'req_demo_activation',
  data: {
    id: 'sub_demo_cancel',
    organization_id: 'org_customer_demo',
    open_platform_application_id: 'app_demo_saas',
    environment: 'sandbox',
    product_tenant_id: 'tenant_demo_cancel',
    party_id: 'party_customer_demo',
    order_id: 'order_demo_initial',
    product_code: 'relaydesk',
    plan_code: 'basic_monthly_demo',
    plan_version: 1,
    status: 'active',
    current_period_start: '2026-10-06T00:00:00Z',
    current_period_end: '2026-11-06T00:00:00Z',
    status_effective_at: '2026-10-06T00:00:00Z',
    payment_reference: 'payment_demo_initial',
    operation_id: 'op_demo_activation',
    reason_code: 'example_activation',
    resource_version: 2,
    created_at: '2026-10-05T23:55:00Z',
    updated_at: '2026-10-06T00:00:00Z',
  },
};

/** The guide names no type for a change, so this one cannot be taken for GoodVision's. */
export const SYNTHETIC_CHANGE = 'oem.subscription.synthetic_change.v1';

export interface EventOverrides {
  /** The subscription's id, in the envelope and in `data`. */
  id?: string;
  /** The version, in the envelope and in `data`. */
  version?: number;
  event_id?: string;
  event_type?: string;
  resource_id?: string;
  resource_version?: number;
  tenant_id?: string;
  data?: Partial<Subscription>;
  [field: string]: unknown;
}

export function uniqueId(prefix: string): string {
  return prefix + randomBytes(12).toString('hex');
}

/**
 * The example activation (subscription `sub_demo_cancel`, version 2) under a new event id. The subscription's id,
 * version and organization stand in both the envelope and `data`: give either, and the other follows.
 */
export function subscriptionEvent({ id, version, data, ...envelope }: EventOverrides = {}): SubscriptionEvent {
  const example = EXAMPLE_EVENT.data;
  const summary: Subscription = {
    ...example,
    id: id ?? envelope.resource_id ?? example.id,
    resource_version: version ?? envelope.resource_version ?? example.resource_version,
    organization_id: envelope.tenant_id ?? example.organization_id,
    ...data,
  };
  return {
    ...EXAMPLE_EVENT,
    event_id: uniqueId('evt_'),
    tenant_id: summary.organization_id,
    resource_id: summary.id,
    resource_version: summary.resource_version,
    ...envelope,
    data: summary,
  };
}

/** The guide's activation event, made to fit a receiver's scope. */
export function exampleFor(scope: Scope | undefined): SubscriptionEvent {
  if (!scope) return subscriptionEvent();
  const { applicationId, environment, productCodes, organizationIds } = scope;
  const organization = organizationIds === 'any' ? EXAMPLE_EVENT.data.organization_id : organizationIds[0];
  const data = { open_platform_application_id: applicationId, environment, product_code: productCodes[0] };
  return subscriptionEvent({ tenant_id: organization, data });
}

/**
 * The example as if it had been activated on the UTC day of `time`, so that its period of 31 days is running then. All
 * day it has the same content, and so a second copy is a duplicate. `updated_at` stays: if that moved, a lower version
 * that is sent on a later day would set off the alarm for a contradiction.
 */
export function activatedOn(time: number, example: SubscriptionEvent): SubscriptionEvent {
  const day = (later: number): string => `${new Date(time + later * DAY).toISOString().slice(0, 10)}T00:00:00Z`;
  const dates = { current_period_start: day(0), current_period_end: day(31), status_effective_at: day(0) };
  return { ...example, occurred_at: day(0), data: { ...example.data, ...dates } };
}

export interface MembershipOverrides {
  /** The membership's id: `data.subject_id`, and the envelope's `resource_id`. */
  id?: string;
  version?: number;
  event_id?: string;
  tenant_id?: string;
  data?: Record<string, unknown>;
  [field: string]: unknown;
}

/** A membership event (`membership_demo`, version 1) in the example's organization, under a new event id. */
export function membershipEvent({
  id = 'membership_demo',
  version = 1,
  data,
  ...envelope
}: MembershipOverrides = {}): AccessChangedEvent {
  return {
    ...EXAMPLE_EVENT,
    event_id: uniqueId('evt_'),
    event_type: ACCESS_CHANGED,
    resource_id: id,
    resource_version: version,
    correlation_id: 'req_demo_membership',
    ...envelope,
    data: { subject_id: id, ...data },
  };
}
