import './mark.css';
import type { JSX } from 'preact';
import type { Outcome } from '../../../core/queries/version-line';
import { RETRYING, STATES, type Tone } from '../parts/badge';
import { Icon, type IconName } from '../parts/icon';

export const LOOKS: Record<Outcome, { label: string; tone: Tone; icon: IconName }> = {
  ...STATES,
  processed: { ...STATES.processed, icon: 'check' },
  failed: { ...STATES.failed, icon: 'close' },
  retrying: RETRYING,
  twin: { label: 'Twin', tone: 'neutral', icon: 'copy' },
  reconciled: { label: 'Reconciled', tone: 'info', icon: 'search' },
  imported: { label: 'Imported', tone: 'info', icon: 'import' },
  undone: { label: 'Undone', tone: 'neutral', icon: 'minus-circle' },
  missing: { label: 'Missing', tone: 'warn', icon: 'question' },
  passed: { label: 'Passed over', tone: 'neutral', icon: 'question' },
};

/** A step's shape. The word for it always stands beside it. */
export function Mark({ outcome }: { outcome: Outcome }): JSX.Element {
  return (
    <span class={`mark mark-${outcome} tone-${LOOKS[outcome].tone}`}>
      <Icon name={LOOKS[outcome].icon} size={14} />
    </span>
  );
}
