import { count } from '../count';
import { findEvents, type Reader } from '../queries/find-events';
import { type Check, check } from './check';

const MAX_COUNTED = 1000;

export interface QuarantineSources extends Reader {
  /** The options that name this receiver, for a suggested command. */
  readonly target: string;
}

export async function checkQuarantine(sources: QuarantineSources, onRow?: () => void): Promise<Check> {
  let refused = 0;
  for await (const _ of findEvents(sources, { state: ['quarantined'] }, { newestFirst: true, limit: MAX_COUNTED })) {
    refused++;
    onRow?.();
  }
  return check({
    name: 'quarantine',
    warnIf: refused > 0,
    problem: `${refused >= MAX_COUNTED ? 'At least ' : ''}${count(refused, 'event')} quarantined.`,
    fix: `gvhook events list --state quarantined ${sources.target}`,
    events: { state: ['quarantined'] },
    ok: 'Nothing is quarantined.',
  });
}
