import type { CredentialName } from '../../core/protocol/credential-names';
import type { WebhookRequest } from '../../core/protocol/request';

export interface Delivery extends WebhookRequest {
  /** When API Gateway took the request. */
  readonly arrivedAt: number;
}

/** What the checks have learned about a delivery, for its one log line. It holds ids and no other value. */
export interface Trace {
  deliveryId?: string;
  eventId?: string;
  correlationId?: string;
  /** The signature did not match, but it has the form of GoodVision's and its timestamp is fresh. */
  plausibleSignature?: boolean;
  /** The signature matched and the nonce was new, so the request came from GoodVision. */
  signed?: boolean;
  /** The credential that matched only in its previous version. */
  previousSecret?: CredentialName;
  quarantined?: boolean;
  /** GoodVision sent it and will not send it again, and we have no copy. */
  dropped?: boolean;
  /** It was refused, and the inbox has had this very event. */
  known?: boolean;
  /** Why the queue message for a stored event could not be sent. */
  ringError?: string;
}

export interface Success {
  readonly outcome: 'challenge' | 'accepted' | 'duplicate' | 'test' | 'callback';
  /** JSON. Without it the answer is an empty 204. */
  readonly body?: string;
}
