// Loaded only with `forwardTo`, since it brings a client of its own.
import { SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { Backend } from '../../core/forwarding/backend';
import { env } from '../../core/settings';
import { readSecret } from '../../core/store/secrets';
import { createClient, IN_BACKGROUND } from '../aws/create-client';

const client = createClient(SecretsManagerClient, 'SECRETS_MANAGER', IN_BACKGROUND);

export async function readKey(): Promise<string | undefined> {
  return (await readSecret(client, env('forwardingSecret'), 'AWSCURRENT'))?.value;
}

export const forwarder: Backend = new Backend({ settings: JSON.parse(env('forwardTo')), readKey, now: Date.now });
