// Drops the content of one customer's events, summaries and quarantined events. It scans, since it must be complete.

import { isSubscriptionType } from '../protocol/events';
import { RECEIVER_TIMEOUT } from '../settings';
import { keyOfStream } from '../store/entries';
import type { Erasure } from '../store/erasures';
import {
  type EmptiedRow,
  type InboxRow,
  isRequest,
  isUnfinished,
  lastSetStateAt,
  RECONCILED,
  subscriptionStream,
} from '../store/inbox-row';
import type { QuarantineRow } from '../store/quarantine';
import { isHead } from '../store/subscriptions';
import { WITHOUT_SUMMARY } from '../stream/head-transitions';
import type { Seen } from '../stream/look';
import { emptied, type Moment, noLongerDue } from '../stream/transitions';
import { moveHead } from '../stream/writes';
import { collect, mapWithProgress, type Operator, whenFree } from './operator';

/** Any delivery that began before an older event was stored has ended, with room for two machines' clocks. */
const RECENT = 4 * RECEIVER_TIMEOUT;

/** A row with content in it, and when that content first reached us. */
interface Found {
  readonly stream: string;
  readonly eventId?: string;
  readonly since: number;
}

/** Whether a customer's content that reached us at `since` is to be erased. */
export type Covers = (organizationId: string | undefined, since: number) => boolean;

interface Content {
  readonly events: readonly Found[];
  readonly subscriptions: readonly Found[];
  readonly quarantined: readonly QuarantineRow[];
  /** Streams with events that have no content. If an erase was stopped, a processor may still hold one in memory. */
  readonly emptiedStreams: readonly string[];
  /** When the inbox took the last of the events, with or without content. */
  readonly lastArrival: number;
}

interface ErasePlan extends Content {
  readonly organizationId: string;
}

const allOf =
  (organizationId: string): Covers =>
  (id) =>
    id === organizationId;

/** When it first reached us, which for a readmitted event is before its `receivedAt`. */
export function contentSince({ history }: InboxRow): number {
  return history[0]?.at ?? 0;
}

export function wasErased({ event, history }: InboxRow): boolean {
  return event === undefined && history.some(({ what }) => what === 'erased');
}

/** A summary is as old as the row that it came from, however late that row ran or the state was confirmed. */
function coversSummary(covers: Covers, { head, rows }: Pick<Seen, 'head' | 'rows'>): boolean {
  if (covers(head.organizationId, head.storedAt ?? 0)) return true;
  const sources = rows.filter(
    (row) => row.version === head.version && (lastSetStateAt(row) ?? -1) >= (head.replaced?.at ?? 0),
  );
  const isCovered = (row: InboxRow): boolean => covers(head.organizationId, wasErased(row) ? 0 : contentSince(row));
  return sources.length > 0 && sources.every(isCovered);
}

/** When each piece of it first reached us. */
function arrivals({ events, subscriptions, quarantined }: Content): number[] {
  return [...[...events, ...subscriptions].map(({ since }) => since), ...quarantined.map((row) => row.receivedAt)];
}

function foundEvent(row: InboxRow): Found {
  const { stream, eventId, eventType } = row;
  // An answer from `reconcile` is stored later than the event that it was asked for, and is about the same customer.
  return { stream, eventId, since: eventType === RECONCILED ? 0 : contentSince(row) };
}

export function isEmpty({ events, subscriptions, quarantined }: Content): boolean {
  return events.length + subscriptions.length + quarantined.length === 0;
}

/** An empty plan says that nothing is stored. So, unless it is a dry run, this first sees that no processor has content. */
export async function planErase(operator: Operator, organizationId: string, dryRun = false): Promise<ErasePlan> {
  const plan = { organizationId, ...(await findContent(operator, allOf(organizationId))) };
  if (dryRun || !isEmpty(plan) || plan.emptiedStreams.length === 0) return plan;
  await mapWithProgress(operator, 'Waiting for handlers', plan.emptiedStreams, (stream) =>
    rewriteHead(operator, stream, () => false),
  );
  return { organizationId, ...(await findContent(operator, allOf(organizationId))) };
}

/** The order follows the content's own way: from the quarantine to the inbox, and from there to a summary. */
async function findContent(operator: Operator, covers: Covers): Promise<Content> {
  const { inbox, subscriptions } = operator;
  const emptiedStreams = new Set<string>();
  let lastArrival = -Infinity;
  return {
    quarantined: await findQuarantined(operator, covers),
    events: await collect(operator, 'Reading the inbox', inbox.scan(), (row) => {
      if (!covers(row.organizationId, wasErased(row) ? 0 : contentSince(row))) return false;
      if (row.event === undefined) emptiedStreams.add(row.stream);
      lastArrival = Math.max(lastArrival, row.receivedAt);
      return row.event !== undefined && foundEvent(row);
    }),
    emptiedStreams: [...emptiedStreams],
    lastArrival,
    subscriptions: await collect(operator, 'Reading the subscriptions', subscriptions.scan(), (row) => {
      if (!isHead(row) || row.summary === undefined) return false;
      const since = row.storedAt ?? 0;
      return covers(row.organizationId, since) && { stream: row.stream, since };
    }),
  };
}

function findQuarantined(operator: Operator, covers: Covers): Promise<QuarantineRow[]> {
  return collect(operator, 'Reading the quarantine', operator.quarantine.scan(), (row) => {
    return row.event !== undefined && covers(row.organizationId, row.receivedAt) && { ...row, event: undefined };
  });
}

