/**
 * Each refusal's HTTP status. GoodVision retries 5xx and none of the 4xx below, so our own trouble is always 5xx and a
 * 4xx means that the request itself is wrong.
 */
export const REFUSAL_STATUS = {
  body_too_large: 413,
  invalid_challenge: 400,
  invalid_header: 401,
  stale_timestamp: 401,
  invalid_signature: 401,
  replayed_nonce: 401,
  invalid_json: 422,
  too_deep: 422,
  wrong_encryption_mode: 422,
  decryption_failed: 422,
  invalid_token: 401,
  unknown_event_type: 422,
  invalid_event: 422,
  header_mismatch: 422,
  resource_mismatch: 422,
  out_of_scope: 422,
  conflicting_event: 422,
  secret_unavailable: 503,
  secret_unproved: 503,
  change_window: 503,
  store_unavailable: 503,
  callback_failed: 502,
  callback_timeout: 504,
  internal_error: 500,
} as const;

export type RefusalCode = keyof typeof REFUSAL_STATUS;

/** Says which check failed on which field. It never holds a value from the request, so it is safe to log. */
export class Refusal extends Error {
  override readonly name = 'Refusal';

  constructor(
    readonly code: RefusalCode,
    readonly field: string,
    readonly problem: string,
  ) {
    super(`${field} ${problem}`);
  }

  /** The code and the message together, as an operator sees them. */
  get reason(): string {
    return `${this.code}: ${this.message}`;
  }
}

/** Compares the name, not the class: each file of the receiver's bundle has its own copy of the class. */
export function isRefusal(error: unknown): error is Refusal {
  return error instanceof Error && error.name === 'Refusal';
}

/** Runs a check and returns its refusal in place of throwing it. */
export function orRefusal<T>(check: () => T): T | Refusal {
  try {
    return check();
  } catch (error) {
    if (isRefusal(error)) return error;
    throw error;
  }
}
