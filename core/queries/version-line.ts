// One subscription: the states that were stored, in order, with the events that were not applied and the gaps among them.
import { isActive } from '../protocol/active';
import { isActivation } from '../protocol/events';
import type { ProcessorSettings } from '../settings';
import { subscriptionKey } from '../store/entries';
import { IMPORTED, type InboxState, RECONCILED } from '../store/inbox-row';
import type { HeadFields } from '../store/subscriptions';
import type { FieldChange } from './changes';
import { type EventSummary, summaryOf, textOf } from './event-summary';
import type { SubscriptionFacts } from './facts';
import type { Reader } from './find-events';
import { type ListedSubscription, listed } from './find-subscriptions';
import { ABOVE_ALL, historyRows } from './history-rows';
import { reasonFor } from './reason';
import { type Place, stateHistory } from './state-history';

/** What became of a step, in a word. */
export type Outcome = InboxState | 'retrying' | 'twin' | 'reconciled' | 'imported' | 'undone' | 'missing' | 'passed';

/** It has an event's fields if a row is behind it. */
export interface Step extends Partial<EventSummary> {
  /** `reconciled` is an answer from `reconcile`. A `gap` is the versions up to `to`, which have no event. */
  readonly kind: 'event' | 'reconciled' | 'imported' | 'gap';
  readonly version: number;
  readonly to?: number;
  readonly outcome: Outcome;
  /** Whether its status and plan became the stored state. */
  readonly applied: boolean | 'unknown';
  readonly active?: boolean;
  /** It brought the state that is stored now. */
  readonly current?: boolean;
  /** The subscription has yet to get past it. */
  readonly ahead: boolean;
  readonly reason?: string;
  /** Against the state that was stored before it, for a step that was applied or waits to be. */
  readonly changes?: readonly FieldChange[];
}

export interface VersionLine extends ListedSubscription {
  /** Oldest state first. That is by version, except where `import --replace` went back. */
  readonly steps: readonly Step[];
  /** If there are earlier steps: the `below` that gives them. */
  readonly earlierBelow?: number;
}

type LineReader = Reader & { readonly settings: Pick<ProcessorSettings, 'activeStatuses'> };

/** With the last `size` events or so, or the last before an earlier answer's `earlierBelow`. */
export async function versionLine(
  reader: LineReader,
  facts: SubscriptionFacts,
  size: number,
  below: number = ABOVE_ALL,
): Promise<VersionLine> {
  const { subscriptionId, head } = facts;
  const rows = await historyRows(reader, subscriptionKey(subscriptionId), head, below, size);
  const rounds = stateHistory(head, rows);
  // `below` is a version. After a replace, when versions may repeat, it is a count of places.
  const all = rounds
    .flatMap((round) => round.map((place, at) => ({ place, before: round[at - 1], isLast: round === rounds.at(-1) })))
    .map((each, at) => ({ ...each, cursor: head.replaced ? at : each.place.version }))
    .filter(({ cursor }) => cursor < below);
  const from = all.at(-size)?.cursor ?? 0;
  const steps = all
    .filter(({ cursor }) => cursor >= from)
    .map(async ({ place, before, isLast }) => [
      ...gapBetween(before, place, isLast ? head : undefined),
      { ...(await stepOf(reader, facts, place, before)), ahead: isLast && place.version > (head.version ?? -1) },
    ]);
  return {
    ...listed(subscriptionId, facts),
    steps: (await Promise.all(steps)).flat(),
    earlierBelow: all.some(({ cursor }) => cursor < from) ? from : undefined,
  };
}

/** Without `head`, the gap is from before a replace, and nothing waits for it. */
function gapBetween(before: Place | undefined, next: Place, head: HeadFields | undefined): Step[] {
  // Nothing is known to be missing after a state that has no version.
  if (!before || before.version === 0 || next.version <= before.version + 1) return [];
  const [version, to] = [before.version + 1, next.version - 1];
  const ahead = head !== undefined && to > (head.version ?? -1);
  const isOpen = ahead && to > (head.coveredTo ?? -1);
  const reason = isOpen
    ? 'Nothing has arrived for this gap, so later versions wait.'
    : 'No event is kept for this gap, and nothing waits for one.';
  return [{ kind: 'gap', version, to, outcome: isOpen ? 'missing' : 'passed', applied: false, ahead, reason }];
}

async function stepOf(
  reader: LineReader,
  facts: SubscriptionFacts,
  place: Place,
  before: Place | undefined,
): Promise<Omit<Step, 'ahead'>> {
  const { row, version, applied, current, data, changed } = place;
  const kind = !row || row.eventType === IMPORTED ? 'imported' : row.eventType === RECONCILED ? 'reconciled' : 'event';
  const status = textOf(data?.status);
  const reasons = [row && (await reasonFor(reader, row, facts)), ...notesOn(place, kind, before)];
  return {
    ...(row && summaryOf(row)),
    ...{ kind, version, applied, current, status },
    outcome: outcomeOf(place, kind, before),
    plan: textOf(data?.plan_code),
    active: isActive(status, reader.settings),
    reason: reasons.filter(Boolean).join(' ') || undefined,
    changes: changed?.fields,
  };
}

function outcomeOf({ row, version, applied, undone }: Place, kind: Step['kind'], before: Place | undefined): Outcome {
  if (undone) return 'undone';
  if (!row || kind === 'imported') return 'imported';
  if (row.state === 'pending' && row.retry) return 'retrying';
  if (row.state !== 'processed') return row.state;
  if (!applied) return before?.version === version ? 'twin' : 'processed';
  return kind === 'reconciled' ? kind : 'processed';
}

function notesOn(place: Place, kind: Step['kind'], before: Place | undefined): (string | false | undefined)[] {
  const { row, version, applied, undone, followsUnknown } = place;
  const startsMidway = !before && applied === true && kind === 'event' && version > 1;
  return [
    !row && 'No event brought this state, and no record of its import is kept.',
    kind === 'reconciled' && 'It is the answer that reconcile gave.',
    undone && 'It was stored, and a later import went back to this version or an earlier one.',
    applied === 'unknown' && 'It is unknown whether this state was stored: an earlier release kept no record.',
    followsUnknown && 'The state before it is unknown.',
    startsMidway && !isActivation(row?.eventType ?? '') && 'No earlier state is on record.',
  ];
}
