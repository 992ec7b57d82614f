// Sets subscriptions' states without running a handler.
import type { Json } from '../protocol/body';
import type { Subscription } from '../protocol/events';
import { eventsFrom } from '../queries/stream-events';
import type { StreamKey } from '../store/entries';
import { type InboxRow, isUnfinished, RECONCILED, subscriptionStream } from '../store/inbox-row';
import type { HeadFields, Stream } from '../store/subscriptions';
import { imported, replacedBy } from '../stream/head-transitions';
import { wakeNext } from '../stream/hold';
import { keepWatched } from '../stream/lapse';
import { saveHead } from '../stream/processor';
import { withdrawn } from '../stream/transitions';
import { mapWithProgress, type Operator, whenFree } from './operator';

/** From this many subscriptions on, one list of all unfinished events usually takes fewer calls than a look at each one's. */
const LARGE_IMPORT = 100;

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
  /** The waiting events below the imported version, which will be superseded. */
  readonly passesOver: readonly string[];
  /** With `replace`: the superseded events above the imported version, which a replay will then run in full. */
  readonly toReplay: readonly string[];
  /** With `replace`: the highest version above the imported one that `onChange` may have been given. */
  readonly seenByOnChange?: number;
}

function keyOf({ value }: Json<Subscription>): StreamKey {
  return { stream: subscriptionStream(value.id), resourceId: value.id };
}

function applies(head: HeadFields | undefined, { value }: Json<Subscription>, replace = false): boolean {
  return replace || (head?.version ?? -1) < value.resource_version;
}

/** The resources that have an unfinished event. It is read once, and from an index, so it serves only a plan. */
async function resourcesWithWork({ inbox }: Operator): Promise<Set<string>> {
  const ids = new Set<string>();
  for (const rows of [inbox.withWorkBy(), inbox.allFailed()]) for await (const row of rows) ids.add(row.resourceId);
  return ids;
}

/** The subscriptions that will change. */
export async function planImport(operator: Operator, { summaries, replace }: ImportRequest): Promise<ImportChange[]> {
  // Only `replace` concerns finished events.
  const withWork = !replace && summaries.length >= LARGE_IMPORT ? await resourcesWithWork(operator) : undefined;
  const changes = await mapWithProgress(operator, 'Comparing', summaries, async (summary): Promise<ImportChange[]> => {
    const key = keyOf(summary);
    const stored = await operator.subscriptions.read(key.stream);
    if (!applies(stored.head, summary, replace)) return [];
    const { version: from, offered = -1 } = stored.head ?? {};
    const to = summary.value.resource_version;
    const isIdle = withWork !== undefined && !withWork.has(key.resourceId) && stored.waiting.length === 0;
    const rows = isIdle ? [] : await eventsFrom(operator, key, stored, Math.min(from ?? 0, to));
    const above = rows.filter(({ version }) => version > to);
    const seen = Math.max(offered, above.findLast(({ state }) => state === 'processed')?.version ?? -1);
    const ids = (list: readonly InboxRow[]): string[] => list.map(({ eventId }) => eventId);
    const isReplayable = (row: InboxRow): boolean => row.event !== undefined && row.eventType !== RECONCILED;
    return [
      {
        subscriptionId: key.resourceId,
        from: from ?? null,
        to,
        passesOver: ids(rows.filter(isUnfinished).filter((row) => row.version < to && !row.replays && !row.failsAlone)),
        toReplay: replace ? ids(above.filter((row) => row.state === 'superseded' && isReplayable(row))) : [],
        seenByOnChange: replace && seen > to ? seen : undefined,
      },
    ];
  });
  return changes.flat();
}

/** Returns how many subscriptions it changed. */
export async function carryOutImport(operator: Operator, request: ImportRequest, by: string): Promise<number> {
  const startedAt = operator.now();
  // A write whose reply was lost must not be made again, over whatever has happened since.
  const isReplacedAlready = ({ head }: Stream): boolean => head?.replaced?.by === by && head.replaced.at > startedAt;
  const changed = await mapWithProgress(operator, 'Importing', request.summaries, (summary) =>
    whenFree(
      operator,
      () => operator.subscriptions.read(keyOf(summary).stream),
      async (stored) =>
        isReplacedAlready(stored) || importOne(operator, stored, summary, request.replace ? by : undefined),
    ),
  );
  return changed.filter(Boolean).length;
}

async function importOne(
  operator: Operator,
  stored: Stream,
  summary: Json<Subscription>,
  replacer: string | undefined,
): Promise<boolean> {
  const key = keyOf(summary);
  const head: HeadFields = stored.head ?? {};
  const changes = applies(head, summary, replacer !== undefined);
  if (changes) {
    if (replacer !== undefined) await withdrawAnswers(operator, stored, summary, replacer);
    // Before the head, so that the stream goes on if we get no further.
    await wakeNext(operator, stored);
    const at = operator.now();
    const fields = replacer === undefined ? imported(head, summary, at) : replacedBy(head, summary, at, replacer);
    await keepWatched(operator, { ...key, head }, fields);
    await saveHead(operator, { ...key, head: stored.head }, fields);
  } else if (head.version === summary.value.resource_version && head.summary !== undefined) {
    // The operator vouches for the stored version, so the wait for a lapse starts again.
    await saveHead(operator, { ...key, head: stored.head }, { storedAt: operator.now() });
  }
  // Also when nothing changed: an earlier run may have been stopped just here.
  const [lowest] = stored.waiting;
  if (lowest) await operator.doorbell.ring({ ...lowest, ...key });
  return changes;
}

/** An answer from `reconcile` above the true version was wrong, and would undo the import if it ran. */
async function withdrawAnswers(
  operator: Operator,
  stored: Stream,
  summary: Json<Subscription>,
  by: string,
): Promise<void> {
  const version = summary.value.resource_version;
  for (const row of await eventsFrom(operator, keyOf(summary), stored, version + 1)) {
    if (row.eventType !== RECONCILED || row.version <= version || row.withdrawn) continue;
    await operator.inbox.change(row.eventId, (found) =>
      withdrawn(found, operator.settings, { at: operator.now(), by }),
    );
  }
}
