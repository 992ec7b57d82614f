import middy from '@middy/core';
import type { Context } from 'aws-lambda';
import type { GatewayEvent, GatewayResult } from '../../core/aws/api-gateway';
import type { ProbeRequest } from '../../core/probe';
import { answerChallenge, isChallenge } from '../../core/protocol/challenge';
import { Refusal } from '../../core/protocol/refusal';
import type { RecheckRequest } from '../../core/recheck';
import { toDelivery } from './gateway';
import type { Success, Trace } from './outcome';
import { acknowledge, refuse } from './respond';

interface Invocation extends GatewayEvent {
  readonly trace: Trace;
}

const loadDeliveries = (): Promise<typeof import('./deliveries')> => import('./deliveries');

async function answer(event: Invocation): Promise<Success> {
  const delivery = toDelivery(event);
  if (isChallenge(delivery)) return { outcome: 'challenge', body: answerChallenge(delivery.body) };
  return (await loadDeliveries()).receiveDelivery(delivery, event.trace);
}

const answerGateway = middy<Invocation, unknown>(answer, {
  timeoutEarlyInMillis: 500,
  timeoutEarlyResponse: () => {
    throw new Refusal('store_unavailable', 'request', 'ran out of time');
  },
})
  .after(({ event, response }) => acknowledge(response as Success, event.trace))
  .onError(({ event, error }) => refuse(error, event.trace));

export async function handler(
  event: GatewayEvent | RecheckRequest | ProbeRequest,
  context: Context,
): Promise<GatewayResult | object> {
  if ('recheck' in event) return (await loadDeliveries()).recheck(event.recheck);
  if ('probe' in event) return (await import('./probe')).answerProbe(event);
  return answerGateway({ ...event, trace: {} }, context) as Promise<GatewayResult>;
}
