import { count } from '../count';
import { backfillOf } from '../migrations/backfill';
import { findEvents, type Reader } from '../queries/find-events';
import type { ProcessorSettings } from '../settings';
import { FINISHED_STATES, type InboxRow } from '../store/inbox-row';
import { outlasts, RETENTION_GRACE, retentionChange } from '../sweeper/retention';
import { type Check, check } from './check';

const MAX_COUNTED = 100_000;

export interface UpkeepSources extends Reader {
  readonly settings: ProcessorSettings;
}

/** The sweeper's passes over the tables: the backfill after an upgrade, and a new or shorter `retention`. */
export async function checkUpkeep(sources: UpkeepSources, onRow?: () => void): Promise<Check[]> {
  const state = await sources.control.read();
  const { stage, rowsRead } = backfillOf(state);
  const progress = stage === 'indexes' ? 'DynamoDB is still filling the indexes' : `it is reading the ${stage}`;
  const backfill = check({
    name: 'upgrade',
    warnIf: stage !== 'done',
    problem: `The sweeper is indexing the stored events: ${count(rowsRead, 'row')} so far, and ${progress}. Lists are complete, but read whole tables.`,
    fix: 'wait; it goes on with every sweep',
    ok: 'Every stored event is indexed.',
  });

  const { retention, seenAt, applied } = retentionChange(state.retention, sources.settings.retention, sources.now());
  if (retention === undefined) return [backfill];
  const from = Math.max(seenAt + RETENTION_GRACE, sources.now());
  const losing = applied ? 0 : await countLosing(sources, retention, from, onRow);
  const events = `${losing >= MAX_COUNTED ? 'at least ' : ''}${count(losing, 'event')}`;
  const seconds = count(retention / 1000, 'second');
  return [
    backfill,
    check({
      name: 'retention',
      warnIf: losing > 0,
      problem: `retention is now ${seconds}, so ${events} that had finished before will lose their content from ${new Date(from).toISOString()}.`,
      fix: 'if that is a mistake, deploy with a longer retention, or none, before then',
      events: { state: FINISHED_STATES, until: from - retention },
      ok: `Finished events keep their content for ${seconds}.`,
    }),
  ];
}

async function countLosing(reader: Reader, retention: number, at: number, onRow?: () => void): Promise<number> {
  let losing = 0;
  const filter = { state: FINISHED_STATES, until: at - retention };
  for await (const found of findEvents(reader, filter, { newestFirst: true })) {
    const row = found as InboxRow;
    if (outlasts(row, retention) && row.finishedAt + retention <= at && ++losing >= MAX_COUNTED) break;
    onRow?.();
  }
  return losing;
}
