import type { AwsCallError } from '../errors';

const BAD_CREDENTIALS = /ExpiredToken|InvalidClientTokenId|UnrecognizedClient|InvalidSignature|SignatureDoesNotMatch/;
const UNREACHABLE = /ECONN|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|ENETUNREACH|EHOSTUNREACH|EPIPE|TimeoutError/;
const UNTRUSTED = /SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)/;

export const refusesCredentials = ({ reason }: AwsCallError): boolean => BAD_CREDENTIALS.test(reason);
export const isDenial = ({ reason }: AwsCallError): boolean => /AccessDenied|NotAuthorized/.test(reason);
export const isUnreachable = ({ reason }: AwsCallError): boolean => UNREACHABLE.test(reason);

/** AWS's message names the kind of policy that refused. A grant helps only if that is the caller's own. */
export function explainDenial({ cause }: AwsCallError, getTheGrant: string): string {
  const { message } = cause as Error;
  const isOverruled = /explicit deny|because no (?!identity-based)/.test(message);
  return `${isOverruled ? 'No grant can overrule this: ask whoever owns that policy.' : getTheGrant} AWS says: ${message}`;
}

/** An operator's failed call as one line, with the fix. */
export function explainAwsError(error: AwsCallError): string {
  const { action, reason } = error;
  const { message } = error.cause as Error;
  if (refusesCredentials(error)) return `AWS refused your credentials (${reason}). Sign in again, or pass --profile.`;
  if (error.concernsKey) {
    return `KMS refused the key for ${action} (${message || reason}). Check that the key is enabled, and that its policy admits your role.`;
  }
  if (isDenial(error)) {
    // The forwarding key is the only secret that a command reads from a deployed stack.
    const grant =
      action === 'secretsmanager:GetSecretValue'
        ? 'grantReadForwardingSecret'
        : 'grantOperate (or, to read, grantReadEvents)';
    return `You are not allowed ${action}. ${explainDenial(error, `Use a role that has the receiver's ${grant}.`)}`;
  }
  if (isUnreachable(error)) return `${action} got no answer (${reason}). Check the network and run the command again.`;
  if (UNTRUSTED.test(reason))
    return `${action} met a certificate that is not trusted (${reason}). Behind a proxy, set AWS_CA_BUNDLE.`;
  return `${error.message} (${message}). It is safe to run the command again.`;
}
