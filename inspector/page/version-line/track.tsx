// The version line from left to right. The bands under it have the status and the plan that were stored.
import './track.css';
import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { versionsOf } from '../../../core/queries/step-wording';
import type { Step } from '../../../core/queries/version-line';
import { visible } from '../parts/text';
import { LOOKS, Mark } from './mark';

export function Track({ label, steps }: { label: string; steps: readonly Step[] }): JSX.Element {
  const scroller = useRef<HTMLElement>(null);
  useLayoutEffect(() => scroller.current?.scrollTo(scroller.current.scrollWidth, 0), [steps.at(-1)?.eventId]);

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a long line must scroll by keyboard
    <section class="track" ref={scroller} tabIndex={0} aria-label={label}>
      <table>
        <thead>
          <tr>
            <th scope="row">Version</th>
            {steps.map((step, at) => (
              <th key={at} scope="col" class={classOf(step, steps[at + 1])}>
                <span class="track-version">
                  {versionsOf(step, '–')} {step.current && <span class="track-current">Current</span>}
                </span>
                <span class="track-rail">
                  <Mark outcome={step.outcome} />
                </span>
                <span class="track-word">{LOOKS[step.outcome].label}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          <Band name="Status" field="status" steps={steps} />
          <Band name="Plan" field="plan" steps={steps} />
        </tbody>
      </table>
    </section>
  );
}

/** The rail is solid as far as the subscription has come. */
function classOf({ outcome, ahead }: Step, next: Step | undefined): string {
  return `track-stop tone-${LOOKS[outcome].tone} ${ahead ? '' : 'reached'} ${next && !next.ahead ? 'left-behind' : ''}`;
}

/** Neighbours that say the same are drawn as one. */
function Band({ name, field, steps }: { name: string; field: 'status' | 'plan'; steps: readonly Step[] }): JSX.Element {
  const cells: { text: string; look: string; span: number }[] = [];
  for (const { kind, applied, active, [field]: value } of steps) {
    const [text, look] =
      applied === true && value !== undefined
        ? [visible(value), field === 'status' && active ? 'tone-good' : 'tone-neutral']
        : [kind === 'gap' ? 'no event' : applied ? 'unknown' : 'not applied', 'band-empty'];
    const last = cells.at(-1);
    if (last?.text === text && last.look === look) last.span++;
    else cells.push({ text, look, span: 1 });
  }
  return (
    <tr>
      <th scope="row">{name}</th>
      {cells.map(({ text, look, span }, at) => (
        <td key={at} colSpan={span}>
          <span class={`band ${look}`} title={text}>
            <bdi class="truncate">{text}</bdi>
          </span>
        </td>
      ))}
    </tr>
  );
}
