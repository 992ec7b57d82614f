import { loggable } from '../../core/errors';
import { type Keys, openBody, verifySignature, verifyToken } from '../../core/protocol/authenticate';
import type { Json } from '../../core/protocol/body';
import { isId } from '../../core/protocol/built-in-schema';
import { checkEvent } from '../../core/protocol/check-event';
import { AGENT_ACTION, isTestEventId, type WebhookEvent } from '../../core/protocol/events';
import {
  checkTimestamp,
  type DeliveryHeaders,
  HEADER,
  isHeaderValue,
  OWN_NONCE_PREFIX,
  readHeaders,
  readSignatureHeaders,
} from '../../core/protocol/headers';
import type { IssuedSchemas } from '../../core/protocol/issued-schema';
import { isRefusal, orRefusal, REFUSAL_STATUS, Refusal } from '../../core/protocol/refusal';
import { checkBodySize } from '../../core/protocol/request';
import { isWellFormedSignature, signatureMatches } from '../../core/protocol/signature';
import type { ReceiverSettings } from '../../core/settings';
import type { Entries } from '../../core/store/entries';
import type { Inbox } from '../../core/store/inbox';
import { isFinished } from '../../core/store/inbox-row';
import type { Nonces } from '../../core/store/nonces';
import { type Quarantine, type QuarantineRow, quarantineRow } from '../../core/store/quarantine';
import type { Doorbell } from '../../core/store/queue';
import { received } from '../../core/stream/transitions';
import { answerCallback, type InvokeCallback } from './callback';
import type { Keyring } from './keyring';
import type { Delivery, Success, Trace } from './outcome';

export interface Receiver {
  readonly settings: ReceiverSettings;
  readonly schemas: IssuedSchemas;
  readonly keyring: Keyring;
  readonly nonces: Nonces;
  readonly inbox: Inbox;
  readonly entries: Entries;
  readonly quarantine: Quarantine;
  readonly doorbell: Pick<Doorbell, 'ring'>;
  readonly invokeCallback?: InvokeCallback;
  /** Hears that a signature has matched, and so that a ring is likely to follow. */
  readonly onSigned?: () => void;
  now(): number;
}

/**
 * Stores a delivery or refuses it. GoodVision does not resend after a 4xx, so a signed request that is refused and not
 * kept is recorded as dropped. The entry has already answered any challenge, which must not wait for the SDK to load.
 */
export async function receive(receiver: Receiver, delivery: Delivery, trace: Trace): Promise<Success> {
  try {
    return await checkAndStore(receiver, delivery, trace);
  } catch (error) {
    if (isRefusal(error) && REFUSAL_STATUS[error.code] < 500 && trace.signed && !trace.quarantined && !trace.known) {
      // If this write fails the answer is 503, and GoodVision tries again.
      await receiver.quarantine.recordDropped(delivery, error, receiver.now());
      trace.dropped = true;
    }
    throw error;
  }
}

/** The checks are in the order of GoodVision's guide. */
async function checkAndStore(receiver: Receiver, delivery: Delivery, trace: Trace): Promise<Success> {
  const { settings, keyring, nonces, now } = receiver;
  const keys = keyring.keys((name) => {
    trace.previousSecret = name;
  });

  const headers = orRefusal(() => {
    checkBodySize(delivery.body);
    return readHeaders(delivery);
  });
  if (isRefusal(headers)) {
    trace.signed = await isSignedAndNew(receiver, keys, delivery);
    if (trace.signed) trace.eventId = [delivery.headers[HEADER.eventId.toLowerCase()]].find(isHeaderValue);
    throw headers;
  }
  trace.deliveryId = headers.deliveryId;
  trace.eventId = headers.eventId;
  checkTimestamp(headers.timestamp, now());

  // The signature comes before any write, so that a stranger can neither fill the table nor use up a nonce.
  await checkSignature(keys, headers, delivery, trace);
  receiver.onSigned?.();

  // While the nonce is written, look whether an operator has changed the credentials. If so, the key that matched above
  // may be retired, so the signature is checked again.
  const keysChanged = keyring.catchUp();
  const reserved = await nonces.reserve(headers.nonce, now()).finally(() => keysChanged);
  if (!reserved) throw new Refusal('replayed_nonce', HEADER.nonce, 'was used before');
  if (await keysChanged) await checkSignature(keys, headers, delivery, trace);
  trace.signed = true;

  // What has matched is proved even if a later check fails. It is recorded while the event is stored.
  const prove = async (): Promise<void> => {
    if (!headers.nonce.startsWith(OWN_NONCE_PREFIX)) await keyring.prove(keys.matched);
  };
  let event: Json;
  try {
    event = await verifyToken(keys, await openBody(keys, delivery.body, settings.encrypted));
  } catch (error) {
    await prove();
    throw error;
  }
  const proving = prove();
  return accept(receiver, event, headers, delivery, trace).finally(() => proving);
}

