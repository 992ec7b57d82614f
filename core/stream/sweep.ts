import type { Inbox } from '../store/inbox';
import { RING_GRACE } from '../store/inbox-row';
import type { Doorbell } from '../store/queue';
import type { Report } from '../telemetry';

/** More rings would only repeat those that are waiting in a queue this deep. */
export const DEEP_QUEUE = 1000;
/** For each lane, in one sweep. */
const MAX_RINGS = 5000;
const MAX_COUNTED_FAILURES = 1000;

export interface Sweeper {
  readonly inbox: Inbox;
  readonly doorbell: Doorbell;
  /** Whether `retention` is set. */
  readonly expires: boolean;
  readonly report: Report;
  now(): number;
}

/** Rings for the rows that are due, oldest first. It writes nothing: only the processor moves a row on. */
export async function sweep({ inbox, doorbell, expires, report, now }: Sweeper): Promise<void> {
  const startedAt = now();
  const depth = await doorbell.depth();
  const room = depth < DEEP_QUEUE ? MAX_RINGS : 0;
  // At least one, to learn how far behind we are.
  const due = await inbox.due('work', startedAt, Math.max(room, 1));
  const failed = await inbox.failed(MAX_COUNTED_FAILURES);
  const expiring = expires && due.length < room ? await inbox.due('expiry', startedAt, MAX_RINGS) : [];
  const rings = [...due.slice(0, room), ...expiring];
  // However often sweeps run, each ring gets its time to arrive before the next for the same row.
  await doorbell.ringAll(rings, ({ dueAt }) => `${dueAt} ${Math.floor((startedAt - dueAt) / RING_GRACE)}`);

  const oldestDueAge = (startedAt - (due[0]?.dueAt ?? startedAt)) / 1000;
  report(
    'sweep',
    { rung: rings.length, depth },
    { Sweeps: 1, FailedEvents: failed.length, OldestDueAge: oldestDueAge },
  );
}
