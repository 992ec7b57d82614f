import { type ActOptions, act } from '../../act';

export function pause(options: ActOptions & { readonly for?: number }): Promise<void> {
  return act({ action: 'pause', alarmAfter: options.for }, options);
}

export function resume(options: ActOptions): Promise<void> {
  return act({ action: 'resume' }, options);
}
