import { SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { UserError } from '../../../core/errors';
import { printedKey } from '../../../core/forwarding/signature';
import { carryOutRotation, planRotation } from '../../../core/operations/rotate-forwarding';
import { putSecret } from '../../../core/store/secret-store';
import { readSecret } from '../../../core/store/secrets';
import { type Connection, connect, type TargetOptions } from '../../connection/connect';
import { agree, type ConfirmOptions, isoTime, output } from '../../terminal/terminal';

export async function secret(options: TargetOptions): Promise<void> {
  const connection = await connect(options);
  const stored = await readSecret(new SecretsManagerClient(connection.config), secretArn(connection), 'AWSCURRENT');
  if (!stored)
    throw new UserError(`The forwarding secret has no value. Run: gvhook forwarding rotate ${connection.target}`);
  output(options, { secret: printedKey(stored.value) }, ({ secret }) => [secret]);
}

export async function rotate(options: TargetOptions & ConfirmOptions): Promise<void> {
  const connection = await connect(options);
  const arn = secretArn(connection);
  if (!(await agree(options, planRotation(connection)))) return output(options, { dryRun: true }, () => []);
  const client = new SecretsManagerClient(connection.config);
  const rotatedAt = await carryOutRotation(connection, (key) => putSecret(client, arn, key));
  output(options, { dryRun: false, rotatedAt: isoTime(rotatedAt) }, () => [
    `Rotated. Give your backend the new key, from: gvhook forwarding secret ${connection.target}`,
  ]);
}

function secretArn({ deployment, isLocal }: Connection): string {
  if (deployment.forwardingSecret) return deployment.forwardingSecret;
  const next = isLocal ? ', or start dev with --forward-to URL' : ' and deploy';
  throw new UserError(`This receiver forwards nothing, so it has no key. Add the prop forwardTo: { url }${next}.`);
}
