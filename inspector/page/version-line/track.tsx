// The version line from left to right, with the status and the plan under each version.
import './track.css';
import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { isActive } from '../../../core/protocol/active';
import type { VersionLine } from '../../../core/queries/version-line';
import { useSession } from '../data/session';
import { Text, visible } from '../parts/text';
import { Mark } from './mark';
import { LOOKS, type Stop } from './standing';

const BANDS = [
  { name: 'Status', ofEvent: 'status', ofStored: 'status' },
  { name: 'Plan', ofEvent: 'plan', ofStored: 'plan_code' },
] as const;

interface Stretch {
  readonly key: string;
  readonly value?: string;
  readonly isApplied: boolean;
  length: number;
}

export function Track({ line, stops }: { line: VersionLine; stops: readonly Stop[] }): JSX.Element {
  const session = useSession();
  const scroller = useRef<HTMLElement>(null);
  useLayoutEffect(() => scroller.current?.scrollTo(scroller.current.scrollWidth, 0), [stops.at(-1)?.key]);

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a long line must scroll by keyboard
    <section class="track" ref={scroller} tabIndex={0} aria-label={`Status and plan of ${line.subscriptionId}`}>
      <table>
        <thead>
          <tr>
            <th scope="row">Version</th>
            {stops.map((stop, at) => (
              <th key={stop.key} scope="col" class={classOf(stop, stops[at + 1])}>
                <span class="track-version">
                  {stop.label} {stop.isCurrent && <span class="track-current">Current</span>}
                </span>
                <span class="track-rail">
                  <Mark standing={stop.standing} />
                </span>
                <span class="track-word">{LOOKS[stop.standing].label}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {BANDS.map(({ name, ofEvent, ofStored }) => (
            <tr key={name}>
              <th scope="row">{name}</th>
              {stretchesOf(stops, ({ step }) => {
                if (step.kind === 'gap') return undefined;
                return 'eventId' in step ? step[ofEvent] : line.subscription?.[ofStored];
              }).map((stretch) => (
                <Band
                  key={stretch.key}
                  stretch={stretch}
                  isActive={name === 'Status' && isActive(stretch.value, session)}
                />
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

/** The rail is solid as far as the subscription has come. */
function classOf(stop: Stop, next: Stop | undefined): string {
  const sides = `${stop.isAhead ? '' : 'reached'} ${next && !next.isAhead ? 'left-behind' : ''}`;
  return `track-stop tone-${LOOKS[stop.standing].tone} ${sides}`;
}

/** Neighbours that say the same are drawn as one. */
function stretchesOf(stops: readonly Stop[], fieldOf: (stop: Stop) => unknown): Stretch[] {
  const stretches: Stretch[] = [];
  for (const stop of stops) {
    const field = fieldOf(stop);
    const value = typeof field === 'string' ? field : undefined;
    const last = stretches.at(-1);
    if (last && last.value === value && last.isApplied === stop.isApplied) last.length++;
    else stretches.push({ key: stop.key, value, isApplied: stop.isApplied, length: 1 });
  }
  return stretches;
}

function Band({ stretch, isActive }: { stretch: Stretch; isActive: boolean }): JSX.Element {
  const { value, isApplied, length } = stretch;
  if (value === undefined) {
    return (
      <td colSpan={length}>
        <span class="band band-unknown">
          <span class="visually-hidden">Not known</span>
        </span>
      </td>
    );
  }
  const aside = isApplied ? '' : ' (not applied)';
  return (
    <td colSpan={length}>
      <span
        class={`band tone-${isActive ? 'good' : 'neutral'} ${isApplied ? '' : 'band-unapplied'}`}
        title={visible(value) + aside}
      >
        <span class="truncate">
          <Text>{value}</Text>
          {length > 1 ? <span class="band-aside">{aside}</span> : <span class="visually-hidden">{aside}</span>}
        </span>
      </span>
    </td>
  );
}
