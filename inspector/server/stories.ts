// Short runs of deliveries, each of which shows one thing that the receiver does.
import type { Subscription } from '../../core/protocol/events';

export interface Scene {
  readonly version: number;
  readonly caption: string;
  /** What differs from the activation. */
  readonly data?: Partial<Subscription>;
  /** How many times it has been renewed. */
  readonly renewals?: number;
  /** Signed with a secret that is not the receiver's. */
  readonly forged?: boolean;
}

interface Story {
  readonly name: string;
  readonly title: string;
  readonly lesson: string;
  /** Two scenes with the same version deliver the same event. */
  readonly scenes: readonly Scene[];
}

const UPGRADED = { plan_code: 'pro_monthly_demo', reason_code: 'example_upgrade' };
export const CANCELLED = { status: 'cancelled', reason_code: 'example_cancellation' };

const ACTIVATION: Scene = { version: 1, caption: 'A customer pays, and their subscription becomes active.' };

export const STORIES: readonly Story[] = [
  {
    name: 'life',
    title: "A subscription's life",
    lesson:
      'Each change to a subscription comes as an event with the next version. The receiver stores it, answers GoodVision, and then gives your `onChange` the new state.',
    scenes: [
      ACTIVATION,
      { version: 2, data: UPGRADED, caption: 'They move to a larger plan.' },
      {
        version: 3,
        data: { ...UPGRADED, reason_code: 'example_renewal' },
        renewals: 1,
        caption: 'They renew, so the period ends a month later.',
      },
      {
        version: 4,
        data: { ...UPGRADED, ...CANCELLED },
        renewals: 1,
        caption: 'They cancel. This is where your code would end their access.',
      },
    ],
  },
  {
    name: 'duplicate',
    title: 'A duplicate',
    lesson:
      'GoodVision sends an event again if it missed the answer. The receiver acknowledges every copy and keeps one, so your code does not run for the second.',
    scenes: [ACTIVATION, { version: 1, caption: 'The same event comes again. It is acknowledged, and nothing runs.' }],
  },
  {
    name: 'out-of-order',
    title: 'Out of order',
    lesson:
      'Events can overtake each other. One that comes early is held until those before it have run, so an old state never overwrites a new one.',
    scenes: [
      ACTIVATION,
      {
        version: 3,
        data: { ...UPGRADED, ...CANCELLED },
        caption: 'The cancellation, version 3, comes early. It is held.',
      },
      { version: 2, data: UPGRADED, caption: 'Version 2 comes late. It runs, and then version 3 does.' },
    ],
  },
  {
    name: 'gap',
    title: 'A gap',
    lesson:
      'If a version never comes, the next one is held. After `gapWindow` the receiver asks your `reconcile` handler for the state, or by default raises an alarm if you have none. You can also release the event yourself.',
    scenes: [
      ACTIVATION,
      {
        version: 3,
        data: CANCELLED,
        caption: 'Version 2 is lost, so version 3 is held. Open it, and release it to go on without version 2.',
      },
    ],
  },
  {
    name: 'forgery',
    title: 'A forgery',
    lesson:
      'Anyone can reach the callback URL, but only GoodVision can sign a delivery. One with a wrong signature is refused before anything is stored or run.',
    scenes: [
      ACTIVATION,
      {
        version: 2,
        data: UPGRADED,
        forged: true,
        caption:
          'Someone without the signing secret claims a larger plan. It is refused, and the plan stays as it was.',
      },
    ],
  },
];
