// Turns what an earlier release stored into today's rows, as they are read. Nothing here writes. Release 0.2.0 also
// runs beside this one during a deploy, so any row may be one of its.
//
// Its waiting list, the rows beside a head, is never read: each event on it has an entry too.
import { checkSubscription } from '../protocol/built-in-schema';
import { isSubscriptionType } from '../protocol/events';
import { isRefusal, orRefusal } from '../protocol/refusal';
import { type InboxRow, isOfSubscription, isUnfinished, subscriptionStream } from '../store/inbox-row';
import type { SeenHead } from '../store/subscriptions';
import type { Stored, Table } from '../store/table';

/** `running` was 0.1.0's lease. 0.2.0 stored when a hold ends, and which events may pass a gap. */
type OldRow = InboxRow & { readonly running?: unknown; readonly holdUntil?: number; readonly pastGap?: boolean };

type OldHead = SeenHead & { readonly twins?: unknown };

/** The table, with every whole row that it returns upgraded. */
export function upgrading<Row>(table: Table<Row>, upgrade: (row: never) => unknown): Table<Row> {
  const read = (row: Stored<Row>): Stored<Row> => upgrade(row as never) as Stored<Row>;
  const readPage = async (page: ReturnType<Table<Row>['scan']>): typeof page => {
    const { rows, next } = await page;
    return { rows: rows.map(read), next };
  };
  return {
    get: (key) => table.get(key).then((row) => row && read(row)),
    getMany: async (keys) => (await table.getMany(keys)).map(read),
    query: (...args) => (args[0].index ? table.query(...args) : readPage(table.query(...args))),
    scan: (...args) => readPage(table.scan(...args)),
    replace: (...args) => table.replace(...args),
    delete: (key) => table.delete(key),
  };
}

export function upgradeRow({ running, holdUntil, ...row }: OldRow): InboxRow {
  if (isUnfinished(row)) {
    if (!isMisfiledAsNotice(row)) return row;
    // What it was allowed as a notice does not hold among the subscription's events.
    const { pastGap, failsAlone, ...rest } = row;
    return { ...rest, stream: subscriptionStream(row.resourceId) };
  }
  return row.setStateAt ? row : { ...row, setStateAt: row.state === 'superseded' ? [] : 'unknown' };
}

/** Release 0.1.0 took a subscription event for a notice unless its type ended in `.v1`, and left the state as it was. */
export function isMisfiledAsNotice(row: InboxRow): boolean {
  const { event } = row;
  if (event === undefined || isOfSubscription(row) || !isSubscriptionType(row.eventType)) return false;
  return !isRefusal(orRefusal(() => checkSubscription(JSON.parse(event).data)));
}

/** Release 0.2.0 copies `contradiction` unchanged when it moves the version, and lets `offered` pass a gap. */
export function upgradeHead({ twins, ...head }: OldHead): SeenHead {
  const { contradiction, ...settled } = head;
  return coveringBelow(contradiction?.version === head.version ? head : settled, head.offered ?? 0);
}

/** Earlier releases marked the event that may pass a gap, where we mark the head. */
export function withOldGapMarks(head: SeenHead, rows: readonly OldRow[]): SeenHead {
  const marked = rows.filter((row) => row.pastGap && isUnfinished(row) && isOfSubscription(row));
  return marked.reduce((covered, { version }) => coveringBelow(covered, version), head);
}

function coveringBelow(head: SeenHead, version: number): SeenHead {
  return version - 1 > Math.max(head.version ?? 0, head.coveredTo ?? 0) ? { ...head, coveredTo: version - 1 } : head;
}
