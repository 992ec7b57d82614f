// Turns any error into what the page is told.
import { explainAwsError, isDenial, isUnreachable, refusesCredentials } from '../../core/aws/explain-error';
import { CredentialsError, isAwsCallError, UserError } from '../../core/errors';
import type { ApiError } from '../api';

export const STATUS = {
  token: 401,
  credentials: 401,
  denied: 403,
  'not found': 404,
  'bad request': 400,
  unreachable: 502,
  'no dev': 502,
  failed: 500,
} as const satisfies Record<ApiError['kind'], number>;

export class Problem extends Error {
  constructor(
    readonly kind: ApiError['kind'],
    message: string,
  ) {
    super(message);
  }
}

/** What a credential helper printed may be in the error, so none of its text is passed on. */
const SIGN_IN: ApiError = {
  kind: 'credentials',
  message: 'Your AWS credentials have expired or were refused. Sign in again (aws sso login), and then try again.',
};

const THROTTLED = /Throttl|ThroughputExceeded|RequestLimitExceeded/;

const SECRET_NAMES = /arn:[\w-]+:secretsmanager:[^\s"')]+|\bA[KS]IA[A-Z0-9]{16}\b/g;

/** AWS's own messages may name a secret's ARN or an access key. */
export function withoutSecretNames(text: string): string {
  return text.replace(SECRET_NAMES, '(hidden)');
}

export function apiErrorOf(error: unknown): ApiError {
  const cause = isAwsCallError(error) && error.cause instanceof UserError ? error.cause : error;
  if (cause instanceof Problem) return { kind: cause.kind, message: cause.message };
  if (cause instanceof CredentialsError) return SIGN_IN;
  if (cause instanceof UserError) return { kind: 'bad request', message: withoutSecretNames(cause.message) };
  if (!isAwsCallError(cause)) {
    const name = cause instanceof Error ? cause.name : typeof cause;
    return {
      kind: 'failed',
      message: `The inspector failed (${name}). Try again, or use the command line, which says more.`,
    };
  }
  if (refusesCredentials(cause)) return SIGN_IN;
  if (isUnreachable(cause))
    return { kind: 'unreachable', message: `${cause.action} got no answer (${cause.reason}). Check the network.` };
  if (THROTTLED.test(cause.reason))
    return { kind: 'failed', message: `AWS is throttling ${cause.action} (${cause.reason}). Try again in a moment.` };
  return { kind: isDenial(cause) ? 'denied' : 'failed', message: withoutSecretNames(explainAwsError(cause)) };
}
