// What the receiver sends to the callbacks function.

/** The ids by which GoodVision's Console shows a callback. */
export interface CallbackContext {
  readonly eventId: string;
  readonly eventType: string;
  readonly deliveryId?: string;
  readonly correlationId?: string;
}

export interface CallbackInvocation {
  readonly type: string;
  readonly request: unknown;
  readonly context?: CallbackContext;
  /** When the receiver stops waiting for the result. */
  readonly answerBy?: number;
}

/**
 * A failure that only the receiver can see, for `onError`. It is a probe, so code around the handler passes it on and no
 * callback runs.
 */
export interface FailureNotice {
  readonly probe: 'load';
  readonly failure?: {
    readonly name: string;
    readonly message: string;
    readonly context: CallbackContext;
  };
}
