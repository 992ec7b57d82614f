// The button that puts a finding right. Its advice names the button, where `doctor` names a command.
import type { Check } from '../../core/health/check';
import type { ActionRequest, ShownCheck } from '../api';

function remedyFor({ name, fix, events }: Check): Pick<ShownCheck, 'fix' | 'remedy'> {
  // `ids` has only the first few. The filter takes in all that the finding counts.
  const { ids, ...filter } = events ?? {};
  const replay: ActionRequest = { action: 'replay', ids: [], filter };
  const press = (label: string, request: ActionRequest, before = ''): Pick<ShownCheck, 'fix' | 'remedy'> => ({
    fix: `${before}press ${label}`,
    remedy: { label, request },
  });
  switch (name) {
    case 'failed':
      return press('Replay failed', replay, 'fix the handler, then ');
    case 'retrying':
      return press('Retry now', replay, 'put the cause right; then wait for the next try, or ');
    case 'unseen':
      return press('Replay skipped', replay, 'once the handler works, ');
    case 'misfiled':
      return press('Replay', replay);
    case 'quarantine':
      return press('Readmit', { ...replay, action: 'readmit' }, 'view the events; once the receiver would take them, ');
    case 'lapsed':
      return { ...press('Reconcile', { action: 'reconcile', ids: [], flagged: 'lapsed' }), fix };
    case 'periodic':
      return press('Reconcile', { action: 'reconcile', ids: [], flagged: 'unchecked' }, 'to see why, ');
    case 'pause':
      // The banner above every screen has that button.
      return { fix: fix?.startsWith('gvhook resume') ? 'press Resume' : fix };
    default:
      return { fix };
  }
}

/** Someone who may only read gets no button, and so keeps the command. */
export function withRemedy(check: Check, canAct: boolean): Omit<ShownCheck, 'checkedAt'> {
  if (check.level === 'ok') return check;
  const { fix, remedy }: Pick<ShownCheck, 'fix' | 'remedy'> = canAct ? remedyFor(check) : check;
  // "View events" does what a listing would. Any other command runs to the end of its clause, and is set as code.
  const advice = fix?.startsWith('gvhook events list') ? undefined : fix?.replace(/gvhook .*?(?=[,;] |$)/g, '`$&`');
  return { ...check, fix: advice, remedy };
}
