// A failed read as an error that names the fix.
import { explainDenial, isDenial, isUnreachable, refusesCredentials } from '../core/aws/explain-error';
import { CLIENT_VARIABLE, type ClientLocation } from '../core/client-config';
import { type AwsCallError, isAwsCallError } from '../core/errors';

/** For each read, with its retries. */
export const READ_TIMEOUT = 3000;

export function devIsNotRunning(dataFolder: string): string {
  return `No "gvhook dev" answers for ${dataFolder}. Start it, or set ${CLIENT_VARIABLE} to a deployed receiver's config.`;
}

export function explained(error: unknown, location: ClientLocation): unknown {
  return isAwsCallError(error)
    ? new Error(`${error.message}. ${fixFor(error, location)}`, { cause: error.cause })
    : error;
}

function fixFor(error: AwsCallError, { region, dataFolder }: ClientLocation): string {
  const { reason } = error;
  if (reason === 'ResourceNotFoundException') {
    const place = dataFolder ?? `${region}, in the account of the app's credentials`;
    return `The receiver's tables are not in ${place}. Compare ${CLIENT_VARIABLE} with "gvhook client-config".`;
  }
  if (isUnreachable(error)) {
    if (dataFolder) return devIsNotRunning(dataFolder);
    return `DynamoDB in ${region} gave no answer within ${READ_TIMEOUT / 1000} s. Check the app's route to it, and ask again.`;
  }
  if (reason === 'CredentialsProviderError' || refusesCredentials(error))
    return 'The app has no valid AWS credentials. Run it with a role that has grantReadSubscriptions.';
  if (error.concernsKey)
    return "Check that the receiver's KMS key is enabled, and that its policy admits the app's role.";
  if (isDenial(error))
    return explainDenial(error, "Give the app's role access with the construct's grantReadSubscriptions.");
  return `${(error.cause as Error).message} It is safe to ask again.`;
}
