import { fromIni } from '@aws-sdk/credential-provider-ini';
import { defaultProvider } from '@aws-sdk/credential-provider-node';
import type { AwsCredentialIdentity } from '@smithy/types';
import { CredentialsError, UserError } from '../../core/errors';
import { askHidden, isInteractive } from '../terminal/terminal';
import type { AwsSettings } from './aws-settings';

const RENEW_BEFORE = 5 * 60_000;

type Provider = () => Promise<AwsCredentialIdentity>;

/**
 * Finds credentials in the order that `cdk` does. All clients share the result, so a role is assumed, a helper run or
 * an MFA code asked for once, and again only when the credentials are about to expire.
 */
export async function findCredentials(settings: AwsSettings, requestHandler: object): Promise<Provider> {
  const provider = providerFor(settings, requestHandler);
  const fetch: Provider = () => provider().catch((error: Error) => Promise.reject(explained(error, settings)));
  let current = await fetch();
  let renewAt = renewalTime(current);
  let renewing: Promise<void> | undefined;
  const renew = async (): Promise<void> => {
    current = await fetch();
    renewAt = renewalTime(current);
    renewing = undefined;
  };
  return async () => {
    if (Date.now() >= renewAt) renewing ??= renew();
    await renewing;
    return current;
  };
}

/** Short-lived credentials are used for half of their life. */
function renewalTime({ expiration }: AwsCredentialIdentity): number {
  const end = expiration?.getTime() ?? Infinity;
  return Math.max(end - RENEW_BEFORE, (Date.now() + end) / 2);
}

function providerFor({ chosenProfile, profile, region }: AwsSettings, requestHandler: object): Provider {
  const init = {
    profile,
    // `pull --follow` outlives a sign-in that rewrites the credentials file.
    ignoreCache: true,
    mfaCodeProvider: askForMfaCode,
    clientConfig: { requestHandler },
    parentClientConfig: { region },
  };
  if (chosenProfile) return fromIni(init);
  const { env } = process;
  const accessKeyId = env.AWS_ACCESS_KEY_ID || env.AMAZON_ACCESS_KEY_ID;
  const secretAccessKey = env.AWS_SECRET_ACCESS_KEY || env.AMAZON_SECRET_ACCESS_KEY;
  const sessionToken = env.AWS_SESSION_TOKEN || env.AMAZON_SESSION_TOKEN || undefined;
  // The SDK alone would prefer AWS_PROFILE to these, and so might act on another account than `cdk`.
  if (accessKeyId && secretAccessKey) return async () => ({ accessKeyId, secretAccessKey, sessionToken });
  // A new chain each time, since one keeps what it has found.
  return () => defaultProvider(init)();
}

async function askForMfaCode(device: string): Promise<string> {
  if (isInteractive()) return (await askHidden(`MFA code for ${device}`)).trim();
  throw new CredentialsError(`This profile needs an MFA code for ${device}, and there is no terminal to ask at.`);
}

function explained(error: Error, { profile, knownProfiles }: AwsSettings): UserError {
  if (error instanceof UserError) return error;
  if (profile && !knownProfiles.includes(profile)) {
    const known = knownProfiles.length > 0 ? `Use one of: ${knownProfiles.join(', ')}.` : 'None is configured.';
    return new CredentialsError(`There is no AWS profile "${profile}". ${known}`);
  }
  if (error.message.startsWith('Could not load credentials from any providers')) {
    return new CredentialsError('No AWS credentials were found. Sign in (aws sso login), or pass --profile.');
  }
  return new CredentialsError(`The AWS profile "${profile ?? 'default'}" gave no credentials: ${error.message}`);
}
