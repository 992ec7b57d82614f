// Plays GoodVision's side for the page, under `gvhook dev`.
import { parseBody } from '../../core/protocol/body';
import type { PerCredential } from '../../core/protocol/credential-names';
import { TEST_EVENT_PREFIX } from '../../core/protocol/events';
import { type JsonObject, parseExact, stringifyExact } from '../../core/protocol/exact-json';
import { membershipEvent, uniqueId } from '../../core/protocol/example';
import { isHeaderValue } from '../../core/protocol/headers';
import { isRefusal, orRefusal } from '../../core/protocol/refusal';
import { signedRequest } from '../../core/protocol/signer';
import type { Samples, SentDelivery } from '../api';
import { madeUpSubscription, newOrigin } from './made-up';
import { Problem } from './problem';
import type { DevSources, Receiver } from './sources';
import { CANCELLED, STORIES } from './stories';

export async function samples(receiver: Receiver): Promise<Samples> {
  const { organizationId, eventAt } = await madeUpSubscription(receiver, 'sample', newOrigin(receiver));
  const activation = eventAt({ version: 1 });
  const events = {
    Activation: activation,
    Cancellation: eventAt({ version: 2, data: CANCELLED }),
    'Membership change': membershipEvent({ tenant_id: organizationId, occurred_at: activation.occurred_at }),
    'Test event': { ...activation, event_id: uniqueId(TEST_EVENT_PREFIX) },
  };
  return {
    events: Object.entries(events).map(([title, event]) => ({ title, event: stringifyExact(event, 2) })),
    stories: STORIES.map(({ name, title, lesson }) => ({ name, title, lesson })),
  };
}

export async function send(receiver: Receiver, dev: DevSources, typed: string): Promise<SentDelivery> {
  const body = orRefusal(() => parseBody(Buffer.from(typed)));
  if (isRefusal(body)) throw new Problem('bad request', `The event ${body.problem}.`);
  const unfit = ['event_id', 'event_type'].find((field) => !isHeaderValue(body.value[field]));
  if (unfit)
    throw new Problem('bad request', `The event needs an ${unfit} of printable ASCII without a comma, for its header.`);
  return deliver(receiver, dev, parseExact(body.text), await dev.credentials());
}

export async function deliver(
  { deployment }: Receiver,
  dev: DevSources,
  event: JsonObject,
  credentials: PerCredential<string>,
): Promise<SentDelivery> {
  const { status, text } = await dev.deliver(deployment.url, () => signedRequest(event, credentials));
  if (status === 0) throw new Problem('unreachable', `The receiver gave no answer (${text}). See gvhook dev's output.`);
  const version = event.resource_version;
  return {
    eventId: String(event.event_id),
    version: typeof version === 'number' ? version : undefined,
    status,
    code: status >= 300 ? /^\{"error":"(\w+)"\}$/.exec(text)?.[1] : undefined,
  };
}
