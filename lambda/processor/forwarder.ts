import { SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { Backend } from '../../core/forwarding/backend';
import { probeGateHeaders, readGateHeaders } from '../../core/forwarding/gate-headers';
import type { ForwardSettings } from '../../core/forwarding/settings';
import { find, NO_VALUE } from '../../core/probe';
import { env } from '../../core/settings';
import { readSecret } from '../../core/store/secrets';
import { createClient, IN_BACKGROUND } from '../aws/create-client';
import type { Outputs } from './drainer';

export function connectBackend(): Outputs {
  const client = createClient(SecretsManagerClient, 'SECRETS_MANAGER', IN_BACKGROUND);
  const read = async (id: string): Promise<string | undefined> => (await readSecret(client, id, 'AWSCURRENT'))?.value;
  const settings: ForwardSettings = JSON.parse(env('forwardTo'));
  const { headersSecret } = settings;
  const readKey = () => read(env('forwardingSecret'));
  const readHeaders = headersSecret ? () => readGateHeaders(() => read(headersSecret)) : undefined;
  return {
    forwarder: new Backend({ settings, readKey, readHeaders, now: Date.now }),
    probeSecrets: () => [
      find('forwarding-secret', async () => ((await readKey()) ? undefined : NO_VALUE)),
      ...(readHeaders ? [probeGateHeaders(readHeaders)] : []),
    ],
  };
}
