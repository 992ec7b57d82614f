import type { EventFilter } from '../../../core/queries/event-filter';
import { type ActOptions, act } from '../../act';

type Command = (ids: string[], options: ActOptions & EventFilter) => Promise<void>;

export const replay: Command = (ids, options) => act({ action: 'replay', ids, filter: options }, options);
export const release: Command = (ids, options) => act({ action: 'release', ids, filter: options }, options);
export const skip: Command = (ids, options) => act({ action: 'skip', ids, filter: options }, options);
export const readmit: Command = (ids, options) => act({ action: 'readmit', ids, filter: options }, options);
