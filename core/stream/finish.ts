import { loggable } from '../errors';
import { atRest, type InboxRow, noted, withoutContent } from '../store/inbox-row';
import { wake } from './hold';
import { idsOf, nextTry, type Processor, type Row, saveRow, type Turn } from './processor';

/** Takes a committed or superseded event out of its stream. The row is written last: until then it is still due. */
export async function finish(
  processor: Processor,
  { row, waiting }: Turn,
  state: 'processed' | 'superseded',
): Promise<void> {
  await wake(
    processor,
    waiting.find(({ eventId }) => eventId !== row.eventId),
  );
  const item = waiting.find(({ eventId }) => eventId === row.eventId);
  if (item) await processor.subscriptions.stopWaiting(item);

  const now = processor.now();
  const finished = noted({ ...atRest(row), state, finishedAt: now }, { at: now, what: state });
  if (state === 'superseded') {
    await saveRow(processor, row, untilExpiry(processor, finished));
    return;
  }
  await saveRow(processor, row, await published(processor, finished));
  const delay = row.replays ? {} : { ProcessingDelay: now - row.receivedAt };
  processor.report('event', { outcome: state, ...idsOf(row) }, { Processed: 1, ...delay });
}

/** A finished row comes due to be published again, or to lose its content after `retention`. */
export async function tendFinished(processor: Processor, row: Row): Promise<void> {
  const now = processor.now();
  if ((row.dueAt ?? Infinity) > now) return;
  const tended = row.unpublished ? await published(processor, row) : untilExpiry(processor, row);
  const expired = (tended.dueAt ?? Infinity) <= now;
  await saveRow(processor, row, expired ? noted(withoutContent(tended), { at: now, what: 'expired' }) : tended);
}

/** Trouble with the bus keeps this row due, and holds up no subscription. */
async function published(processor: Processor, row: InboxRow): Promise<InboxRow> {
  try {
    await processor.publish?.(row);
    return untilExpiry(processor, { ...row, unpublished: undefined });
  } catch (error) {
    processor.report('publish failed', { ...idsOf(row), ...loggable(error) }, { PublishErrors: 1 });
    return { ...row, unpublished: true, dueAt: nextTry(row.finishedAt ?? 0, processor.now()) };
  }
}

function untilExpiry({ settings: { retention } }: Processor, row: InboxRow): InboxRow {
  return { ...row, dueAt: retention === undefined ? undefined : (row.finishedAt ?? 0) + retention };
}
