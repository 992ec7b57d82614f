// What a finished row may still need: to be put on the event bus, and to lose its content after `retention`.
import { loggable } from '../errors';
import type { FinishedRow } from '../store/inbox-row';
import type { Stored } from '../store/table';
import { retentionFor } from '../sweeper/retention';
import { idsOf, type Processor } from './processor';
import { awaitingPublication, underRetention } from './transitions';

export async function publishOrExpire(processor: Processor, row: Stored<FinishedRow>): Promise<void> {
  const retention = await retentionFor(processor, row);
  const isPublished = await publish(processor, row);
  const now = processor.now();
  // This write is refused if an operator has replayed or erased the row meanwhile, and that stands.
  await processor.inbox.save(row, isPublished ? underRetention(row, retention, now) : awaitingPublication(row, now));
}

/** False if the bus did not take it. Trouble with the bus keeps the row due, and holds up no subscription. */
export async function publish(processor: Processor, row: FinishedRow): Promise<boolean> {
  try {
    if (row.unpublished) await processor.publish?.(row);
    return true;
  } catch (error) {
    processor.report('publish failed', { ...idsOf(row), ...loggable(error) }, { PublishErrors: 1 });
    return false;
  }
}
