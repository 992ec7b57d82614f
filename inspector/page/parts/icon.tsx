import type { JSX } from 'preact';

const RING = 'M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5Z';

/** Strokes on a grid of 16. */
const PATHS = {
  overview: 'M2.25 2.25h4.5v6h-4.5ZM9.25 2.25h4.5v3h-4.5ZM9.25 7.75h4.5v6h-4.5ZM2.25 10.75h4.5v3h-4.5Z',
  list: 'M5.5 4h8.25M5.5 8h8.25M5.5 12h8.25M2.25 4h.25M2.25 8h.25M2.25 12h.25',
  send: 'M14 2 7 9M14 2 9.5 14 7 9 2 6.5Z',
  search: 'M7 2.25a4.75 4.75 0 1 0 0 9.5 4.75 4.75 0 0 0 0-9.5ZM10.5 10.5l3.25 3.25',
  check: 'm3 8.5 3.25 3.25L13 4.5',
  'check-circle': `${RING}M5.4 8.2l1.8 1.8 3.4-3.8`,
  'x-circle': `${RING}M6 6l4 4M10 6l-4 4`,
  'minus-circle': `${RING}M5.5 8h5`,
  circle: RING,
  clock: `${RING}M8 4.75V8l2.25 1.5`,
  info: `${RING}M8 7.5V11M8 5v.1`,
  warning: 'M8 2 14.5 13.5h-13ZM8 6.5v3M8 11.5v.1',
  hourglass: 'M4 2h8M4 14h8M5 2v2.5L11 11.5V14M11 2v2.5L5 11.5V14',
  shield: 'M8 1.75 13.25 3.5V8c0 3-2.25 5.25-5.25 6.25C5 13.25 2.75 11 2.75 8V3.5ZM8 5v3.25M8 10.5v.1',
  flask: 'M6 2h4M6.5 2v4.5L3 13a.7.7 0 0 0 .6 1h8.8a.7.7 0 0 0 .6-1L9.5 6.5V2M4.75 10h6.5',
  skip: 'M3.5 3.5 10 8l-6.5 4.5ZM12.5 3.5v9',
  layers: 'M8 2.25 14 5.5 8 8.75 2 5.5ZM2 9.5l6 3.25 6-3.25',
  pause: 'M5.5 3.5v9M10.5 3.5v9',
  play: 'M4.5 3 13 8l-8.5 5Z',
  refresh: 'M13.5 8a5.5 5.5 0 1 1-1.8-4.07L13.5 5.5M13.5 2.25V5.5h-3.25',
  copy: 'M5.75 5.75h8v8h-8ZM10.25 3.5V2.25h-8v8H3.5',
  close: 'm4 4 8 8M12 4l-8 8',
  filter: 'M2.25 4h11.5M4.5 8h7M6.75 12h2.5',
  'arrow-right': 'M3 8h10M9 4l4 4-4 4',
  'chevron-right': 'M6 3.5 10.5 8 6 12.5',
  customer:
    'M8 2.25a2.75 2.75 0 1 0 0 5.5 2.75 2.75 0 0 0 0-5.5ZM2.75 13.75c.5-2.5 2.5-3.75 5.25-3.75s4.75 1.25 5.25 3.75',
  subscription: 'M1.75 3.5h12.5v9H1.75ZM1.75 6.75h12.5M4.25 10h2',
  bolt: 'M9 1.75 3.25 9H8l-1 5.25L12.75 7H8Z',
  inbox: 'M2 9l2-6h8l2 6v4H2ZM2 9h3.5l1 1.75h3L10.5 9H14',
  lock: 'M3.25 7.25h9.5v6.5h-9.5ZM5.25 7.25V5a2.75 2.75 0 0 1 5.5 0v2.25',
  question: 'M5.5 5.75a2.5 2.5 0 1 1 3.75 2.17C8.5 8.35 8 8.9 8 9.75M8 12.5v.1',
  import: 'M8 2.25v7.5M4.75 6.75 8 10l3.25-3.25M2.75 13.25h10.5',
  power: 'M8 1.75V7.5M4.75 4a5.5 5.5 0 1 0 6.5 0',
};

export type IconName = keyof typeof PATHS;

/** Decoration: the words beside it carry the meaning. */
export function Icon({ name, size = 16 }: { name: IconName; size?: number }): JSX.Element {
  return (
    <svg class="icon" width={size} height={size} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
