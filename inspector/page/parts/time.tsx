import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';

const TICK = 15_000;
const UNITS = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const;

const relativeFormat = new Intl.RelativeTimeFormat('en', { style: 'short' });
/** Every time and day on the page is in the browser's zone, and names it. */
export const exactFormat = new Intl.DateTimeFormat('en', { dateStyle: 'medium', timeStyle: 'long', hourCycle: 'h23' });
export const dayFormat = new Intl.DateTimeFormat('en', {
  year: 'numeric',
  month: 'short',
  day: 'numeric',
  timeZoneName: 'short',
});

function relativeTime(time: number): string {
  const ahead = time - Date.now();
  const [unit, length] = UNITS.find(([, size]) => Math.abs(ahead) >= size) ?? [];
  if (unit) return relativeFormat.format(Math.trunc(ahead / length), unit);
  return ahead > 1000 ? 'in under a minute' : 'just now';
}

/** How long ago, with the exact time as its tooltip. `exact` swaps the two. */
export function Time({ at, exact }: { at: string | number | undefined; exact?: boolean }): JSX.Element {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick(Date.now()), TICK);
    return () => clearInterval(timer);
  }, []);

  const date = new Date(at ?? Number.NaN);
  if (Number.isNaN(date.getTime())) return <span class="muted">—</span>;
  const [relative, full] = [relativeTime(date.getTime()), exactFormat.format(date)];
  return (
    <time dateTime={date.toISOString()} title={exact ? relative : full}>
      {exact ? full : relative}
    </time>
  );
}
