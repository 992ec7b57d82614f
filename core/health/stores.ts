import type { Doorbell } from '../store/queue';
import type { Check } from './check';
import { checkDeadLetters } from './dead-letters';
import { checkInbox, type InboxSources } from './inbox';
import { checkQuarantine, type QuarantineSources } from './quarantine';

export interface Stores extends InboxSources, QuarantineSources {
  readonly deadLetters: Pick<Doorbell, 'depth'>;
}

/** Every check of the tables and queues, in the order shown. `onRow` is called for each row that a scan reads. */
export async function checkStores(stores: Stores, now: number, onRow?: () => void): Promise<Check[]> {
  const groups = await Promise.all([
    checkInbox(stores, now),
    checkQuarantine(stores, onRow),
    checkDeadLetters(stores.deadLetters),
  ]);
  return groups.flat();
}
