import type { JSX } from 'preact';
import type { ShownEvent } from '../../../api';
import { type EventState, RETRYING, STATES, type Tone } from '../../parts/badge';
import { Icon, type IconName } from '../../parts/icon';
import { Text } from '../../parts/text';
import { Time } from '../../parts/time';

/** The steps that are not a state. */
const STEPS: Record<string, { tone: Tone; icon: IconName }> = {
  received: { tone: 'neutral', icon: 'inbox' },
  retrying: RETRYING,
  replayed: { tone: 'info', icon: 'refresh' },
};
const OTHER_STEP = { tone: 'info', icon: 'arrow-right' } as const;

export function History({ history }: Pick<ShownEvent, 'history'>): JSX.Element {
  return (
    <ol class="history">
      {history.map(({ at, what, by }, position) => {
        const { tone, icon } = STATES[what as EventState] ?? STEPS[what] ?? OTHER_STEP;
        return (
          <li key={position} class={`tone-${tone}`}>
            <span class="history-mark">
              <Icon name={icon} size={13} />
            </span>
            <div>
              <strong>{what.charAt(0).toUpperCase() + what.slice(1)}</strong>
              {by && (
                <>
                  {' '}
                  by <Text>{by}</Text>
                </>
              )}
              <p class="muted">
                <Time at={at} exact />
              </p>
            </div>
          </li>
        );
      })}
    </ol>
  );
}
