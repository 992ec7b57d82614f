import type { SubscriptionSelection } from '../../../core/operations/requests';
import { type ActOptions, act } from '../../act';

type Command = (ids: string[], options: ActOptions & Omit<SubscriptionSelection, 'ids'>) => Promise<void>;

export const resync: Command = (ids, options) => act({ ...options, action: 'resync', ids }, options);
export const reconcile: Command = (ids, options) => act({ ...options, action: 'reconcile', ids }, options);
