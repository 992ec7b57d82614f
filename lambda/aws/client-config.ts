import { httpHandler } from './http-handler';

export interface CallLimits {
  readonly timeoutMs: number;
  readonly maxAttempts: number;
}

/** GoodVision is waiting, and retries a 503. The second attempt covers a socket that went stale in a freeze. */
export const WHILE_SENDER_WAITS: CallLimits = { timeoutMs: 2000, maxAttempts: 2 };

/** Nobody is waiting, and a failed invocation keeps its subscription's messages out of sight for minutes. */
export const IN_BACKGROUND: CallLimits = { timeoutMs: 2000, maxAttempts: 4 };

/**
 * An SDK client's settings inside Lambda. Each one given here is one that the SDK would otherwise look for in the
 * environment and in ~/.aws on a cold start. `service` is the suffix of the client's AWS_ENDPOINT_URL_ variable.
 */
export function clientConfig(service: string, { timeoutMs, maxAttempts }: CallLimits) {
  const { env } = process;
  return {
    region: env.AWS_REGION,
    endpoint: env[`AWS_ENDPOINT_URL_${service}`] ?? env.AWS_ENDPOINT_URL,
    ignoreConfiguredEndpointUrls: true,
    credentials: {
      accessKeyId: env.AWS_ACCESS_KEY_ID ?? '',
      secretAccessKey: env.AWS_SECRET_ACCESS_KEY ?? '',
      sessionToken: env.AWS_SESSION_TOKEN,
    },
    requestHandler: httpHandler(timeoutMs),
    maxAttempts,
    retryMode: 'standard',
    defaultsMode: 'standard',
    useFipsEndpoint: env.AWS_USE_FIPS_ENDPOINT === 'true',
    useDualstackEndpoint: env.AWS_USE_DUALSTACK_ENDPOINT === 'true',
    accountIdEndpointMode: 'disabled',
    authSchemePreference: [] as string[],
    userAgentAppId: 'goodvision-webhooks',
    cacheMiddleware: true,
    cacheEndpoints: true,
  } as const;
}
