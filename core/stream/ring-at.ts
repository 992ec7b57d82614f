import { loggable } from '../errors';
import type { Ringable } from '../store/queue';
import type { Runner } from './processor';

/** A longer wait is left to the sweeper, which comes every minute. */
const MAX_DELAY = 60_000;
/** Lambda cuts a chain of invocations that each cause the next at about 16. The sweeper then starts a new chain. */
const MAX_HOPS = 14;

/** Has another invocation go on at that time. Where it does not ring, or cannot, the sweeper will. */
export async function ringAt(runner: Runner, row: Ringable, time: number): Promise<void> {
  const delay = Math.max(time - runner.now(), 0);
  if (delay >= MAX_DELAY || runner.hops >= MAX_HOPS) return;
  await (delay > 0 ? runner.retries : runner.doorbell)
    .ring(row, { delay, hops: runner.hops + 1 })
    .catch((error: unknown) => runner.report('ring failed', { eventId: row.eventId, ...loggable(error) }));
}
