import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { UserError } from '../../core/errors';
import { readJson } from '../../core/files';
import { saveJson } from '../data-folder';

const FORMAT = 1;

interface Version {
  readonly VersionId: string;
  readonly SecretString: string;
  /** In seconds. */
  readonly CreatedDate: number;
}

type Stages = Record<string, Version | undefined>;

interface SecretsFile {
  readonly format: number;
  readonly secrets: Record<string, Stages>;
}

export type SecretsInput = Partial<
  Record<'SecretId' | 'VersionStage' | 'SecretString' | 'ClientRequestToken' | 'RemoveFromVersionId', string>
>;

/** The four Secrets Manager calls that we make, over a file. */
export class LocalSecrets {
  private readonly file: SecretsFile;

  constructor(private readonly path: string) {
    this.file = existsSync(path) ? readJson(path) : { format: FORMAT, secrets: {} };
    if (this.file.format > FORMAT) throw new UserError(`${path} is from a newer release. Upgrade goodvision-webhooks.`);
  }

  /** A secret that exists keeps its value, as it does through a deploy. */
  create(arn: string, firstValue: string): void {
    if (this.file.secrets[arn]) return;
    this.file.secrets[arn] = {};
    this.call('PutSecretValue', { SecretId: arn, SecretString: firstValue });
  }

  has(arn: string): boolean {
    return Object.hasOwn(this.file.secrets, arn);
  }

  current(arn: string): Version | undefined {
    return this.file.secrets[arn]?.AWSCURRENT;
  }

  /** Undefined stands for ResourceNotFoundException. */
  call(action: string, input: SecretsInput): object | undefined {
    const { SecretId = '', VersionStage = 'AWSCURRENT', SecretString = '', ClientRequestToken = randomUUID() } = input;
    const stages = this.file.secrets[SecretId];
    if (!stages) return undefined;
    if (action === 'GetSecretValue') return stages[VersionStage];
    if (action === 'ListSecretVersionIds') {
      const staged = Object.entries(stages).flatMap(([stage, version]) => (version ? [{ stage, ...version }] : []));
      return {
        Versions: staged.map(({ stage, VersionId, CreatedDate }) => ({
          VersionId,
          CreatedDate,
          VersionStages: [stage],
        })),
      };
    }
    if (action === 'PutSecretValue') {
      if (stages.AWSCURRENT?.VersionId !== ClientRequestToken) stages.AWSPREVIOUS = stages.AWSCURRENT;
      stages.AWSCURRENT = { VersionId: ClientRequestToken, SecretString, CreatedDate: Date.now() / 1000 };
    } else if (action === 'UpdateSecretVersionStage' && stages[VersionStage]?.VersionId === input.RemoveFromVersionId) {
      stages[VersionStage] = undefined;
    } else {
      return undefined;
    }
    saveJson(this.path, this.file);
    return {};
  }
}
