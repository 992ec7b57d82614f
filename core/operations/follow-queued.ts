// What came of the events that an action has queued.
import { count } from '../count';
import { inBatches } from '../queries/merge';
import { type InboxRow, isUnfinished } from '../store/inbox-row';
import { BATCH } from '../store/table';
import { firstFew } from '../text-lines';
import type { Operator } from './operator';
import type { Report } from './proposals';
import { isUntried } from './requests';

const POLL = 500;
/** After this long without one event being tried, the rest are reported as still queued. */
const PATIENCE = 60_000;

/** Waits until the handlers have tried each once. It does not wait during a pause. */
export async function followQueued(operator: Operator, eventIds: readonly string[]): Promise<Report> {
  const tally = new Map<string, number>();
  let [ok, isWaiting] = [true, false];
  const label = `Queued ${count(eventIds.length, 'event')}. Waiting for the handlers`;
  await operator.progress(label, eventIds.length, async (tick) => {
    for await (const { row, isPaused } of onceTried(operator, eventIds)) {
      const fate = fateOf(row, isPaused);
      tally.set(fate, (tally.get(fate) ?? 0) + 1);
      if (hasFailed(row)) ok = false;
      else if (isUnfinished(row)) isWaiting = true;
      tick();
    }
  });
  const commonestFirst = [...tally].sort(([, a], [, b]) => b - a);
  const lines = firstFew(commonestFirst, (shown) => shown.map(([fate, times]) => `${count(times, 'event')} ${fate}`));
  return { ok, isWaiting, lines };
}

async function* onceTried(
  { inbox, control, now, sleep }: Operator,
  eventIds: readonly string[],
): AsyncIterable<{ readonly row: InboxRow; readonly isPaused: boolean }> {
  let movedAt = now();
  for await (let waiting of inBatches(eventIds, BATCH)) {
    for (;;) {
      const [rows, { pauses }] = await Promise.all([inbox.getMany(waiting), control.read()]);
      const isPaused = pauses?.current !== undefined;
      if (!rows.every(isUntried)) movedAt = now();
      const awaited = isPaused || now() - movedAt > PATIENCE ? [] : rows.filter(isUntried);
      for (const row of rows) if (!awaited.includes(row)) yield { row, isPaused };
      if (awaited.length === 0) break;
      waiting = awaited.map(({ eventId }) => eventId);
      await sleep(POLL);
    }
  }
}

function hasFailed(row: InboxRow): boolean {
  return isUnfinished(row) && row.state !== 'held' && row.retry !== undefined;
}

function fateOf(row: InboxRow, isPaused: boolean): string {
  if (hasFailed(row)) return `failed${row.state === 'failed' ? '' : ', and will be retried'}: ${row.error}`;
  if (row.state === 'held') return 'held, behind an earlier version.';
  if (row.state !== 'pending') return `${row.state}.`;
  return isPaused ? 'waiting until the handlers are resumed.' : 'still waiting for the processor.';
}
