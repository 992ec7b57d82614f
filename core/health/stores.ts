import type { Doorbell } from '../store/queue';
import { NO_PAUSES } from '../stream/pause';
import type { Check } from './check';
import { checkDeadLetters } from './dead-letters';
import { checkDropped } from './dropped';
import { checkInbox, type InboxSources } from './inbox';
import { checkLapses } from './lapses';
import { checkPause } from './pause';
import { checkQuarantine, type QuarantineSources } from './quarantine';
import { checkRetrying } from './retrying';
import { checkStates, type StateSources } from './states';
import { checkUpkeep, type UpkeepSources } from './upkeep';

export interface HealthSources extends UpkeepSources, QuarantineSources, StateSources, Omit<InboxSources, 'inbox'> {
  /** Absent for a caller that may not read the queues. */
  readonly deadLetters?: Pick<Doorbell, 'depth'>;
}

/** Every check of the tables and queues, in the order shown. `onRow` is called for each row of a long read. */
export async function checkStores(sources: HealthSources, onRow?: () => void): Promise<Check[]> {
  const { pauses = NO_PAUSES } = await sources.control.read();
  const groups = await Promise.all([
    checkPause(pauses, sources.target, sources.now()),
    checkInbox(sources, pauses, sources.now()),
    checkRetrying(sources),
    checkLapses(sources, sources.now()),
    checkStates(sources, sources.now()),
    checkQuarantine(sources, onRow),
    checkDropped(sources, onRow),
    sources.deadLetters ? checkDeadLetters(sources.deadLetters) : [],
    checkUpkeep(sources, onRow),
  ]);
  return groups.flat();
}
