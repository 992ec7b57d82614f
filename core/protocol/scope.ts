import { isId } from './built-in-schema';
import { type Environment, isTestEventId, TEST_PRODUCT, type WebhookEvent } from './events';
import { isObject, type JsonObject } from './exact-json';
import { Refusal } from './refusal';

/** The application, environment, products and customers whose events a receiver accepts. */
export interface Scope {
  readonly applicationId: string;
  readonly environment: Environment;
  readonly productCodes: readonly string[];
  readonly organizationIds: readonly string[] | 'any';
}

/** The customer that an event, valid or not, belongs to. */
export function organizationOf(event: JsonObject): string | undefined {
  return [isObject(event.data) && event.data.organization_id, event.tenant_id].find(isId);
}

export function checkEventScope(event: WebhookEvent, scope: Scope): void {
  if (isTestEventId(event.event_id)) {
    if (scope.environment !== 'sandbox') {
      throw new Refusal('out_of_scope', 'event_id', 'marks a test event, which only a sandbox takes');
    }
    const productCodes = [...scope.productCodes, TEST_PRODUCT];
    checkDataScope(event.data, { ...scope, productCodes, organizationIds: 'any' }, 'data.');
    return;
  }
  checkDataScope(event.data, scope, 'data.');
  if (event.data.organization_id == null) checkField('tenant_id', event.tenant_id, scope, 'organizationIds');
}

/** Checks each of the four fields that is present. A subscription has them all; other events may not. */
export function checkDataScope(data: JsonObject, scope: Scope, path = ''): void {
  checkField(`${path}open_platform_application_id`, data.open_platform_application_id, scope, 'applicationId');
  checkField(`${path}environment`, data.environment, scope, 'environment');
  checkField(`${path}product_code`, data.product_code, scope, 'productCodes');
  checkField(`${path}organization_id`, data.organization_id, scope, 'organizationIds');
}

function checkField(field: string, value: unknown, scope: Scope, prop: keyof Scope): void {
  const ours: unknown = scope[prop];
  if (value == null || (prop === 'organizationIds' && ours === 'any')) return;
  if (Array.isArray(ours) ? ours.includes(value) : ours === value) return;
  throw new Refusal('out_of_scope', field, `does not match the ${prop} prop`);
}
