// An event that finishes under `retention` is made due for its end. This brings a new or shorter `retention` to the
// events that had finished before it.
import type { RetentionChange } from '../store/control';
import { type FinishedRow, type InboxRow, isFinished } from '../store/inbox-row';
import type { StreamStores } from '../store/stores';
import type { StreamAccess } from '../stream/processor';
import { underRetention } from '../stream/transitions';
import { forEachRow, PASS_PAGE } from './pass';

/** Time to notice a slip, such as 30 seconds for 30 days, and to deploy again. */
export const RETENTION_GRACE = 24 * 3_600_000;

/** The stored change, or a new one if `retention` is not what the sweeper last saw. */
export function retentionChange(
  stored: RetentionChange | undefined,
  retention: number | undefined,
  now: number,
): RetentionChange {
  if (stored && stored.retention === retention) return stored;
  const isLonger = retention === undefined || (Boolean(stored?.applied) && retention > (stored?.retention ?? Infinity));
  return { retention, before: stored?.applied ? stored.retention : stored?.before, seenAt: now, applied: isLonger };
}

/**
 * How long a row that has come due keeps its content. If an earlier `retention` made it due, the present one may be
 * a slip, which must not reach it during RETENTION_GRACE.
 */
export async function retentionFor(
  { control, settings, now }: StreamAccess,
  { finishedAt, dueAt }: FinishedRow,
): Promise<number | undefined> {
  const { retention } = settings;
  if (retention === undefined || dueAt === finishedAt + retention) return retention;
  const { applied, before = Infinity, seenAt } = retentionChange((await control.read()).retention, retention, now());
  if (applied || finishedAt >= seenAt) return retention;
  return Math.max(retention, Math.min(before, seenAt + RETENTION_GRACE - finishedAt));
}

/** Whether the row would keep its content for longer than `retention`, if nothing were done. */
export function outlasts(row: InboxRow, retention: number): row is FinishedRow {
  if (!isFinished(row) || row.event === undefined || row.unpublished) return false;
  return (row.dueAt ?? Infinity) > row.finishedAt + retention;
}

/** Does one page, and says where the next begins. */
export async function retentionStep(
  { inbox }: StreamStores,
  change: RetentionChange,
  now: number,
): Promise<RetentionChange> {
  const { retention = Infinity, cursor } = change;
  const { rows, next } = await inbox.scanPage(PASS_PAGE, cursor);
  await forEachRow(
    rows.filter((row) => outlasts(row, retention)),
    ({ eventId }) =>
      inbox.change(eventId, (row) => (outlasts(row, retention) ? underRetention(row, retention, now) : undefined)),
  );
  return { ...change, cursor: next, applied: !next };
}
