// Serves a request to ask `reconcile` about a subscription whether or not it has a gap: an operator's, or the sweeper's
// for a lapse. It is asked once, and the request's row keeps what came of it.
import type { Subscription } from '../protocol/events';
import { type CheckResult, isUnfinished } from '../store/inbox-row';
import type { HeadFields } from '../store/subscriptions';
import { ask, type Reply, storeAnswer } from './ask';
import { finishCheck } from './finish';
import { wakeNext } from './hold';
import { hasLapsed } from './lapse';
import { endLease, insist, takeLease } from './lease';
import { canReconcile, type Runner } from './processor';
import { isForLapse } from './request';
import type { Row, View } from './view';

export async function check(runner: Runner, view: View, row: Row): Promise<void> {
  const head: HeadFields = view.head ?? {};
  const held = view.waiting.find(({ version }) => version > (head.version ?? -1));
  const known = await knownSummary(runner, head, held?.eventId);
  if (!known) return finishCheck(runner, view, row, { outcome: 'erased' });
  // A renewal may have been stored since the sweeper looked.
  if (isForLapse(row) && !hasLapsed(head, runner.settings.lapseWindow, runner.now())) {
    return finishCheck(runner, view, row, { outcome: 'not lapsed' });
  }
  if (!canReconcile(runner)) return finishCheck(runner, view, row, { outcome: 'no reconcile' });

  const leased = await takeLease(runner, view, { eventId: row.eventId, reconciling: true });
  const reply = await ask(runner, row, {
    reason: isForLapse(row) ? 'lapse' : 'operator',
    known,
    currentVersion: head.version,
    heldVersion: held?.version ?? known.resource_version + 1,
  });
  const [result, changes] = await insist(runner, () => useReply(runner, view, known, reply));
  await endLease(runner, leased, changes);
  await finishCheck(runner, view, row, result, reply.failure);
}

/** Undefined once the customer is erased. A subscription whose first event is still held is known by that event. */
async function knownSummary(
  { inbox }: Runner,
  head: HeadFields,
  heldId: string | undefined,
): Promise<Subscription | undefined> {
  if (head.summary !== undefined) return JSON.parse(head.summary);
  const event = heldId === undefined ? undefined : (await inbox.get(heldId))?.event;
  return event && JSON.parse(event).data;
}

/** Stores an answer that must run, and returns what came of the check and what changes in the head. */
async function useReply(
  runner: Runner,
  view: View,
  known: Subscription,
  { answer, failure, erased }: Reply,
): Promise<[CheckResult, HeadFields]> {
  if (!answer) return [{ outcome: erased ? 'erased' : failure ? 'error' : 'no answer' }, {}];
  const { version: current = -1, coveredTo = -1 } = view.head ?? {};
  const version = answer.resource_version;
  if (version < current) return [{ outcome: 'older', version }, {}];
  if (version === current) {
    // With another status it is stored, so that it is superseded and sets off the alarm for a contradiction.
    const agrees = answer.status === known.status;
    if (!agrees) await storeAnswer(runner, answer);
    return [{ outcome: agrees ? 'same' : 'other status', version }, { storedAt: runner.now() }];
  }
  // An event that waits at the answer's version brings that state itself.
  const eventId = (await waitingAt(runner, view, version)) ?? (await storeAnswer(runner, answer));
  await wakeNext(runner, view);
  return [{ outcome: 'newer', version, eventId }, { coveredTo: Math.max(coveredTo, version) }];
}

/** A view holds only the start of the waiting list, and the list may still name an event that has finished. */
async function waitingAt(
  { subscriptions, inbox }: Runner,
  { stream }: View,
  version: number,
): Promise<string | undefined> {
  for (const item of (await subscriptions.read(stream)).waiting) {
    if (item.version === version && isUnfinished(await inbox.get(item.eventId))) return item.eventId;
  }
  return undefined;
}
