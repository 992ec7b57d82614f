import type { EventFacts } from '../store/inbox-row';
import type { EventContext, Gap } from './handlers';

/** One run of an event, or of a state that has none. `event` and `subscription` are JSON text. */
export interface Forwarded {
  readonly row: EventFacts;
  readonly event?: string;
  /** Present when `onChange` would be called. */
  readonly subscription?: string;
  readonly context: EventContext;
}

/** Sends to the backend that `forwardTo` names. `deadline` is when the invocation ends. */
export interface Forwarder {
  /** Reads the key if need be. It comes before the lease, so that trouble of ours is not counted against an event. */
  prepare(rotatedAt: number | undefined): Promise<void>;
  send(forwarded: Forwarded, deadline: number): Promise<void>;
  /** With `reconcileUrl`. A `reconcile` in the handlers is asked instead, if there is one. */
  readonly reconcile?: (gap: Gap, deadline: number) => Promise<unknown>;
}
