import type { JSX } from 'preact';
import { ActionButton } from '../actions/action-button';
import { useLive } from '../data/pulse';
import { Notice } from '../parts/states';
import { Text } from '../parts/text';
import { Time } from '../parts/time';

export function PauseBanner(): JSX.Element | null {
  const pause = useLive().pulse?.pause;
  if (!pause) return null;
  const resume = <ActionButton request={{ action: 'resume' }}>Resume</ActionButton>;
  return (
    <Notice tone="warn" role="status" icon="pause" title="The handlers are paused" actions={resume}>
      New events are stored, and wait. Paused by <Text>{pause.by}</Text> <Time at={pause.since} />. The pause is meant
      to end by <Time at={pause.alarmAt} exact />.
    </Notice>
  );
}
