// The user's secret in `forwardTo.headersSecret`. One that is imported by name has no full ARN: Secrets Manager ends
// that with six random characters.
import { ArnFormat, Stack, Token } from 'aws-cdk-lib';
import type { ISecret } from 'aws-cdk-lib/aws-secretsmanager';
import type { Construct } from 'constructs';
import { ANY_SECRET_SUFFIX } from '../../core/settings';

export function headersSecretMistakes(scope: Construct, secret: ISecret | undefined): string[] {
  const [here, there] = [Stack.of(scope).region, secret?.env?.region];
  if (!there || there === here || Token.isUnresolved(here) || Token.isUnresolved(there)) return [];
  return [`forwardTo.headersSecret is in ${there}: name a secret, or a replica of it, in ${here}`];
}

export function secretArnForPolicy({ secretFullArn, secretArn }: ISecret): string {
  return secretFullArn ?? secretArn + ANY_SECRET_SUFFIX;
}

/**
 * What the processor asks for. A name goes before a partial ARN, in which Secrets Manager would take the end of a name
 * such as `cf-access` for the random characters. Only an ARN reaches another account.
 */
export function secretIdOf(scope: Construct, { secretFullArn, secretArn, env }: ISecret): string {
  const stack = Stack.of(scope);
  if (secretFullArn || env.account !== stack.account) return secretArn;
  return stack.splitArn(secretArn, ArnFormat.COLON_RESOURCE_NAME).resourceName ?? secretArn;
}
