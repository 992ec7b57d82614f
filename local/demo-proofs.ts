import type { CredentialName, PerCredential } from '../core/protocol/credential-names';
import { DEMO_CREDENTIALS } from '../core/protocol/example';
import type { Deployment } from '../core/settings';
import { DynamoTable } from '../core/store/dynamo-table';
import { NONCES_LAYOUT } from '../core/store/nonces';
import { Proofs } from '../core/store/proofs';
import type { Engines } from './aws/provision';

/** Nobody typed the demo values, so they count as proved, and a wrong request is refused as on a receiver in service. */
export async function proveDemoValues({ dynamodb, secrets }: Engines, deployment: Deployment): Promise<void> {
  const versionIds: PerCredential<string> = {};
  for (const [name, arn] of Object.entries(deployment.secrets) as [CredentialName, string][]) {
    const current = secrets.current(arn);
    if (current?.SecretString === DEMO_CREDENTIALS[name]) versionIds[name] = current.VersionId;
  }
  await new Proofs(new DynamoTable(dynamodb, deployment.tables.nonces, NONCES_LAYOUT)).record(versionIds);
}