/**
 * Whether a request that is refused for its size or its headers came from GoodVision. The body is hashed and never
 * parsed. A mismatch is no refusal of its own, so a stranger's request sets off no alarm about the secret.
 */
async function isSignedAndNew({ keyring, nonces, now }: Receiver, keys: Keys, delivery: Delivery): Promise<boolean> {
  const headers = orRefusal(() => readSignatureHeaders(delivery));
  if (isRefusal(headers) || isRefusal(orRefusal(() => checkTimestamp(headers.timestamp, now())))) return false;
  const matches = (): Promise<boolean | undefined> =>
    keys.tryVersions('signing-secret', (key) => signatureMatches(key, headers, delivery.body));
  if (!(await matches())) return false;
  // The key that matched may have been retired since it was cached.
  if ((await keyring.catchUp()) && !(await matches())) return false;
  return nonces.reserve(headers.nonce, now());
}

async function checkSignature(keys: Keys, headers: DeliveryHeaders, { body }: Delivery, trace: Trace): Promise<void> {
  try {
    await verifySignature(keys, headers, body);
  } catch (error) {
    trace.plausibleSignature = isWellFormedSignature(headers.signature);
    throw error;
  }
}

/** Answers, stores or quarantines an event that is known to be GoodVision's. */
async function accept(
  receiver: Receiver,
  event: Json,
  headers: DeliveryHeaders,
  delivery: Delivery,
  trace: Trace,
): Promise<Success> {
  const { settings, schemas, now } = receiver;
  trace.correlationId = [event.value.correlation_id].find(isId);
  if (headers.eventType === AGENT_ACTION) return answerCallback(receiver, event, headers, delivery.arrivedAt);

  try {
    checkEvent(event.value, settings, schemas, headers);
    if (!isTestEventId(headers.eventId)) return await admit(receiver, event as Json<WebhookEvent>, headers, trace);
  } catch (error) {
    if (!isRefusal(error)) throw error;
    // GoodVision does not resend after a 4xx, so the quarantine may hold the only copy of this event. One that the
    // inbox knows needs no second copy, which would also bring back what an erase has removed.
    const eventId = event.value.event_id;
    if (isHeaderValue(eventId) && (await receiver.inbox.knows(eventId, event.text))) {
      trace.known = true;
    } else {
      await keep(receiver, quarantineRow(event, headers, now(), error));
      trace.quarantined = true;
    }
    throw error;
  }
  await keep(receiver, quarantineRow(event, headers, now()));
  return { outcome: 'test' };
}

/** The entry comes first: nothing would give it to a row that a crash had left without one. */
async function keep({ entries, quarantine }: Receiver, row: QuarantineRow): Promise<void> {
  await entries.addQuarantined(row);
  await quarantine.add(row);
}

async function admit(
  { inbox, entries, doorbell, now }: Receiver,
  event: Json<WebhookEvent>,
  { deliveryId }: DeliveryHeaders,
  trace: Trace,
): Promise<Success> {
  const admission = await inbox.admit(received(event, deliveryId, now()));
  if (admission.outcome === 'conflict')
    throw new Refusal('conflicting_event', 'event_id', 'is known with other content');

  const { row } = admission;
  if (!isFinished(row)) {
    // The row is due, so the sweeper rings for it if this fails.
    const ring =
      row.state === 'pending' &&
      doorbell.ring(row).catch((error: unknown) => {
        trace.ringError = loggable(error).error;
      });
    // No acknowledgement without the entry. A duplicate writes it too: the first attempt may have failed just here.
    await entries.add(row).finally(() => ring);
  }
  return { outcome: admission.outcome === 'new' ? 'accepted' : 'duplicate' };
}
