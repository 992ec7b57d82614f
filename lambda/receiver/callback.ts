import type { CallbackContext, FailureNotice } from '../../core/callback-invocation';
import { isAwsCallError, loggable } from '../../core/errors';
import { timeForOnError } from '../../core/on-error';
import type { Json } from '../../core/protocol/body';
import { isId } from '../../core/protocol/built-in-schema';
import { checkAgainstHeaders } from '../../core/protocol/check-event';
import type { DeliveryHeaders } from '../../core/protocol/headers';
import { checkIssuedSchema, type IssuedSchemas } from '../../core/protocol/issued-schema';
import { isRefusal, orRefusal, Refusal } from '../../core/protocol/refusal';
import type { Success } from './outcome';

/** GoodVision waits 5 s for a callback's answer. This leaves half a second for the network. */
const ANSWER_WITHIN = 4500;

/** Lambda's names for a failure that the function's own code cannot catch, such as `Runtime.ExitError`. */
const OUTSIDE_THE_CODE = /^(Runtime|Function)\.\w+$/;

/** Calls the callbacks function once. Resolves to its result as JSON, or to Lambda's name for its failure. */
export type InvokeCallback = (payload: string, deadline: number) => Promise<{ body?: string; errorType?: string }>;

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
  const { eventId, deliveryId } = headers;
  const correlationId = [request.value.correlation_id].find(isId);
  const context: CallbackContext = { eventId, eventType: type, deliveryId, correlationId };
  const tellOnError = async (name: string, message: string): Promise<void> => {
    const notice: FailureNotice = { probe: 'load', failure: { name, message, context } };
    await invokeCallback(JSON.stringify(notice), now() + timeForOnError(deadline - now())).catch(() => {});
  };
  // The request goes as the text that came, so that every digit stays.
  const payload = `{"type":${JSON.stringify(type)},"request":${request.text},"context":${JSON.stringify(context)},"answerBy":${deadline}}`;
  const { body, errorType = '' } = await invokeCallback(payload, deadline).catch((error: unknown) => {
    const code = isAwsCallError(error, 'TimeoutError') ? 'callback_timeout' : 'callback_failed';
    throw new Refusal(code, 'callback', `has an unknown outcome (${loggable(error).error})`);
  });
  if (body === undefined) {
    if (OUTSIDE_THE_CODE.test(errorType))
      await tellOnError('CallbackCrashError', `The callback ended with ${errorType}.`);
    throw new Refusal('callback_failed', 'callback', 'threw or crashed');
  }
  const mistake = orRefusal(() => checkIssuedSchema(responseSchema, JSON.parse(body)));
  if (!isRefusal(mistake)) return { outcome: 'callback', body };
  await tellOnError('CallbackResultError', `In the callback's result, ${mistake.message}.`);
  throw new Refusal('callback_failed', `result.${mistake.field}`, mistake.problem);
}