/** Content may move while this runs, so it scans again until nothing is left from before it began. */
export async function carryOutErase(operator: Operator, first: ErasePlan, by: string): Promise<void> {
  const startedAt = operator.now();
  const covers = allOf(first.organizationId);
  let plan: Content = first;
  let isLeft: boolean;
  do {
    await record(operator, plan, { organizationId: first.organizationId, at: startedAt, by });
    const visited = await eraseFound(operator, plan, covers, by);
    plan = await findContent(operator, covers);
    isLeft = arrivals(plan).some((time) => time <= startedAt);
    // Another erase, stopped halfway, has emptied an event that this one never saw.
    isLeft ||= plan.emptiedStreams.some((stream) => !visited.has(stream));
  } while (isLeft);
  if (plan.lastArrival > startedAt - RECENT) await eraseLateCopies(operator, covers, by);
}

/** A repeat keeps the first time, unless content has come since: a later one would cover more of what a restore brings. */
async function record({ erasures }: Operator, found: Content, erasure: Erasure): Promise<void> {
  const earlier = await erasures.get(erasure.organizationId);
  if (!earlier || arrivals(found).some((time) => time > earlier.at)) await erasures.record(erasure);
}

/**
 * The receiver quarantines no event that the inbox knows, but it looks before it writes. So while a deploy changes the
 * scope, one delivery may still be on its way to the quarantine when another has been stored, and even erased.
 */
async function eraseLateCopies(operator: Operator, covers: Covers, by: string): Promise<void> {
  await operator.progress('Waiting for deliveries', undefined, () => operator.sleep(RECEIVER_TIMEOUT));
  await mapWithProgress(operator, 'Erasing the quarantine', await findQuarantined(operator, covers), async (row) => {
    const known = await operator.inbox.get(row.eventId);
    if (known?.event === undefined && known?.digest === row.digest)
      await eraseQuarantined(operator, row, { at: operator.now(), by });
  });
}

/** For a receiver whose handlers are paused, so that content does not move. */
export async function eraseCovered(operator: Operator, covers: Covers, by: string): Promise<void> {
  await eraseFound(operator, await findContent(operator, covers), covers, by);
}

/** Returns the streams whose heads it has written. */
async function eraseFound(operator: Operator, plan: Content, covers: Covers, by: string): Promise<Set<string>> {
  const readmitted = await mapWithProgress(operator, 'Erasing the quarantine', plan.quarantined, (row) =>
    eraseQuarantined(operator, row, { at: operator.now(), by }),
  );
  const events = [...plan.events, ...readmitted.flat()];
  const wereUnfinished: string[] = [];
  await mapWithProgress(operator, 'Erasing events', events, async ({ eventId = '' }) => {
    if (await eraseEvent(operator, eventId, by)) wereUnfinished.push(eventId);
  });
  const streams = new Set([...[...events, ...plan.subscriptions].map(({ stream }) => stream), ...plan.emptiedStreams]);
  // An event of this customer's may lie in the stream of another's subscription, whose summary stays.
  await mapWithProgress(operator, 'Erasing subscriptions', [...streams], (stream) =>
    rewriteHead(operator, stream, (seen) => coversSummary(covers, seen)),
  );
  await mapWithProgress(operator, 'Finishing', wereUnfinished, (eventId) =>
    operator.inbox.change(eventId, noLongerDue),
  );
  return streams;
}

/** True if it was unfinished. */
export async function eraseEvent(operator: Operator, eventId: string, by: string): Promise<boolean> {
  const { inbox, entries, now } = operator;
  const unerased = await inbox.get(eventId);
  if (isUnfinished(unerased) && !isRequest(unerased)) await entries.addWithLink(unerased);
  let wasUnfinished = false;
  await inbox.change(eventId, (found) => {
    wasUnfinished = isUnfinished(found);
    return found.event === undefined ? undefined : emptied(found, 'erased', { at: now(), by });
  });
  return wasUnfinished;
}

/**
 * After the stream's events, and after any handler that is running. It writes the head even if nothing changes:
 * a processor that has read an event already then fails to take its lease.
 */
function rewriteHead(operator: Operator, stream: string, dropsSummary: (seen: Seen) => boolean): Promise<unknown> {
  return whenFree(operator, { ...keyOfStream(stream), forOneStep: true }, (snapshot) =>
    moveHead(operator, snapshot, dropsSummary(snapshot) ? WITHOUT_SUMMARY : {}),
  );
}

export function erasedInQuarantine(row: QuarantineRow, moment: Moment): QuarantineRow {
  const history = [...row.history, { ...moment, what: 'erased' }];
  return { ...row, event: undefined, reason: 'erased', history, actedBy: moment.by };
}

/** Returns the event's row in the inbox, if a `readmit` has put one there. */
export async function eraseQuarantined(operator: Operator, row: QuarantineRow, moment: Moment): Promise<Found[]> {
  const { inbox, quarantine } = operator;
  const { history } = row.reason === 'erased' ? row : erasedInQuarantine(row, moment);
  let known: InboxRow | undefined;
  if (row.state === 'quarantined') {
    // With its digest in the inbox, a redelivery or a readmit is a duplicate, whatever the props allow by then.
    const { eventId, eventType, digest, resourceId = '', version = 0, organizationId, receivedAt } = row;
    const ids = { eventId, eventType, digest, resourceId, version, organizationId, receivedAt };
    const tombstone: EmptiedRow = {
      ...ids,
      // A subscription's stream must know of it, or would wait for a version that can no longer come.
      stream: resourceId && isSubscriptionType(eventType) ? subscriptionStream(resourceId) : `erased#${eventId}`,
      state: 'superseded',
      history,
      actedBy: moment.by,
    };
    const admission = await inbox.admit(tombstone);
    if (admission.outcome !== 'conflict') known = admission.row;
    if (known) await operator.entries.addWithLink(known);
  }
  await quarantine.change(row, (found) => (found.event === undefined ? found : erasedInQuarantine(found, moment)));
  return known?.event === undefined ? [] : [foundEvent(known)];
}
