// `gvhook events readmit` invokes the receiver directly to ask whether an event would pass its checks now.
import type { Refusal } from './protocol/refusal';

/** No HTTP request can arrive in this shape: API Gateway puts a request's data under its own keys. */
export interface RecheckRequest {
  /** The event as JSON text. */
  readonly recheck: string;
}

/** Empty if the event passes. */
export interface RecheckReply {
  readonly refusal?: Pick<Refusal, 'code' | 'field' | 'problem'>;
}
