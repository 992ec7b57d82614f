import { isAwsCallError } from '../../core/errors';

const NO_CREDENTIALS = /CredentialsProviderError|TokenProviderError/;
const BAD_CREDENTIALS = /ExpiredToken|InvalidClientTokenId|UnrecognizedClient|InvalidSignature|SignatureDoesNotMatch/;
const UNREACHABLE = /ECONN|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|ENETUNREACH|EHOSTUNREACH|EPIPE|TimeoutError/;

export function explain(error: unknown): string {
  if (!isAwsCallError(error)) return error instanceof Error ? error.message : String(error);
  const { action, reason } = error;
  const { message } = error.cause as Error;
  if (NO_CREDENTIALS.test(reason)) return 'No AWS credentials were found. Sign in (aws sso login), or pass --profile.';
  if (BAD_CREDENTIALS.test(reason))
    return `AWS refused your credentials (${reason}). Sign in again, or pass --profile.`;
  if (message.includes('Region is missing')) return 'No AWS region is set. Pass --region, or set AWS_REGION.';
  if (/AccessDenied|NotAuthorized/.test(reason)) {
    return `You are not allowed ${action}. Use a role that has the receiver's grantOperate (or, to read, grantReadEvents).`;
  }
  if (UNREACHABLE.test(reason))
    return `${action} got no answer (${reason}). Check the network and run the command again.`;
  return `${error.message} (${message}). It is safe to run the command again.`;
}
