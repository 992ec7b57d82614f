import {
  ListSecretVersionIdsCommand,
  PutSecretValueCommand,
  type SecretsManagerClient,
  UpdateSecretVersionStageCommand,
} from '@aws-sdk/client-secrets-manager';
import { awsCall } from '../errors';
import type { CredentialName, PerCredential } from '../protocol/credential-names';
import type { Stage } from './secrets';

interface SecretState {
  readonly name: CredentialName;
  /** Undefined if it has no value. */
  readonly setAt?: number;
  readonly currentId?: string;
  readonly previousId?: string;
}

export async function putSecret(client: SecretsManagerClient, arn: string, value: string): Promise<void> {
  const command = new PutSecretValueCommand({ SecretId: arn, SecretString: value });
  await awsCall('secretsmanager:PutSecretValue', client.send(command));
}

/** A receiver's secrets as an operator sees them: it never reads a value. */
export class SecretStore {
  readonly names: readonly CredentialName[];

  constructor(
    private readonly client: SecretsManagerClient,
    private readonly arns: PerCredential<string>,
  ) {
    this.names = Object.keys(arns) as CredentialName[];
  }

  states(): Promise<SecretState[]> {
    return Promise.all(this.names.map((name) => this.state(name)));
  }

  set(name: CredentialName, value: string): Promise<void> {
    return putSecret(this.client, this.arn(name), value);
  }

  async dropPrevious({ name, previousId }: SecretState): Promise<void> {
    const input = { SecretId: this.arn(name), VersionStage: 'AWSPREVIOUS', RemoveFromVersionId: previousId };
    await awsCall(
      'secretsmanager:UpdateSecretVersionStage',
      this.client.send(new UpdateSecretVersionStageCommand(input)),
    );
  }

  private async state(name: CredentialName): Promise<SecretState> {
    // Only versions with a stage are listed, and a secret has at most 20 stages, so one page holds them all.
    const command = new ListSecretVersionIdsCommand({ SecretId: this.arn(name), MaxResults: 100 });
    const { Versions = [] } = await awsCall('secretsmanager:ListSecretVersionIds', this.client.send(command));
    const at = (stage: Stage) => Versions.find(({ VersionStages }) => VersionStages?.includes(stage));
    return {
      name,
      setAt: at('AWSCURRENT')?.CreatedDate?.getTime(),
      currentId: at('AWSCURRENT')?.VersionId,
      previousId: at('AWSPREVIOUS')?.VersionId,
    };
  }

  private arn(name: CredentialName): string {
    return this.arns[name] as string;
  }
}
