import type { EventState } from '../../parts/badge';

interface EventAction {
  readonly action: 'replay' | 'release' | 'skip' | 'readmit';
  readonly label: string;
  /** Where it may apply. Its plan has the last word. */
  readonly states: readonly EventState[];
}

export const EVENT_ACTIONS: readonly EventAction[] = [
  { action: 'replay', label: 'Replay', states: ['pending', 'failed', 'processed', 'superseded', 'skipped'] },
  { action: 'release', label: 'Release', states: ['held'] },
  { action: 'skip', label: 'Skip', states: ['pending', 'failed'] },
  { action: 'readmit', label: 'Readmit', states: ['quarantined'] },
];
