// Sets subscriptions' states without running a handler. Each state is a row, which the command itself commits.
import type { Json } from '../protocol/body';
import type { Subscription } from '../protocol/events';
import { contentDigest, parseExact, stringifyExact } from '../protocol/exact-json';
import { subscriptionKey } from '../store/entries';
import {
  IMPORTED,
  type InboxRow,
  inStreamOrder,
  isFinished,
  isFromGoodVision,
  isUnfinished,
  lastSetStateAt,
  RECONCILED,
} from '../store/inbox-row';
import { committed, confirmed, replaced, summaryIn } from '../stream/head-transitions';
import { look, type Row, type Snapshot } from '../stream/look';
import { inTheWayOf, isAhead, isTooLate } from '../stream/plan';
import { admitState } from '../stream/request';
import { madeDue, withHistory } from '../stream/transitions';
import { Overtaken, saveHead } from '../stream/writes';
import { commitByHand, mapWithProgress, type Operator, whenFree } from './operator';

interface ImportRequest {
  /** One for each subscription. */
  readonly summaries: readonly Json<Subscription>[];
  /** Set the state even where the stored version is the same or higher. */
  readonly replace?: boolean;
}

/** What an import will do to one subscription. */
export interface ImportChange {
  readonly subscriptionId: string;
  /** Null if it has no version yet. */
  readonly from: number | null;
  readonly to: number;
  /** It has no version, and the receiver already has a state or an event of it, so it is left out. */
  readonly isKnown?: true;
  /** The waiting events below the imported version, which will be superseded. */
  readonly passesOver: readonly string[];
  /** With `replace`: the superseded events above the imported version, which a replay will then run in full. */
  readonly toReplay: readonly string[];
  /** With `replace`: the highest version above the imported one that `onChange` may have been given. */
  readonly seenByOnChange?: number;
}

/** A state without a version cannot be ordered against anything, except another such state that it is to replace. */
function isKnownBetter({ head, rows }: Snapshot, version: number, replace = false): boolean {
  if (version !== 0) return false;
  return (head.version !== undefined && !(replace && head.version === 0)) || rows.some(isFromGoodVision);
}

function exactSummary({ text, value }: Json<Subscription>): Subscription {
  return { ...parseExact<Subscription>(text), resource_version: value.resource_version };
}

/**
 * A replace is done if the last one set this very state, and only GoodVision's events have followed it. To do it again
 * would take those back.
 */
async function isDone(
  operator: Operator,
  snapshot: Snapshot,
  summary: Subscription,
  replace = false,
): Promise<boolean> {
  const { head } = snapshot;
  const version = summary.resource_version;
  if (!replace) return !isAhead(head, { version });
  if (!head.replaced || head.contradiction || head.summary === undefined) return false;
  const { at } = head.replaced;
  const isInForce = (row: InboxRow): boolean =>
    row.eventType === RECONCILED ? row.version > version && !row.withdrawn : (lastSetStateAt(row) ?? -1) >= at;
  const rows = await rowsAbove(operator, snapshot, version - 1);
  const ours = rows.filter((row) => !isFromGoodVision(row) && isInForce(row));
  const digest = contentDigest(stringifyExact(summary));
  const isThisState = (row: InboxRow): boolean =>
    lastSetStateAt(row) === at && row.event !== undefined && contentDigest(summaryIn(row.event)) === digest;
  return ours.length > 0 && ours.every(isThisState);
}

/** The subscriptions that will change, and those without a version that will not. */
export async function planImport(operator: Operator, { summaries, replace }: ImportRequest): Promise<ImportChange[]> {
  const ids = (rows: readonly InboxRow[]): string[] => rows.map(({ eventId }) => eventId);
  const changes = await mapWithProgress(operator, 'Comparing', summaries, async (json): Promise<ImportChange[]> => {
    const summary = exactSummary(json);
    const { id: subscriptionId, resource_version: to } = summary;
    const snapshot = await look(operator, subscriptionKey(subscriptionId));
    const { version: from = null, offered = -1 } = snapshot.head;
    if (isKnownBetter(snapshot, to, replace))
      return [{ subscriptionId, from, to, isKnown: true, passesOver: [], toReplay: [] }];
    if (await isDone(operator, snapshot, summary, replace)) return [];
    const above = replace ? await rowsAbove(operator, snapshot, to) : [];
    const given = above.findLast((row) => row.state === 'processed' && row.eventType !== IMPORTED);
    const seen = Math.max(offered, given?.version ?? -1);
    return [
      {
        subscriptionId,
        from,
        to,
        passesOver: ids(inTheWayOf(snapshot).filter((row) => isTooLate({ version: to }, row))),
        toReplay: ids(above.filter((row) => row.state === 'superseded' && row.event && isFromGoodVision(row))),
        seenByOnChange: replace && seen > to ? seen : undefined,
      },
    ];
  });
  return changes.flat();
}

async function rowsAbove({ entries, inbox }: Operator, snapshot: Snapshot, version: number): Promise<InboxRow[]> {
  return (await inbox.getMany(await entries.ofStream(snapshot, version + 1, Infinity))).sort(inStreamOrder);
}

/** Returns how many subscriptions it changed. */
export async function carryOutImport(operator: Operator, request: ImportRequest, by: string): Promise<number> {
  const changed = await mapWithProgress(operator, 'Importing', request.summaries, (json) =>
    importOne(operator, exactSummary(json), by, request.replace),
  );
  return changed.filter(Boolean).length;
}

function importOne(operator: Operator, summary: Subscription, by: string, replace = false): Promise<boolean> {
  const version = summary.resource_version;
  let row: Row | undefined;
  return whenFree(operator, subscriptionKey(summary.id), async (snapshot) => {
    const { head, rows } = snapshot;
    // An erase has overtaken an earlier attempt, and stands.
    if (row && (await operator.inbox.get(row.eventId))?.event === undefined) return false;
    if (isKnownBetter(snapshot, version, replace) || (await isDone(operator, snapshot, summary, replace))) {
      // The operator vouches for the stored version, so the wait for a lapse starts again.
      if (head.version === version && head.summary)
        await saveHead(operator, snapshot, { ...confirmed(operator.now()), imported: true });
      return false;
    }
    // The snapshot does not show the withdrawals, so it no longer holds.
    if (replace && (await withdrawAnswers(operator, snapshot, version, by)) > 0) throw new Overtaken();
    row ??= await admitState(operator, IMPORTED, summary, by);
    const cleared = replace ? replaced(head, operator.now(), by) : {};
    const at = cleared.replaced?.at ?? operator.now();
    const commit = committed({ ...head, ...cleared }, row, { advances: true, stale: false }, { at });
    await commitByHand(operator, snapshot, row, { ...cleared, ...commit });
    await operator.doorbell.ringAll(rows.filter((each) => each.withdrawn && isUnfinished(each)));
    return true;
  });
}

/** An answer from `reconcile` above the true version was wrong, and would undo the import if it ran. Returns how many. */
async function withdrawAnswers(operator: Operator, snapshot: Snapshot, version: number, by: string): Promise<number> {
  const above = await rowsAbove(operator, snapshot, version);
  const answers = above.filter((row) => row.eventType === RECONCILED && !row.withdrawn);
  const at = operator.now();
  for (const { eventId } of answers) {
    await operator.inbox.change(eventId, (row) =>
      withHistory<InboxRow>({ ...(isFinished(row) ? row : madeDue(row, at)), withdrawn: true }, 'withdrawn', {
        at,
        by,
      }),
    );
  }
  return answers.length;
}
