// `replay` and `release` change only the inbox row. The processor does the rest when the queue rings.
import { type InboxRow, isFinished, noted, RING_GRACE } from '../store/inbox-row';

export interface RowAction {
  /** Why it does not apply to a row, if it does not. */
  objection(row: InboxRow): string | undefined;
  apply(row: InboxRow, by: string, now: number): InboxRow;
}

const replay: RowAction = {
  objection({ event, state }) {
    if (event === undefined) return 'its content was erased or has expired';
    return state === 'held' ? 'it is held: use release, or replay the event that it waits for' : undefined;
  },
  apply(row, by, now) {
    // A pending row may be committed already, with only its last write to come. Counting a replay would run it twice.
    const replays = isFinished(row) || row.state === 'failed' ? (row.replays ?? 0) + 1 : row.replays;
    const fresh = { ...row, replays, retry: undefined, running: undefined, finishedAt: undefined };
    return noted({ ...fresh, state: 'pending', dueAt: now + RING_GRACE }, { at: now, what: 'replayed', by });
  },
};

const release: RowAction = {
  objection: ({ state }) => (state === 'held' ? undefined : `it is ${state}, not held`),
  apply: (row, by, now) =>
    noted({ ...row, state: 'pending', pastGap: true, dueAt: now + RING_GRACE }, { at: now, what: 'released', by }),
};

export const ROW_ACTIONS: Record<'replay' | 'release', RowAction> = { replay, release };
