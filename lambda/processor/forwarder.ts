import { SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { Backend } from '../../core/forwarding/backend';
import { env } from '../../core/settings';
import { readSecret } from '../../core/store/secrets';
import { createClient, IN_BACKGROUND } from '../aws/create-client';
import type { Outputs } from './drainer';

export function connectBackend(): Outputs {
  const client = createClient(SecretsManagerClient, 'SECRETS_MANAGER', IN_BACKGROUND);
  const readKey = async (): Promise<string | undefined> =>
    (await readSecret(client, env('forwardingSecret'), 'AWSCURRENT'))?.value;
  const forwarder = new Backend({ settings: JSON.parse(env('forwardTo')), readKey, now: Date.now });
  return { forwarder, readForwardingKey: readKey };
}
