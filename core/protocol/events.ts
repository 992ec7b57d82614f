export const ACTIVATED = 'oem.subscription.activated.v1';
export const ACCESS_CHANGED = 'oem.access_context.changed.v1';
export const AGENT_ACTION = 'token.agent.action.v1';
export const TEST_EVENT_PREFIX = 'evt_webhook_test_';
export const TEST_PRODUCT = 'webhook_test_product';

export type Environment = 'sandbox' | 'production';

export type SubscriptionEventType = `oem.subscription.${string}.v1`;

/** A subscription's summary: the `data` of its events. The optional fields follow GoodVision's example, unchecked. */
export interface Subscription {
  id: string;
  organization_id: string;
  open_platform_application_id: string;
  environment: Environment;
  product_code: string;
  status: string;
  resource_version: number;
  product_tenant_id?: string | null;
  party_id?: string | null;
  order_id?: string | null;
  plan_code?: string | null;
  plan_version?: number | null;
  current_period_start?: string | null;
  current_period_end?: string | null;
  status_effective_at?: string | null;
  payment_reference?: string | null;
  operation_id?: string | null;
  reason_code?: string | null;
  created_at?: string | null;
  updated_at?: string | null;
  [field: string]: unknown;
}

export interface WebhookEvent<Data = Record<string, unknown>> {
  event_id: string;
  event_type: string;
  schema_version: string;
  resource_id: string;
  resource_version: number;
  tenant_id?: string | null;
  correlation_id?: string | null;
  occurred_at?: string | null;
  producer?: string | null;
  data: Data;
  [field: string]: unknown;
}

export type SubscriptionEvent = WebhookEvent<Subscription>;

export type AccessChangedEvent = WebhookEvent<{ subject_id: string; [field: string]: unknown }>;

/** Each event type that needs no issued schema, with its event. */
export interface BuiltInEvents {
  [type: SubscriptionEventType]: SubscriptionEvent;
  'oem.access_context.changed.v1': AccessChangedEvent;
}

/** Of any schema version. */
export function isSubscriptionType(type: string): boolean {
  return /^oem\.subscription\..+\.v\d+$/.test(type);
}

export function isActivation(type: string): boolean {
  return /^oem\.subscription\.activated\.v\d+$/.test(type);
}

export function isTestEventId(eventId: string): boolean {
  return eventId.startsWith(TEST_EVENT_PREFIX);
}
