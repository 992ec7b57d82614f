// What became of each step of a version line. Every drawing of the line takes its words from here.
import type { EventStep, Step } from '../../../core/queries/version-line';
import { isRetrying, RETRYING, STATES, type Tone } from '../parts/badge';
import type { IconName } from '../parts/icon';

export const LOOKS = {
  processed: { ...STATES.processed, icon: 'check' },
  twin: { label: 'Twin', tone: 'good', icon: 'copy' },
  reconciled: { label: 'Reconciled', tone: 'info', icon: 'search' },
  imported: { label: 'Imported', tone: 'info', icon: 'import' },
  pending: STATES.pending,
  retrying: RETRYING,
  held: STATES.held,
  failed: { ...STATES.failed, icon: 'close' },
  skipped: STATES.skipped,
  superseded: STATES.superseded,
  missing: { label: 'Missing', tone: 'warn', icon: 'question' },
  passed: { label: 'Passed over', tone: 'neutral', icon: 'question' },
} satisfies Record<string, { label: string; tone: Tone; icon: IconName }>;

export type Standing = keyof typeof LOOKS;

const NOTES: Partial<Record<Standing, string>> = {
  twin: "This version was already applied. The event's reactions ran, and the state stayed as it was.",
  reconciled: 'No event brought this version. It is the answer that reconcile gave.',
  imported: 'No event brought this version. An operator imported it.',
  missing: 'Nothing has arrived for this gap, so later versions wait.',
  passed: 'No event is kept for this gap, and the subscription has moved past it.',
};

export interface Stop {
  readonly key: string;
  readonly step: Step;
  /** Such as "v4", or "v4–6" for a gap. */
  readonly label: string;
  readonly standing: Standing;
  readonly note?: string;
  /** The handlers were given this version's state. */
  readonly isApplied: boolean;
  /** It brought the stored state. */
  readonly isCurrent: boolean;
  /** The subscription has yet to get past this step. */
  readonly isAhead: boolean;
}

/** Lowest version first, like `steps`. `stored` is the subscription's version. */
export function stopsOf(steps: readonly Step[], stored: number | null): Stop[] {
  return steps.map((step) => {
    const standing = standingOf(step, steps);
    return {
      key: 'eventId' in step ? `event ${step.eventId}` : `${step.kind} ${step.version}`,
      step,
      label: `v${step.version}${step.kind === 'gap' && step.to > step.version ? `–${step.to}` : ''}`,
      standing,
      note: ('reason' in step && step.reason) || NOTES[standing],
      isApplied: ['processed', 'twin', 'reconciled', 'imported'].includes(standing),
      isCurrent: step.version === stored && ['processed', 'reconciled', 'imported', 'skipped'].includes(standing),
      isAhead: step.version > (stored ?? -1),
    };
  });
}

function standingOf(step: Step, steps: readonly Step[]): Standing {
  if (step.kind === 'gap') return step.open ? 'missing' : 'passed';
  if (step.kind === 'imported') return 'imported';
  if (isRetrying(step)) return 'retrying';
  if (step.state !== 'processed') return step.state as Standing;
  if (step.kind === 'reconciled') return 'reconciled';
  return steps.some((other) => isTwinOf(step, other)) ? 'twin' : 'processed';
}

/** Of the events that share a version, the first to arrive is the one that moved the subscription. */
function isTwinOf(event: EventStep, other: Step): boolean {
  if (!('eventId' in other) || other.version !== event.version) return false;
  const arrival = ({ receivedAt, eventId }: EventStep): string => `${receivedAt} ${eventId}`;
  return ['processed', 'skipped'].includes(other.state) && arrival(other) < arrival(event);
}
