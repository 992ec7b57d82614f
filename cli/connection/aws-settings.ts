// The profile, the region and the way through the network, from the places where `cdk` looks and in its order. A
// command then finds a stack wherever `cdk deploy` put it.
import { existsSync } from 'node:fs';
import { Agent } from 'node:https';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { loadSharedConfigFiles } from '@smithy/core/config';
import { readJson, readText } from '../../core/files';

const DEFAULT_REGION = 'us-east-1';
const PROXY_VARIABLE = /^(npm_config_)?((https?|all)_)?proxy$/i;

interface AwsChoice {
  readonly profile?: string;
  readonly region?: string;
}

interface CdkSettings extends AwsChoice {
  readonly proxy?: string;
  readonly caBundlePath?: string;
}

export interface AwsSettings {
  /** Named by `--profile` or cdk.json. It goes before any keys in the environment. */
  readonly chosenProfile?: string;
  /** That one, or the environment's. */
  readonly profile?: string;
  readonly knownProfiles: readonly string[];
  readonly region: string;
  readonly agents: { readonly httpAgent?: Agent; readonly httpsAgent?: Agent };
}

export async function readAwsSettings(choice: AwsChoice): Promise<AwsSettings> {
  const { env } = process;
  const cdk = { ...readCdkSettings(join(homedir(), '.cdk.json')), ...readCdkSettings('cdk.json') };
  const chosenProfile = choice.profile || cdk.profile || undefined;
  const profile = chosenProfile || env.AWS_PROFILE || env.AWS_DEFAULT_PROFILE || undefined;
  const { credentialsFile, configFile } = await loadSharedConfigFiles();
  const setting = (key: string, from = profile ?? 'default'): string | undefined =>
    credentialsFile[from]?.[key] ?? configFile[from]?.[key];

  const regionVariable = env.AWS_REGION || env.AMAZON_REGION || env.AWS_DEFAULT_REGION || env.AMAZON_DEFAULT_REGION;
  const caBundle =
    cdk.caBundlePath || env.aws_ca_bundle || env.AWS_CA_BUNDLE || setting('ca_bundle') || env.REQUESTS_CA_BUNDLE;
  return {
    chosenProfile,
    profile,
    // The other sections of the config file have a type before their name.
    knownProfiles: Object.keys({ ...credentialsFile, ...configFile }).filter(
      (name) => !/^(sso-session|services)\./.test(name),
    ),
    region:
      choice.region ||
      cdk.region ||
      regionVariable ||
      setting('region') ||
      setting('region', 'default') ||
      DEFAULT_REGION,
    agents: await agentsFor(cdk.proxy, caBundle && existsSync(caBundle) ? readText(caBundle) : undefined),
  };
}

function readCdkSettings(path: string): CdkSettings {
  return existsSync(path) ? readJson(path) : {};
}

async function agentsFor(proxy: string | undefined, ca: string | undefined): Promise<AwsSettings['agents']> {
  if (!proxy && !Object.keys(process.env).some((name) => PROXY_VARIABLE.test(name))) {
    return ca ? { httpsAgent: new Agent({ ca, keepAlive: true }) } : {};
  }
  const { ProxyAgent } = await import('./proxy-agent');
  const agent = (keepAlive: boolean): Agent =>
    new ProxyAgent({ ca, keepAlive, getProxyForUrl: proxy ? () => proxy : undefined }) as unknown as Agent;
  // Without TLS there is no tunnel, and on a kept connection the agent would leave the host out of the request.
  return { httpAgent: agent(false), httpsAgent: agent(true) };
}
