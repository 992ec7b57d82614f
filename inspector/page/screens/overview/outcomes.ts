// How the chart groups the states.
import type { Activity } from '../../../api';
import { type EventState, STATES, type Tone } from '../../parts/badge';
import type { IconName } from '../../parts/icon';
import { exactFormat } from '../../parts/time';

export type Bucket = Activity['buckets'][number];

interface Outcome {
  readonly label: string;
  readonly tone: Tone;
  readonly icon: IconName;
  /** Its key in a bucket's counts. */
  readonly key: string;
  readonly states: readonly EventState[];
}

/** From the foot of a bar to its top. Telling the first three states apart would take a read of every row. */
export const OUTCOMES: readonly Outcome[] = [
  {
    key: 'finished',
    label: 'Processed, superseded or skipped',
    tone: 'good',
    icon: 'check-circle',
    states: ['processed', 'superseded', 'skipped'],
  },
  { ...STATES.pending, key: 'pending', label: 'Pending or retrying', states: ['pending'] },
  ...(['held', 'failed', 'quarantined', 'test'] as const).map((key) => ({
    ...STATES[key],
    key,
    states: [key],
  })),
];

export function total(buckets: readonly Bucket[], outcomes: readonly Outcome[] = OUTCOMES): number {
  return buckets.flatMap(({ counts }) => outcomes.map(({ key }) => counts[key] ?? 0)).reduce((a, b) => a + b, 0);
}

export function startOf({ start }: Bucket): string {
  return exactFormat.format(start);
}
