import type { Pauses } from '../store/control';
import type { Check } from './check';

export function checkPause({ current }: Pauses, target: string, now: number): Check {
  if (!current) return { name: 'pause', level: 'ok', detail: 'The handlers are not paused.' };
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
