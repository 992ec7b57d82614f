// The events that are being retried, found by their flags, so that the cost does not grow with the inbox.
import type { Flag } from '../store/flags';
import { type InboxRow, isUnfinished, type Retry, type UnfinishedRow } from '../store/inbox-row';
import type { StreamStores } from '../store/stores';
import { forEachRow } from '../sweeper/pass';
import { inBatches } from './merge';

const PAGE = 100;

type Sources = Pick<StreamStores, 'flags' | 'inbox'>;

type FailingRow = UnfinishedRow & { readonly retry: Retry };

export interface FlaggedPage {
  readonly failing: readonly FailingRow[];
  /** The flags that their rows do not bear out. */
  readonly others: readonly { readonly flag: Flag; readonly row?: InboxRow }[];
}

/** A `failed` event is no longer tried. It has its own alarm, and must not hide the next outage by keeping this one on. */
export function isFailing(row: InboxRow | undefined): row is FailingRow {
  return isUnfinished(row) && row.state !== 'failed' && row.retry !== undefined;
}

/** The one that has been failing for longest comes first. */
export async function failingEvents(sources: Sources, limit: number): Promise<FailingRow[]> {
  const found: FailingRow[] = [];
  for await (const { failing } of flaggedPages(sources)) {
    if (found.push(...failing) >= limit) break;
  }
  return found.slice(0, limit);
}

/** Every `failing` flag, oldest first, checked against its row. */
export async function* flaggedPages(sources: Sources): AsyncIterable<FlaggedPage> {
  for await (const flags of inBatches(sources.flags.list('failing', 0, PAGE), PAGE)) {
    yield await checkAgainstRows(sources, flags);
  }
}

async function checkAgainstRows({ inbox }: Sources, flags: readonly Flag[]): Promise<FlaggedPage> {
  const rows = new Map<Flag, InboxRow | undefined>();
  await forEachRow(flags, async (flag) => rows.set(flag, await inbox.get(flag.eventId)));
  const failing: FailingRow[] = [];
  const others: FlaggedPage['others'][number][] = [];
  for (const flag of flags) {
    const row = rows.get(flag);
    if (isFailing(row) && row.retry.since === flag.at) failing.push(row);
    else others.push({ flag, row });
  }
  return { failing, others };
}
