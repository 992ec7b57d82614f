import { count } from '../count';
import type { Quarantine } from '../store/quarantine';
import { type Check, check } from './check';

export interface QuarantineSources {
  readonly quarantine: Pick<Quarantine, 'scan'>;
  /** The flags that name this receiver, for a suggested command. */
  readonly flags: string;
}

/** Reads the whole quarantine, and calls `onRow` for each row so that a caller can show progress. */
export async function checkQuarantine({ quarantine, flags }: QuarantineSources, onRow?: () => void): Promise<Check> {
  let refused = 0;
  for await (const { state, event } of quarantine.scan()) {
    // A row without its event has been erased, and there is nothing left to do about it.
    if (state === 'quarantined' && event !== undefined) refused++;
    onRow?.();
  }
  return check({
    name: 'quarantine',
    warnIf: refused > 0,
    problem: `${count(refused, 'event')} quarantined.`,
    fix: `gvhook events list --state quarantined ${flags}`,
    ok: 'Nothing is quarantined.',
  });
}
