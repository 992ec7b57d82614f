// An event's state and the reason for it, in plain words.
import type { JSX } from 'preact';
import { count } from '../../../../core/count';
import type { ShownEvent } from '../../../api';
import { useLive } from '../../data/pulse';
import { type EventState, isRetrying, lookOf } from '../../parts/badge';
import { Notice } from '../../parts/states';
import { Text } from '../../parts/text';
import { Time } from '../../parts/time';

const ADVICE: Partial<Record<EventState, string>> = {
  failed: 'Put the cause right and replay it, or skip it to let later versions go on.',
  held: 'It runs by itself when its turn comes. Release it to go on without a missing version.',
  quarantined: 'If the receiver should take it, change its settings or schemas, deploy, and readmit it.',
};

export function Standing({ event }: { event: ShownEvent }): JSX.Element {
  const { state, reason, tries = 0, nextLookAt } = event;
  const { tone, icon, meaning } = lookOf(event);
  const isPaused = useLive().pulse?.pause !== undefined;
  const hasError = isRetrying(event) || state === 'failed';
  return (
    <Notice tone={tone} icon={icon} title={meaning}>
      <div class="standing-text">
        {reason &&
          (hasError ? (
            <ErrorChain error={reason} />
          ) : (
            <p>
              <Text>{reason}</Text>
            </p>
          ))}
        {tries > 0 && (
          <p>
            {count(tries, 'attempt')} failed.{' '}
            {isRetrying(event) && !isPaused && (
              <>
                The next is due at <Time at={nextLookAt} exact />.
              </>
            )}
          </p>
        )}
        {state === 'pending' && isPaused && <p>It runs once the handlers are resumed.</p>}
        {ADVICE[state] && <p class="muted">{ADVICE[state]}</p>}
      </div>
    </Notice>
  );
}

/** A stored error has its causes on the same line. Here each gets its own. */
function ErrorChain({ error }: { error: string }): JSX.Element {
  return (
    <pre class="error-chain">
      <Text>{error.replaceAll('; caused by ', '\ncaused by ')}</Text>
    </pre>
  );
}
