import { checkUsedFields, isBuiltInType } from './built-in-schema';
import { isSubscriptionType, type WebhookEvent } from './events';
import type { JsonObject } from './exact-json';
import { type DeliveryHeaders, HEADER } from './headers';
import { checkIssuedSchema, type IssuedSchemas } from './issued-schema';
import { Refusal } from './refusal';
import { checkEventScope, type Scope } from './scope';

/** Checks the event against its schema, and that its envelope and its `data` name the same resource and version. */
export function checkEventShape(event: JsonObject, schemas: IssuedSchemas): asserts event is WebhookEvent {
  const type = typeof event.event_type === 'string' ? event.event_type : '';
  const issued = /\.v\d+$/.test(type) && schemas.get(type);
  if (issued) checkIssuedSchema(issued, event);
  else if (!isBuiltInType(type)) throw new Refusal('unknown_event_type', 'event_type', 'has no schema');
  else if (event.schema_version !== '1') throw new Refusal('invalid_event', 'schema_version', 'must be "1"');
  checkUsedFields(event);
  if (!isSubscriptionType(type)) return;
  if (event.resource_id !== event.data.id) throw new Refusal('resource_mismatch', 'resource_id', 'is not data.id');
  if (event.resource_version !== event.data.resource_version) {
    throw new Refusal('resource_mismatch', 'resource_version', 'is not data.resource_version');
  }
}

/** Checks the schema, the headers and the scope. An event that is readmitted from the quarantine has no `headers`. */
export function checkEvent(event: JsonObject, scope: Scope, schemas: IssuedSchemas, headers?: DeliveryHeaders): void {
  checkEventShape(event, schemas);
  if (headers) checkAgainstHeaders(event, headers);
  checkEventScope(event, scope);
}

/** The id and type headers are not signed, so they must agree with the body, which is. */
export function checkAgainstHeaders(body: JsonObject, { eventId, eventType }: DeliveryHeaders): void {
  if ((body.event_id ?? eventId) !== eventId) {
    throw new Refusal('header_mismatch', 'event_id', `is not ${HEADER.eventId}`);
  }
  if ((body.event_type ?? eventType) !== eventType) {
    throw new Refusal('header_mismatch', 'event_type', `is not ${HEADER.eventType}`);
  }
}
