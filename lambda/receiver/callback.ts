import { isAwsCallError, loggable } from '../../core/errors';
import type { Json } from '../../core/protocol/body';
import { checkAgainstHeaders } from '../../core/protocol/check-event';
import type { DeliveryHeaders } from '../../core/protocol/headers';
import { checkIssuedSchema, type IssuedSchemas } from '../../core/protocol/issued-schema';
import { isRefusal, orRefusal, Refusal } from '../../core/protocol/refusal';
import type { Success } from './outcome';

/** GoodVision waits 5 s for a callback's answer. This leaves half a second for the network. */
const ANSWER_WITHIN = 4500;

/** Calls the callbacks function once. Resolves to its result as JSON, or to undefined if it failed. */
export type InvokeCallback = (payload: string, deadline: number) => Promise<string | undefined>;

interface CallbackSources {
  readonly schemas: IssuedSchemas;
  readonly invokeCallback?: InvokeCallback;
  now(): number;
}

export async function answerCallback(
  { schemas, invokeCallback, now }: CallbackSources,
  request: Json,
  headers: DeliveryHeaders,
  arrivedAt: number,
): Promise<Success> {
  const type = headers.eventType;
  const requestSchema = schemas.get(`${type}.request`);
  const responseSchema = schemas.get(`${type}.response`);
  if (!invokeCallback || !requestSchema || !responseSchema) {
    throw new Refusal('unknown_event_type', 'event_type', 'is a callback, and the callbacks prop is not set');
  }
  checkAgainstHeaders(request.value, headers);
  checkIssuedSchema(requestSchema, request.value);

  const deadline = arrivedAt + ANSWER_WITHIN;
  if (deadline <= now()) throw new Refusal('callback_timeout', 'callback', 'was not invoked: no time was left');
  const payload = `{"type":${JSON.stringify(type)},"request":${request.text}}`;
  const body = await invokeCallback(payload, deadline).catch((error: unknown) => {
    const code = isAwsCallError(error, 'TimeoutError') ? 'callback_timeout' : 'callback_failed';
    throw new Refusal(code, 'callback', `has an unknown outcome (${loggable(error).error})`);
  });
  if (body === undefined) throw new Refusal('callback_failed', 'callback', 'threw or crashed');
  const mistake = orRefusal(() => checkIssuedSchema(responseSchema, JSON.parse(body)));
  if (isRefusal(mistake)) throw new Refusal('callback_failed', `result.${mistake.field}`, mistake.problem);
  return { outcome: 'callback', body };
}
