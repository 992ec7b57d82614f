// Bundled as a file of its own, so that no delivery pays for loading it.
import {
  type Finding,
  find,
  NO_VALUE,
  type ProbeReply,
  type ProbeRequest,
  probeQueue,
  probeTable,
  readInvoked,
} from '../../core/probe';
import { CREDENTIAL_NAMES, type CredentialName } from '../../core/protocol/credential-names';
import { ENV } from '../../core/settings';
import { INBOX_LAYOUT } from '../../core/store/inbox';
import { NONCES_LAYOUT } from '../../core/store/nonces';
import { QUARANTINE_LAYOUT } from '../../core/store/quarantine';
import { SUBSCRIPTIONS_LAYOUT } from '../../core/store/subscriptions';
import { reach } from './deliveries';

/** The callbacks function may start cold. This leaves the receiver time to answer. */
const CALLBACKS_TIMEOUT = 12_000;

/** Tries each permission of the receiver's role, with the clients that a delivery uses. */
export async function answerProbe({ probe }: ProbeRequest): Promise<ProbeReply> {
  if (probe === 'load') return { findings: [] };
  const names = CREDENTIAL_NAMES.filter((name) => process.env[ENV[name]]);
  const findings = await Promise.all([
    ...names.map(probeSecret),
    probeTable(reach.openTable, 'nonces', NONCES_LAYOUT, ['get', 'put']),
    probeTable(reach.openTable, 'inbox', INBOX_LAYOUT, ['get', 'put']),
    probeTable(reach.openTable, 'subscriptions', SUBSCRIPTIONS_LAYOUT, ['put']),
    probeTable(reach.openTable, 'quarantine', QUARANTINE_LAYOUT, ['put']),
    ...(probe === 'all' ? [probeQueue(reach.doorbell)] : []),
    ...(process.env[ENV.callbacks] ? [probeCallbacks()] : []),
  ]);
  return { findings };
}

/** Reads Secrets Manager directly, since the keyring's copy may be a minute old. */
function probeSecret(name: CredentialName): Promise<Finding> {
  return find(name, async () => {
    const current = await reach.readSecret(name, 'AWSCURRENT');
    await reach.readSecret(name, 'AWSPREVIOUS');
    return current ? undefined : NO_VALUE;
  });
}

async function probeCallbacks(): Promise<Finding> {
  let thrown: string | undefined;
  const finding = await find('callbacks', async () => {
    const { invokeCallbacks } = await import('./invoke');
    const request: ProbeRequest = { probe: 'load' };
    const { FunctionError, Payload } = await invokeCallbacks(JSON.stringify(request), CALLBACKS_TIMEOUT);
    thrown = readInvoked(FunctionError, Payload?.transformToString()).error;
    return undefined;
  });
  return { ...finding, thrown };
}
