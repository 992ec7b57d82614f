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

const ID_FIELDS = ['event_id', 'resource_id', 'tenant_id', 'correlation_id'] as const;
const LOG_POLL = 25;
const MAX_LOG_POLLS = 40;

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
    events: Object.entries(events).map(([title, event]) => ({
      title,
      event: stringifyExact(event, 2),
      ids: ID_FIELDS.map((field) => JSON.stringify(event[field] ?? '')),
    })),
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
  receiver: Receiver,
  dev: DevSources,
  event: JsonObject,
  credentials: PerCredential<string>,
): Promise<SentDelivery> {
  const refusalsBefore = dev.refusalCount();
  const { status, text } = await dev.deliver(receiver.deployment.url, () => signedRequest(event, credentials));
  if (status === 0) throw new Problem('unreachable', `The receiver gave no answer (${text}). See gvhook dev's output.`);
  const version = event.resource_version;
  const code = status >= 300 ? /^\{"error":"(\w+)"\}$/.exec(text)?.[1] : undefined;
  return {
    eventId: String(event.event_id),
    version: typeof version === 'number' ? version : undefined,
    status,
    code,
    reason: code && (await loggedReason(receiver, dev, code, refusalsBefore)),
  };
}

/** The answer has only a code. The cause is in the receiver's log, which may reach `dev` a moment later. */
async function loggedReason(
  { sleep }: Receiver,
  dev: DevSources,
  code: string,
  refusalsBefore: number,
): Promise<string | undefined> {
  for (let polls = 0; polls < MAX_LOG_POLLS; polls++) {
    const since = dev.refusals().slice(0, dev.refusalCount() - refusalsBefore);
    const refusal = since.find((each) => each.code === code);
    if (refusal) return refusal.reason;
    await sleep(LOG_POLL);
  }
  return undefined;
}
