// Gives the rows of release 0.1.0 their entries, flags and place in the index by time. The sweeper does it a page at a
// time, once. `cdk deploy` is the whole upgrade.
import { undefinedOn } from '../errors';
import { isFailing } from '../queries/failing-events';
import type { Backfill, ControlState } from '../store/control';
import { indexedByTime } from '../store/inbox';
import { type InboxRow, isEvent, isFinished, isOfSubscription } from '../store/inbox-row';
import type { Stores } from '../store/stores';
import { withOwner } from '../stream/head-transitions';
import { madeDue } from '../stream/transitions';
import { forEachRow, PASS_PAGE } from '../sweeper/pass';
import { isMisfiledAsNotice } from './old-rows';

type Backfiller = Stores & { now(): number };

export function backfillOf({ backfill }: ControlState): Backfill {
  return backfill ?? { stage: 'inbox', rowsRead: 0 };
}

/** Until then the indexes and entries may lack an event, so a question is answered by a scan. */
export async function areIndexesComplete({ control }: Pick<Stores, 'control'>): Promise<boolean> {
  return backfillOf(await control.read()).stage === 'done';
}

/**
 * Comes before the first ring and the first page. A stream is ordered by its entries, so the unfinished events cannot
 * wait until the scan reaches them.
 */
export async function startBackfill(stores: Backfiller): Promise<Backfill> {
  const eventIds: string[] = [];
  for await (const { eventId } of stores.inbox.withWork()) eventIds.push(eventId);
  await forEachRow(eventIds, async (eventId) => enlist(stores, await stores.inbox.get(eventId)));
  const backfill = backfillOf({});
  await stores.control.set('backfill', backfill);
  return backfill;
}

/** Does one page, and says where the next begins. */
export async function backfillStep(stores: Backfiller, { stage, cursor, rowsRead }: Backfill): Promise<Backfill> {
  if (stage === 'inbox') {
    const { rows, next } = await stores.inbox.scanPage(PASS_PAGE, cursor);
    await forEachRow(rows, (row) => enlist(stores, row));
    return { stage: next ? stage : 'quarantine', cursor: next, rowsRead: rowsRead + rows.length };
  }
  if (stage === 'quarantine') {
    const { rows, next } = await stores.quarantine.scanPage(PASS_PAGE, cursor);
    await forEachRow(rows, (row) => stores.entries.addQuarantined(row));
    return { stage: next ? stage : 'indexes', cursor: next, rowsRead: rowsRead + rows.length };
  }
  return { stage: (await canReadIndexes(stores)) ? 'done' : stage, rowsRead };
}

/** The key in the index by time is written last, so a row that has it needs nothing. */
async function enlist(stores: Backfiller, row: InboxRow | undefined): Promise<void> {
  if (!row || row.timeShard !== undefined || !isEvent(row)) return;
  if (isFailing(row)) await stores.flags.raise('failing', row, row.retry.since);
  await flagIfMisfiled(stores, row);
  await stores.entries.addWithLink(row);
  const head = isFinished(row) || !isOfSubscription(row) ? undefined : await stores.subscriptions.head(row.stream);
  if (head && !head.organizationId) await stores.subscriptions.saveHead(row.stream, head, withOwner(head, row));
  // Its stream may have moved on without seeing it.
  await stores.inbox.change(row.eventId, (found) =>
    indexedByTime(found.state === 'held' ? madeDue(found, stores.now()) : found),
  );
}

/** So that `doctor` asks for a replay, which moves the state. */
export async function flagIfMisfiled({ flags }: Pick<Stores, 'flags'>, row: InboxRow): Promise<void> {
  if (isFinished(row) && isMisfiledAsNotice(row)) await flags.raise('misfiled', row, row.receivedAt);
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
