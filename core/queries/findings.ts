// The events that one of `doctor`'s findings is about. Its count, its list and its action all come from here.
import type { Flag, FlagKind } from '../store/flags';
import { type InboxRow, subscriptionStream } from '../store/inbox-row';
import type { StreamStores } from '../store/stores';
import type { HeadFields } from '../store/subscriptions';
import { BATCH } from '../store/table';
import type { FindingName } from './event-filter';
import { flaggedPages } from './failing-events';
import { inBatches } from './merge';

/** So that the alarm's cause can be found even if it has been settled. */
const CONTRADICTIONS_FOR = 7 * 24 * 3_600_000;

/** The findings whose flags are checked against the subscription's head. */
export type StateFinding = Exclude<FindingName, 'retrying'>;

interface Rule {
  readonly kind: FlagKind;
  holds(flag: Flag, head: HeadFields, now: number): boolean;
}

const RULES: Record<StateFinding, Rule> = {
  misfiled: { kind: 'misfiled', holds: (flag, head) => flag.version > (head.version ?? -1) },
  unseen: { kind: 'unseen', holds: (flag, head) => head.unseen === flag.eventId },
  contradictions: {
    kind: 'contradiction',
    holds: (flag, head, now) =>
      head.contradiction?.eventId === flag.eventId ||
      flag.at > Math.max(head.replaced?.at ?? 0, now - CONTRADICTIONS_FOR),
  },
};

/** The flags that still hold, oldest first, and one for each event. */
export async function* flagsOfFinding(
  { flags, subscriptions }: StreamStores,
  finding: StateFinding,
  now: number,
): AsyncIterable<Flag> {
  const { kind, holds } = RULES[finding];
  const seen = new Set<string>();
  for await (const flag of flags.list(kind, 0, BATCH)) {
    if (seen.has(flag.eventId)) continue;
    if (!holds(flag, await subscriptions.head(subscriptionStream(flag.resourceId)), now)) continue;
    seen.add(flag.eventId);
    yield flag;
  }
}

export async function* rowsOfFinding(stores: StreamStores, finding: FindingName, now: number): AsyncIterable<InboxRow> {
  if (finding === 'retrying') {
    for await (const { failing } of flaggedPages(stores)) yield* failing;
    return;
  }
  for await (const flags of inBatches(flagsOfFinding(stores, finding, now), BATCH)) {
    yield* await stores.inbox.getMany(flags.map(({ eventId }) => eventId));
  }
}
