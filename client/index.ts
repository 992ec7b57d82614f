import { CLIENT_VARIABLE, type ClientLocation, readClientConfig } from '../core/client-config';
import type { BuiltInEvents } from '../core/protocol/events';
import { type Client, clientOver } from '../core/queries/client';
import { explained } from './explain';
import { type DynamoDbClient, readersOf } from './reader';

export type { Subscription } from '../core/protocol/events';
export type { CustomerAccess, Doubt, SubscriptionAccess } from '../core/queries/access';
export type { Client } from '../core/queries/client';

const WHERE_FROM = `the construct's clientConfig, or what "gvhook client-config" prints with --stack NAME or --local`;

export interface ClientOptions {
  /** @default process.env.GOODVISION_CLIENT */
  readonly config?: string;
  /**
   * Your own `DynamoDBClient`, for the receiver's account and region. It is not used with a config from `--local`.
   *
   * @default - one for the receiver's region, with the SDK's usual credentials
   */
  readonly dynamodb?: DynamoDbClient;
}

/** Make one and keep it. `Events` is the type that `gvhook types` writes. */
export function createClient<Events = BuiltInEvents>(options: ClientOptions = {}): Client<Events> {
  const location = locationIn(options);
  const reader = readersOf(location, options.dynamodb);
  return clientOver((question) =>
    question(reader()).catch((error: unknown) => Promise.reject(explained(error, location))),
  ) as Client<Events>;
}

function locationIn(options: ClientOptions): ClientLocation {
  if (typeof options !== 'object') throw new TypeError('createClient takes an object: createClient({ config }).');
  const name = options.config === undefined ? CLIENT_VARIABLE : "createClient's config";
  const text = options.config ?? process.env[CLIENT_VARIABLE];
  if (!text) throw new Error(`${name} is not set. Set it to ${WHERE_FROM}.`);
  // The text is not shown: it may be a secret that was meant for another variable.
  const location = readClientConfig(String(text));
  if (!location)
    throw new Error(
      `${name} is not a receiver's config, which starts with gv1:. Set it to ${WHERE_FROM}, whole and without quotes.`,
    );
  return location;
}
