// Putting an event to wait, and making it due again. When a stream can move, one of its rows is always due soon.
import { type EventFacts, isUnfinished } from '../store/inbox-row';
import type { Stream } from '../store/subscriptions';
import { idsOf, type Processor, type StreamAccess, saveHead, saveRow } from './processor';
import { held, madeDue, RING_GRACE, stillHeld } from './transitions';
import type { Row, View } from './view';

/** False if the row was held already. */
export async function hold(processor: Processor, view: View, row: Row, why: 'gap' | 'behind'): Promise<boolean> {
  const now = processor.now();
  if (row.state === 'failed') return false;
  const next = held(row, why, processor.settings.gapWindow, now);
  if (row.state === 'held' && (why === 'gap' ? row.dueAt === next.dueAt : row.dueAt > now + RING_GRACE)) return false;
  await announceWait(processor, view, row);
  await saveRow(processor, row, next);
  if (row.state !== 'held') processor.report('event', { outcome: 'held', ...idsOf(row) });
  return true;
}

/**
 * Puts a row on the waiting list, before it stops being due. The head is written even if nothing in it changes. Anyone
 * who is about to move the stream is then overtaken, looks again, finds the row on the list and makes it due. If they
 * wrote first, this throws `Overtaken`.
 */
export async function announceWait(access: StreamAccess, view: View, row: Row): Promise<void> {
  if (row.state !== 'held') await access.subscriptions.startWaiting(row);
  const organizationId = view.head?.organizationId ?? row.organizationId;
  // A customer's events are found through the head, which may name another organization than this event does.
  if (row.organizationId && row.organizationId !== organizationId) await access.entries.link(row, row.organizationId);
  await saveHead(access, view, { organizationId });
}

/** Keeps holding a gap that is still open after `gapWindow`. `error` is what `reconcile` failed with. */
export async function raiseGapAlarm(
  processor: Processor,
  row: Row,
  error?: { readonly text: string; readonly logged: object },
): Promise<void> {
  processor.report('gap overdue', { ...idsOf(row), ...error?.logged }, { OverdueGaps: 1 });
  // If an operator has released or erased it meanwhile, that stands.
  await processor.inbox.save(row, stillHeld(row, processor.settings.gapWindow, processor.now(), error?.text));
}

/** Makes the lowest waiting event due, so that the stream goes on even if this process dies and no message is left. */
export async function wakeNext(access: StreamAccess, { waiting }: Stream, after?: EventFacts): Promise<void> {
  for (const { eventId } of waiting) {
    if (eventId === after?.eventId) continue;
    // Written even if it is due already, which stops a `hold` that is under way.
    const woken = await access.inbox.change(eventId, (row) =>
      isUnfinished(row) && row.state !== 'failed' ? madeDue(row, access.now()) : undefined,
    );
    if (woken) return;
  }
}

/** For an event that is no longer in the way. */
export async function leaveWaitingList(access: StreamAccess, stream: Stream, row: Row): Promise<void> {
  await wakeNext(access, stream, row);
  const mayBeListed = row.heldSince !== undefined || stream.waiting.some(({ eventId }) => eventId === row.eventId);
  if (mayBeListed) await access.subscriptions.stopWaiting(row);
}
