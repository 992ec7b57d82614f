import { GetSecretValueCommand, type SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { awsCall, undefinedOn } from '../errors';

export type Stage = 'AWSCURRENT' | 'AWSPREVIOUS';

export interface SecretVersion {
  readonly id: string;
  readonly value: string;
  readonly createdAt: number;
}

/** Undefined when the secret has no value at that stage. */
export async function readSecret(
  client: SecretsManagerClient,
  arn: string,
  stage: Stage,
): Promise<SecretVersion | undefined> {
  const reply = client.send(new GetSecretValueCommand({ SecretId: arn, VersionStage: stage }));
  const version = await undefinedOn('ResourceNotFoundException', awsCall('secretsmanager:GetSecretValue', reply));
  // A value pasted into AWS's console often brings a space or a line end along.
  const value = version?.SecretString?.trim();
  return value ? { id: version?.VersionId ?? '', value, createdAt: version?.CreatedDate?.getTime() ?? 0 } : undefined;
}
