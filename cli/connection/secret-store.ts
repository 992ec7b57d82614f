import {
  ListSecretVersionIdsCommand,
  PutSecretValueCommand,
  SecretsManagerClient,
  UpdateSecretVersionStageCommand,
} from '@aws-sdk/client-secrets-manager';
import { awsCall } from '../../core/errors';
import type { CredentialName } from '../../core/protocol/credential-names';
import { readSecret, type Stage } from '../../core/store/secrets';
import type { Connection } from './connect';

export interface SecretState {
  readonly name: CredentialName;
  /** Undefined if it has no value. */
  readonly setAt?: number;
  readonly previousId?: string;
}

/** A receiver's secrets as an operator sees them. */
export class SecretStore {
  readonly names: readonly CredentialName[];
  private readonly client: SecretsManagerClient;

  constructor(private readonly connection: Connection) {
    this.names = Object.keys(connection.deployment.secrets) as CredentialName[];
    this.client = new SecretsManagerClient(connection.config);
  }

  states(): Promise<SecretState[]> {
    return Promise.all(this.names.map((name) => this.state(name)));
  }

  async set(name: CredentialName, value: string): Promise<void> {
    const command = new PutSecretValueCommand({ SecretId: this.arn(name), SecretString: value });
    await awsCall('secretsmanager:PutSecretValue', this.client.send(command));
  }

  async dropPrevious({ name, previousId }: SecretState): Promise<void> {
    const input = { SecretId: this.arn(name), VersionStage: 'AWSPREVIOUS', RemoveFromVersionId: previousId };
    await awsCall(
      'secretsmanager:UpdateSecretVersionStage',
      this.client.send(new UpdateSecretVersionStageCommand(input)),
    );
  }

  /** Only under `gvhook dev`. No command reads a deployed secret. */
  async localValue(name: CredentialName): Promise<string | undefined> {
    if (!this.connection.isLocal || !this.names.includes(name)) return undefined;
    return (await readSecret(this.client, this.arn(name), 'AWSCURRENT'))?.value;
  }

  private async state(name: CredentialName): Promise<SecretState> {
    // Only versions with a stage are listed, and a secret has at most 20 stages, so one page holds them all.
    const command = new ListSecretVersionIdsCommand({ SecretId: this.arn(name), MaxResults: 100 });
    const { Versions = [] } = await awsCall('secretsmanager:ListSecretVersionIds', this.client.send(command));
    const at = (stage: Stage) => Versions.find(({ VersionStages }) => VersionStages?.includes(stage));
    return { name, setAt: at('AWSCURRENT')?.CreatedDate?.getTime(), previousId: at('AWSPREVIOUS')?.VersionId };
  }

  private arn(name: CredentialName): string {
    return this.connection.deployment.secrets[name] as string;
  }
}
