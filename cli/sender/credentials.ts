import { UserError } from '../../core/errors';
import {
  CONSOLE_NAME,
  type CredentialName,
  credentialsFor,
  type PerCredential,
} from '../../core/protocol/credential-names';
import { DEMO_CREDENTIALS } from '../../core/protocol/example';
import type { Connection } from '../connection/connect';
import { askHidden, isInteractive } from '../terminal/terminal';

export function credentialVariable(name: CredentialName): string {
  return `GOODVISION_${name.toUpperCase().replace('-', '_')}`;
}

/**
 * GoodVision's side of the credentials, for `send` and `verify`: from the environment, else from a running `dev`, else
 * the demo values if `demo` allows them, else from a hidden prompt.
 */
export async function senderCredentials(
  encrypted: boolean,
  demo: boolean,
  connection?: Connection,
): Promise<PerCredential<string>> {
  const stored = async (name: CredentialName): Promise<string | undefined> =>
    connection?.isLocal ? (await import('../connection/secret-store')).localValue(connection, name) : undefined;
  const credentials: PerCredential<string> = {};
  for (const name of credentialsFor(encrypted)) {
    const variable = credentialVariable(name);
    const known = process.env[variable] || (await stored(name)) || (demo && DEMO_CREDENTIALS[name]);
    if (!known && !isInteractive())
      throw new UserError(`Set ${variable} to the ${CONSOLE_NAME[name]}, or run this at a terminal.`);
    credentials[name] = known || (await askHidden(CONSOLE_NAME[name]));
  }
  return credentials;
}
