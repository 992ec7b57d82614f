import { Annotations, Fn, RemovalPolicy, Stack } from 'aws-cdk-lib';
import { AnyPrincipal, Effect, type IRole, PolicyDocument, PolicyStatement } from 'aws-cdk-lib/aws-iam';
import { CfnResourcePolicy, CfnSecret } from 'aws-cdk-lib/aws-secretsmanager';
import type { Construct } from 'constructs';
import { STORED_KEY_LENGTH } from '../../core/forwarding/signature';
import {
  CONSOLE_NAME,
  type CredentialName,
  credentialsFor,
  type PerCredential,
} from '../../core/protocol/credential-names';
import { readerArn } from '../config/validate-props';
import type { WebhookReceiverProps } from '../props';
import { explainToNag } from '../template/nag';
import { marked } from '../template/parts';

const CONSTRUCT_ID: Record<CredentialName, string> = {
  'signing-secret': 'SigningSecret',
  'verification-token': 'VerificationToken',
  'encrypt-key': 'EncryptKey',
};

const KEPT_UNLESS_ROLLED_BACK = RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE;

/**
 * Creates the secrets and returns their ARNs. They start empty: a value in the template would overwrite the stored one.
 */
export function createSecrets(scope: Construct, props: WebhookReceiverProps): PerCredential<string> {
  const arns = credentialsFor(props.encrypted ?? false).map((name) => {
    const secret = new CfnSecret(scope, CONSTRUCT_ID[name], {
      description: `GoodVision ${CONSOLE_NAME[name]}, as plain text. Store it with: gvhook secrets set ${name}`,
      kmsKeyId: props.encryptionKey?.keyArn,
    });
    secret.applyRemovalPolicy(props.removalPolicy ?? KEPT_UNLESS_ROLLED_BACK);
    explainToNag(
      secret,
      ['SMG4', 'SecretsManagerRotationEnabled'],
      'Only the GoodVision Console can issue a new value, so no function can rotate it.',
    );
    return [name, marked(scope, name, secret).ref];
  });
  return Object.fromEntries(arns);
}

/** Creates the key that signs what the processor forwards, and returns its ARN. */
export function createForwardingSecret(scope: Construct, props: WebhookReceiverProps): string {
  const secret = new CfnSecret(scope, 'ForwardingSecret', {
    description: 'Signs the events that are forwarded to your backend. Print it with: gvhook forwarding secret',
    kmsKeyId: props.encryptionKey?.keyArn,
    // Any change to this would make CloudFormation replace the key of every deployed stack.
    generateSecretString: { passwordLength: STORED_KEY_LENGTH, excludePunctuation: true },
  });
  secret.applyRemovalPolicy(props.removalPolicy ?? KEPT_UNLESS_ROLLED_BACK);
  explainToNag(
    secret,
    ['SMG4', 'SecretsManagerRotationEnabled'],
    'The backend must be given each new value, so it is rotated by gvhook forwarding rotate.',
  );
  return marked(scope, 'forwarding-secret', secret).ref;
}

export function restrictReaders(
  scope: Construct,
  secrets: PerCredential<string>,
  receiver: IRole,
  listed: NonNullable<WebhookReceiverProps['secretReaders']>,
): void {
  // CloudFormation reads a secret when it updates one.
  const deployRole = Stack.of(scope).synthesizer.cloudFormationExecutionRole;
  if (!deployRole) {
    const message = "This stack's synthesizer names no deploy role. List it in secretReaders, or updates may fail.";
    Annotations.of(scope).addWarningV2('goodvision-webhooks:deployRole', message);
  }
  const readers = [receiver.roleArn, ...(deployRole ? [Fn.sub(deployRole)] : []), ...listed.map(readerArn)];
  for (const [name, arn] of Object.entries(secrets)) {
    const denial = new PolicyStatement({
      effect: Effect.DENY,
      principals: [new AnyPrincipal()],
      actions: ['secretsmanager:GetSecretValue'],
      resources: ['*'],
      conditions: { ArnNotEquals: { 'aws:PrincipalArn': readers } },
    });
    new CfnResourcePolicy(scope, `${CONSTRUCT_ID[name as CredentialName]}Readers`, {
      secretId: arn,
      resourcePolicy: new PolicyDocument({ statements: [denial] }),
    });
  }
}
