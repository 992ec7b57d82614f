// Gives the rows of release 0.1.0 their entries, flags and place in the index by time. `cdk deploy` is the whole upgrade.
import { undefinedOn } from '../errors';
import { isFailing } from '../queries/failing-events';
import type { Backfill, ControlState } from '../store/control';
import type { Stores } from '../store/stores';
import { enlist } from './enlist';
import { forEachRow, PASS_PAGE } from './pass';

/**
 * Longer than two sweeps can be apart, and shorter than a rollback and a deploy. After such a silence release 0.1.0
 * may have been running, so the backfill starts again.
 */
const MAX_SWEEP_SILENCE = 150_000;

/** The backfill as it counts now. */
export function backfillOf({ backfill, lastSweepAt = -Infinity }: ControlState, now: number): Backfill {
  return backfill && now - lastSweepAt <= MAX_SWEEP_SILENCE ? backfill : { stage: 'inbox', rowsRead: 0 };
}

/** Does one page, and says where the next begins. */
export async function backfillStep(stores: Stores, { stage, cursor, rowsRead }: Backfill): Promise<Backfill> {
  if (stage === 'inbox') {
    const { rows, next } = await stores.inbox.scanPage(PASS_PAGE, cursor);
    await forEachRow(rows, async (row) => {
      if (isFailing(row)) await stores.flags.raise('failing', row, row.retry.since);
      await enlist(stores, row);
    });
    return { stage: next ? stage : 'quarantine', cursor: next, rowsRead: rowsRead + rows.length };
  }
  if (stage === 'quarantine') {
    const { rows, next } = await stores.quarantine.scanPage(PASS_PAGE, cursor);
    await forEachRow(rows, (row) => stores.entries.addQuarantined(row));
    return { stage: next ? stage : 'indexes', cursor: next, rowsRead: rowsRead + rows.length };
  }
  return { stage: (await canReadIndexes(stores)) ? 'done' : stage, rowsRead };
}

/** CloudFormation does not wait for a new index to fill, and DynamoDB refuses to read one that is filling. */
async function canReadIndexes({ inbox, quarantine, entries }: Stores): Promise<boolean> {
  const first = (rows: AsyncIterable<unknown> | undefined): Promise<unknown> | undefined =>
    rows?.[Symbol.asyncIterator]().next();
  const readEach = async (): Promise<true> => {
    await first(inbox.arrivals({}, 1)[0]);
    await first(quarantine.arrivals('test', {}, 1));
    await entries.ofOrganization('#');
    return true;
  };
  return (await undefinedOn('ValidationException', readEach())) ?? false;
}
