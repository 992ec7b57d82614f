import type { DynamoDBClientConfig } from '@aws-sdk/client-dynamodb';
import type { SQSClientConfig } from '@aws-sdk/client-sqs';
import { RequestHandler } from './request-handler';
import { SERVICES, type Service } from './services';
import { knownEndpoint } from './shortcuts/endpoint';
import { type HasMiddleware, removeNeedlessMiddleware } from './shortcuts/middleware';
import { signer } from './shortcuts/signer';

interface CallOptions {
  readonly timeoutMs: number;
  readonly maxAttempts: number;
  /** @default - the function's own */
  readonly region?: string;
}

/**
 * For calls made while GoodVision waits: fail soon, since it retries a 503. The second attempt covers a socket that
 * closed while Lambda had the function frozen.
 */
export const WHILE_SENDER_WAITS: CallOptions = { timeoutMs: 2000, maxAttempts: 2 };

/**
 * For calls that nobody waits for. They try harder, because after a failed invocation SQS withholds that customer's
 * messages for a whole time-out.
 */
export const IN_BACKGROUND: CallOptions = { timeoutMs: 2000, maxAttempts: 4 };

/** Builds an SDK client for use inside Lambda. */
export function createClient<C extends HasMiddleware>(
  Client: new (config: never) => C,
  service: Service,
  options: CallOptions,
): C {
  const client = new Client(configFor(service, options) as never);
  removeNeedlessMiddleware(client, service);
  return client;
}

/** Each setting given here is one that the SDK would otherwise look for in the environment and ~/.aws on a cold start. */
function configFor(
  service: Service,
  { timeoutMs, maxAttempts, region = process.env.AWS_REGION }: CallOptions,
): DynamoDBClientConfig & SQSClientConfig {
  const { env } = process;
  const url = knownEndpoint(service, region);
  const credentials = {
    accessKeyId: env.AWS_ACCESS_KEY_ID ?? '',
    secretAccessKey: env.AWS_SECRET_ACCESS_KEY ?? '',
    sessionToken: env.AWS_SESSION_TOKEN,
  };
  return {
    region,
    ...(url && { endpointProvider: () => ({ url }) }),
    ignoreConfiguredEndpointUrls: true,
    credentials,
    // A call with one attempt gets a new connection, since a kept one may have closed and there is no retry.
    requestHandler: new RequestHandler(timeoutMs, maxAttempts > 1),
    signer: signer(SERVICES[service], region, credentials),
    maxAttempts,
    retryMode: 'standard',
    defaultsMode: 'standard',
    useFipsEndpoint: env.AWS_USE_FIPS_ENDPOINT === 'true',
    useDualstackEndpoint: env.AWS_USE_DUALSTACK_ENDPOINT === 'true',
    accountIdEndpointMode: 'disabled',
    authSchemePreference: [],
    cacheMiddleware: true,
    cacheEndpoints: true,
    // Skips SQS's checksum of the message body, which TLS already protects.
    md5: false,
  };
}
