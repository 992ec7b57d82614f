import './action-dialog.css';
import type { JSX } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { ActionRequest, Job, Plan } from '../../api';
import { useSession } from '../data/session';
import { Button } from '../parts/button';
import { Icon } from '../parts/icon';
import { Prose } from '../parts/prose';
import { Loading, Notice, Problem } from '../parts/states';
import { useAction } from './use-action';
import { ACTIONS, RESULTS } from './wording';

const HOUR = 3_600_000;
const ALARM_AFTER = { '15 minutes': HOUR / 4, '1 hour': HOUR, '4 hours': 4 * HOUR, '1 day': 24 * HOUR };

export function ActionDialog({ request, onClose }: { request: ActionRequest; onClose(): void }): JSX.Element {
  const { stack, environment } = useSession();
  const [alarmAfter, setAlarmAfter] = useState(HOUR);
  const { plan, hasStarted, job, error, mayHaveRun, run, replan } = useAction(
    request.action === 'pause' ? { ...request, alarmAfter } : request,
  );
  const { verb, icon, purpose } = ACTIONS[request.action];
  const isAsking = !hasStarted && !error && (!plan || plan.planId !== undefined);
  const isGone = hasStarted && error?.kind === 'not found';

  const titleId = useId();
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  // The focus starts on Cancel. Once the operator agrees it goes to the result, where a second Enter does nothing.
  const focused = hasStarted ? '.dialog-body' : '.dialog-foot button';
  useLayoutEffect(() => dialog.current?.querySelector<HTMLElement>(focused)?.focus(), [focused, isAsking]);
  // The second click of a double click would land on whatever has taken the first one's place.
  const dropRepeat = (click: MouseEvent): unknown => click.detail > 1 && click.stopPropagation();
  const closed = (): void => {
    // The browser gives the focus back to the button that opened the dialog, if that is still there.
    if (!document.activeElement?.matches(':not(body, dialog, dialog *)')) {
      document.querySelector('main')?.focus({ preventScroll: true });
    }
    onClose();
  };

  return (
    <dialog class="dialog" ref={dialog} aria-labelledby={titleId} onClose={closed} onClickCapture={dropRepeat}>
      <div class="dialog-head">
        <span class="dialog-icon">
          <Icon name={icon} size={18} />
        </span>
        <div>
          <h2 id={titleId}>{verb}</h2>
          <p class="muted">{purpose}</p>
        </div>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a long plan must scroll by keyboard */}
      <section class="dialog-body" aria-label={hasStarted ? 'Result' : 'Plan'} aria-live="polite" tabIndex={0}>
        {request.action === 'pause' && !hasStarted && (
          <label class="row">
            Alarm if still paused after
            <select value={alarmAfter} onChange={(event) => setAlarmAfter(Number(event.currentTarget.value))}>
              {Object.entries(ALARM_AFTER).map(([name, length]) => (
                <option key={name} value={length}>
                  {name}
                </option>
              ))}
            </select>
          </label>
        )}
        {error && mayHaveRun && (
          <Notice tone="warn" icon="warning" title="It may have run">
            Its result did not arrive.{' '}
            {isGone ? "Each event's history shows what was done." : 'Trying again cannot run it twice.'}
          </Notice>
        )}
        {error && <Problem error={error} retry={hasStarted ? run : replan} compact />}
        {!error && !plan && <Loading label="Making the plan" />}
        {!error && plan && (hasStarted ? <Outcome job={job} /> : <ShownPlan plan={plan} />)}
      </section>
      <div class="dialog-foot">
        <span class="muted truncate">
          {stack} · {environment}
        </span>
        <Button onClick={() => dialog.current?.close()}>{isAsking ? 'Cancel' : 'Close'}</Button>
        {isGone && <Button onClick={replan}>Ask again</Button>}
        {isAsking && (
          <Button primary disabled={!plan} onClick={run}>
            {verb}
          </Button>
        )}
      </div>
    </dialog>
  );
}

function ShownPlan({ plan: { planId, lines, refusals } }: { plan: Plan }): JSX.Element {
  return (
    <>
      {planId === undefined && <Notice tone="neutral" title="There is nothing to do" />}
      <Lines lines={lines} />
      {refusals.length > 0 && (
        <Notice tone="warn" icon="minus-circle" title="Left alone">
          <Lines lines={refusals} />
        </Notice>
      )}
    </>
  );
}

function Outcome({ job }: { job?: Job }): JSX.Element {
  const { result, progress } = job ?? {};
  if (result) {
    return (
      <Notice {...RESULTS[result.ok ? (result.isWaiting ? 'waiting' : 'done') : 'failed']} role="status">
        <Lines lines={result.lines} />
      </Notice>
    );
  }
  const { label = 'Working', done, total } = progress ?? {};
  return (
    <div class="dialog-progress">
      <p class="row">
        <strong>{label}</strong>
        <span class="muted">{[done, total].flatMap((n) => n?.toLocaleString('en') ?? []).join(' of ')}</span>
      </p>
      {total ? <progress aria-label={label} value={done} max={total} /> : <progress key="open" aria-label={label} />}
      <p class="muted">It goes on if you close this.</p>
    </div>
  );
}

/** As a command prints them. Indented lines are the rows of a table, and keep their columns. */
function Lines({ lines }: { lines: readonly string[] }): JSX.Element {
  return (
    <div class="dialog-lines">
      {lines.filter(Boolean).map((line, at) => (
        <p key={at} class={line.includes('  ') ? 'mono' : undefined}>
          <Prose>{line.trim()}</Prose>
        </p>
      ))}
    </div>
  );
}
