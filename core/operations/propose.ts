// The one way in to the actions that the command line and the inspector both offer.
import type { EventFilter } from '../queries/event-filter';
import type { Operator } from './operator';
import { DEFAULT_PAUSE } from './pause';
import {
  type Proposal,
  proposeForEvents,
  proposePause,
  proposeReconcile,
  proposeResume,
  proposeResync,
} from './proposals';
import { type Recheck, readmit } from './readmit';
import { release } from './release';
import { replay } from './replay';
import type { SubscriptionSelection } from './requests';
import { skip } from './skip';

export type ActionRequest =
  | {
      readonly action: 'replay' | 'release' | 'skip' | 'readmit';
      readonly ids: readonly string[];
      readonly filter?: EventFilter;
    }
  | ({ readonly action: 'resync' | 'reconcile' } & SubscriptionSelection)
  | { readonly action: 'pause'; readonly alarmAfter?: number }
  | { readonly action: 'resume' };

interface Proposer extends Operator {
  /** The options that name this receiver, for a suggested command. */
  readonly target: string;
  readonly recheck: Recheck;
  /** How to end a pause, for a caller that has another way than the command. */
  readonly howToResume?: string;
}

/** It only reads. */
export async function propose(operator: Proposer, request: ActionRequest): Promise<Proposal> {
  switch (request.action) {
    case 'pause':
      return proposePause(
        operator,
        request.alarmAfter ?? DEFAULT_PAUSE,
        operator.howToResume ?? `run: gvhook resume ${operator.target}`,
      );
    case 'resume':
      return proposeResume(operator);
    case 'resync':
      return proposeResync(operator, request);
    case 'reconcile':
      return proposeReconcile(operator, request);
    default: {
      const action = { replay, release, skip, readmit: readmit(operator.recheck) }[request.action];
      return proposeForEvents(operator, request.action, action, { ...request.filter, ids: request.ids });
    }
  }
}
