import type { ActionRequest } from '../../api';
import type { IconName } from '../parts/icon';

interface Wording {
  /** The dialog's title, and the button that agrees. */
  readonly verb: string;
  readonly icon: IconName;
  readonly purpose: string;
}

export const ACTIONS: Record<ActionRequest['action'], Wording> = {
  replay: { verb: 'Replay', icon: 'refresh', purpose: 'Run your handlers for an event again.' },
  release: { verb: 'Release', icon: 'play', purpose: 'Stop waiting for a missing version, and run what is held.' },
  skip: { verb: 'Skip', icon: 'skip', purpose: 'Give up on a failing event, so that later versions can run.' },
  readmit: { verb: 'Readmit', icon: 'inbox', purpose: 'Check a quarantined event again, and run it if it passes.' },
  resync: { verb: 'Resync', icon: 'refresh', purpose: 'Rebuild your own records from the state stored here.' },
  reconcile: { verb: 'Reconcile', icon: 'search', purpose: 'Ask for the current state, and apply it if it is newer.' },
  pause: { verb: 'Pause', icon: 'pause', purpose: 'Stop the handlers until you resume them.' },
  resume: { verb: 'Resume', icon: 'play', purpose: 'Start the handlers again.' },
};

export const RESULTS = {
  done: { tone: 'good', icon: 'check-circle', title: 'Done' },
  waiting: { tone: 'info', icon: 'clock', title: 'Queued' },
  failed: { tone: 'bad', icon: 'warning', title: 'Not all of it worked' },
} as const;
