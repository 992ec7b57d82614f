import { type InboxRow, noted, RING_GRACE } from '../store/inbox-row';
import type { Waiting } from '../store/subscriptions';
import type { Failure } from './attempt';
import { idsOf, type Processor, type Row, saveRow } from './processor';

/** A row behind another is woken when its turn comes. This is only a safety net. */
const RECHECK_BEHIND = 3_600_000;
const MAX_RECHECK_GAP = 5 * 60_000;

/** Holds the lowest event until its gap's time is up. */
export async function hold(processor: Processor, row: Row): Promise<void> {
  if (row.state === 'held' && (row.dueAt ?? 0) >= (row.holdUntil ?? 0)) return;
  await saveHeld(processor, row, (holdUntil, now) => Math.max(holdUntil, now));
}

/** Holds an event that is not the lowest of its stream. False if there was nothing to change. */
export async function waitBehind(processor: Processor, row: Row, sweptTo: number): Promise<boolean> {
  if (row.state === 'failed' || (row.state === 'held' && (row.dueAt ?? 0) > sweptTo)) return false;
  await saveHeld(processor, row, (holdUntil, now) => (holdUntil > now ? holdUntil : now + RECHECK_BEHIND));
  return true;
}

async function saveHeld(
  processor: Processor,
  row: Row,
  dueAt: (holdUntil: number, now: number) => number,
): Promise<void> {
  const now = processor.now();
  const { heldSince = now, holdUntil = now + processor.settings.gapWindow } = row;
  const held: InboxRow = { ...row, state: 'held', heldSince, holdUntil, dueAt: dueAt(holdUntil, now) };
  if (row.state === 'held') {
    await saveRow(processor, row, held);
    return;
  }
  // The waiting item comes first: a held row without one would never get its turn.
  await processor.subscriptions.startWaiting(row);
  await saveRow(processor, row, noted(held, { at: now, what: 'held' }));
  processor.report('event', { outcome: 'held', ...idsOf(row) });
}

/** Makes a waiting event due, so that the stream goes on even if this process dies and its message is lost. */
export async function wake({ inbox, now }: Processor, waiting: Waiting | undefined): Promise<void> {
  if (!waiting) return;
  const dueAt = now() + RING_GRACE;
  await inbox.change(waiting.eventId, (row) =>
    row.state === 'held' && (row.dueAt ?? 0) > dueAt ? { ...row, dueAt } : undefined,
  );
}

/** Keeps holding an overdue gap, and comes back often enough to keep the alarm on. */
export async function raiseGapAlarm(processor: Processor, row: Row, failure?: Failure): Promise<void> {
  processor.report('gap overdue', { ...idsOf(row), ...failure?.logged }, { OverdueGaps: 1 });
  const holdUntil = processor.now() + Math.min(processor.settings.gapWindow, MAX_RECHECK_GAP);
  await saveRow(processor, row, { ...row, holdUntil, dueAt: holdUntil, running: undefined, error: failure?.text });
}
