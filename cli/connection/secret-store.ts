import { SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import type { CredentialName } from '../../core/protocol/credential-names';
import { SecretStore } from '../../core/store/secret-store';
import { readSecret } from '../../core/store/secrets';
import type { Connection } from './connect';

export function openSecretStore({ config, deployment }: Connection): SecretStore {
  return new SecretStore(new SecretsManagerClient(config), deployment.secrets);
}

/** Only under `gvhook dev`. No command reads GoodVision's secrets from a deployed stack. */
export async function localValue(connection: Connection, name: CredentialName): Promise<string | undefined> {
  const arn = connection.deployment.secrets[name];
  if (!connection.isLocal || !arn) return undefined;
  return (await readSecret(new SecretsManagerClient(connection.config), arn, 'AWSCURRENT'))?.value;
}
