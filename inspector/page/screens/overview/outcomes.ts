// How the chart groups the states.
import type { Activity } from '../../../api';
import type { EventState, Tone } from '../../parts/badge';
import type { IconName } from '../../parts/icon';

export type Bucket = Activity['buckets'][number];

export interface Outcome {
  readonly label: string;
  readonly tone: Tone;
  readonly icon: IconName;
  readonly states: readonly EventState[];
}

/** From the foot of a bar to its top. */
export const OUTCOMES: readonly Outcome[] = [
  { label: 'Processed', tone: 'good', icon: 'check-circle', states: ['processed'] },
  { label: 'Not run', tone: 'neutral', icon: 'layers', states: ['superseded', 'skipped', 'test'] },
  { label: 'Pending', tone: 'info', icon: 'clock', states: ['pending'] },
  { label: 'Held', tone: 'warn', icon: 'hourglass', states: ['held'] },
  { label: 'Quarantined', tone: 'odd', icon: 'shield', states: ['quarantined'] },
  { label: 'Failed', tone: 'bad', icon: 'x-circle', states: ['failed'] },
];

export function total(buckets: readonly Bucket[], outcomes: readonly Outcome[] = OUTCOMES): number {
  const states = outcomes.flatMap((outcome) => outcome.states);
  return buckets.flatMap(({ counts }) => states.map((state) => counts[state] ?? 0)).reduce((a, b) => a + b, 0);
}

const startFormat = new Intl.DateTimeFormat('en', {
  month: 'short',
  day: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
  hourCycle: 'h23',
});

export function startOf({ start }: Bucket): string {
  return startFormat.format(start);
}
