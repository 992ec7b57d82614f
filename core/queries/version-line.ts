// One subscription: where it stands, what waits, and its latest versions in order.
import { areIndexesComplete } from '../migrations/backfill';
import { type StreamKey, subscriptionKey } from '../store/entries';
import { IMPORTED, type InboxRow, inStreamOrder, isOfSubscription, isRequest, RECONCILED } from '../store/inbox-row';
import type { HeadFields } from '../store/subscriptions';
import { changesBetween, type FieldChange } from './changes';
import { dataOf, type EventSummary, summaryOf } from './event-summary';
import type { SubscriptionFacts } from './facts';
import { findEvents, type Reader } from './find-events';
import { type ListedSubscription, listed } from './find-subscriptions';
import { reasonFor } from './reason';

export interface ExplainedEvent extends EventSummary {
  readonly reason?: string;
}

export interface EventStep extends ExplainedEvent {
  /** `reconciled` is an answer from `reconcile`. */
  readonly kind: 'event' | 'reconciled' | 'imported';
  readonly version: number;
  /** Against the nearest earlier event that has its content. */
  readonly changes?: readonly FieldChange[];
}

export type Step =
  | EventStep
  /** The stored state, where no row that is kept brought it. */
  | { readonly kind: 'imported'; readonly version: number }
  /** Versions that have no event. The subscription still waits for them if the gap is `open`. */
  | { readonly kind: 'gap'; readonly version: number; readonly to: number; readonly open: boolean };

export interface VersionLine extends ListedSubscription {
  /** Lowest version first. */
  readonly steps: readonly Step[];
  /** If there are earlier events: the `below` that gives them. */
  readonly earlierBelow?: number;
}

/** With the last `size` events, or the last below a version. */
export async function versionLine(
  reader: Reader,
  facts: SubscriptionFacts,
  size: number,
  below = Number.MAX_SAFE_INTEGER,
): Promise<VersionLine> {
  const { subscriptionId, head } = facts;
  const read = await lastEvents(reader, subscriptionKey(subscriptionId), below, size + 1);
  // The one more that was read is only there to be compared with.
  const before = read.length > size ? read[0] : undefined;
  const rows = read.slice(-size).filter((row) => row.eventType !== IMPORTED || row.state === 'processed');

  const steps: Step[] = await eventSteps(reader, facts, rows, before);
  const version = head.version;
  const isInView = version !== undefined && version < below && version > (before?.version ?? -1);
  const brought = (row: InboxRow): boolean => row.version === version && row.state !== 'superseded';
  if (isInView && head.summary !== undefined && !rows.some(brought)) steps.push({ kind: 'imported', version });
  return {
    ...listed(subscriptionId, facts),
    steps: withGaps(
      steps.sort((a, b) => a.version - b.version),
      before?.version,
      head,
    ),
    earlierBelow: before && (before.version === rows[0]?.version ? before.version : before.version + 1),
  };
}

/** In the stream's order. */
async function lastEvents(reader: Reader, key: StreamKey, below: number, limit: number): Promise<InboxRow[]> {
  if (await areIndexesComplete(reader)) {
    const entries = await reader.entries.lastOfStream(key, below, limit);
    return (await reader.inbox.getMany(entries.map(({ eventId }) => eventId))).sort(inStreamOrder);
  }
  const rows: InboxRow[] = [];
  const last = (): InboxRow[] => rows.sort(inStreamOrder).slice(-limit);
  for await (const row of findEvents(reader, { subscription: key.resourceId })) {
    if (!('stream' in row) || !isOfSubscription(row) || isRequest(row) || row.version >= below) continue;
    if (rows.push(row) > 2 * limit) rows.splice(0, Infinity, ...last());
  }
  return last();
}

function eventSteps(
  reader: Reader,
  facts: SubscriptionFacts,
  rows: readonly InboxRow[],
  before: InboxRow | undefined,
): Promise<EventStep[]> {
  let previous = before && dataOf(before);
  return Promise.all(
    rows.map(async (row): Promise<EventStep> => {
      const data = dataOf(row);
      const changes = previous && data && changesBetween(previous, data);
      previous = data ?? previous;
      const kind = row.eventType === RECONCILED ? 'reconciled' : row.eventType === IMPORTED ? 'imported' : 'event';
      return { kind, ...summaryOf(row), version: row.version, reason: await reasonFor(reader, row, facts), changes };
    }),
  );
}

function withGaps(steps: readonly Step[], from: number | undefined, head: HeadFields): Step[] {
  const settledTo = Math.max(head.version ?? -1, head.coveredTo ?? -1);
  return steps.flatMap((step, at): Step[] => {
    const version = (steps[at - 1]?.version ?? from ?? step.version) + 1;
    const to = step.version - 1;
    // Nothing is known to be missing after a state that has no version.
    return to < version || version === 1 ? [step] : [{ kind: 'gap', version, to, open: to > settledTo }, step];
  });
}
