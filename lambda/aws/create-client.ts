import type { DynamoDBClientConfig } from '@aws-sdk/client-dynamodb';
import type { SQSClientConfig } from '@aws-sdk/client-sqs';
import { httpHandler } from '../../core/aws/http-handler';
import { SigningHash } from './signing-hash';

export interface CallOptions {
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
 * For calls that nobody waits for. They try harder, because after a failed invocation SQS withholds that subscription's
 * messages for minutes.
 */
export const IN_BACKGROUND: CallOptions = { timeoutMs: 2000, maxAttempts: 4 };

/** SDK middleware that we remove, since each costs time on every call. */
const NEEDLESS_MIDDLEWARE = [
  'getUserAgent',
  'logger',
  // No function of ours sends to the queue that it reads.
  'recursionDetection',
  // Our HTTP handler sets it, which leaves one header less to sign.
  'contentLength',
  // A queue is always at its region's endpoint.
  'queueUrl',
];

interface Client {
  readonly middlewareStack: { remove(name: string): boolean };
}

/** Builds an SDK client for use inside Lambda. `service` is the suffix of its AWS_ENDPOINT_URL_ variable. */
export function createClient<C extends Client>(
  Service: new (config: never) => C,
  service: string,
  options: CallOptions,
): C {
  const client = new Service(configFor(service, options) as never);
  for (const name of NEEDLESS_MIDDLEWARE) client.middlewareStack.remove(`${name}Middleware`);
  return client;
}

/** Each setting given here is one that the SDK would otherwise look for in the environment and ~/.aws on a cold start. */
function configFor(
  service: string,
  { timeoutMs, maxAttempts, region }: CallOptions,
): DynamoDBClientConfig & SQSClientConfig {
  const { env } = process;
  return {
    region: region ?? env.AWS_REGION,
    endpoint: env[`AWS_ENDPOINT_URL_${service}`] ?? env.AWS_ENDPOINT_URL,
    ignoreConfiguredEndpointUrls: true,
    credentials: {
      accessKeyId: env.AWS_ACCESS_KEY_ID ?? '',
      secretAccessKey: env.AWS_SECRET_ACCESS_KEY ?? '',
      sessionToken: env.AWS_SESSION_TOKEN,
    },
    // A call with one attempt gets a new connection, since a kept one may have closed and there is no retry.
    requestHandler: httpHandler(timeoutMs, maxAttempts > 1),
    sha256: SigningHash,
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
