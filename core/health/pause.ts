import type { Pause, Pauses } from '../store/control';
import type { Check } from './check';

export function checkPause({ current }: Pauses, target: string, now: number): Check {
  if (!current) return { name: 'pause', level: 'ok', detail: 'The handlers are not paused.' };
  if (current.restore) return unfinishedRestore(current, target);
  const [from, alarmAt] = [current.from, current.alarmAt].map((time) => new Date(time).toISOString());
  const isOverdue = now >= current.alarmAt;
  return {
    name: 'pause',
    level: isOverdue ? 'fail' : 'warn',
    detail: `${current.by} paused the handlers at ${from}. The pause ${isOverdue ? 'was' : 'is'} meant to end by ${alarmAt}.`,
    fix: `gvhook resume ${target}`,
    events: { state: ['pending'] },
  };
}

/** Nothing stored tells a restore that is running from one that was stopped. `resume` refuses in both cases. */
function unfinishedRestore({ from, restore }: Pause, target: string): Check {
  const thenResume = restore === 'keeps the pause' ? `, then gvhook resume ${target}` : '';
  return {
    name: 'pause',
    level: 'fail',
    detail: `A restore has not finished, so the tables may be half loaded. The handlers have been paused since ${new Date(from).toISOString()}, and cannot be resumed until it has.`,
    fix: `unless it is still running, run it again with the same file: gvhook restore FILE ${target}${thenResume}; if that file is lost, restore an export of this receiver`,
  };
}
