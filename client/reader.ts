// The receiver's tables as the client reads them.
import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import type { ClientLocation } from '../core/client-config';
import { UserError } from '../core/errors';
import type { AccessReader } from '../core/queries/access';
import { DynamoTable } from '../core/store/dynamo-table';
import { openStores } from '../core/store/stores';
import type { StandingPolicy } from '../core/stream/standing';
import { DataFolder, LOCAL_CREDENTIALS, LOCAL_REGION } from '../local/data-folder';
import { devIsNotRunning, READ_TIMEOUT } from './explain';

/** Every question needs the one row that holds the policy, and a single row serves only so many reads a second. */
const KEEP_POLICY = 1000;

/** A `DynamoDBClient` of the AWS SDK. It is not named here, so that the package's types do not need the SDK. */
export interface DynamoDbClient {
  send(command: never, options: never): unknown;
  readonly config: object;
}

/** Returns what gives each question its reader. */
export function readersOf(location: ClientLocation, given?: DynamoDbClient): () => AccessReader {
  const { dataFolder, region } = location;
  if (!dataFolder) {
    if (given && !(given.config && 'protocol' in given.config))
      throw new TypeError(
        "createClient's dynamodb must be a DynamoDBClient of @aws-sdk/client-dynamodb 3.928 or later. Upgrade it, or leave it out.",
      );
    const reader = readerOver((given as DynamoDBClient | undefined) ?? new DynamoDBClient({ region }), location);
    return () => reader;
  }
  // `dev` listens on another port each time that it starts.
  let last: { endpoint: string; reader: AccessReader } | undefined;
  return () => {
    const endpoint = new DataFolder(dataFolder).lastDev()?.endpoint;
    if (!endpoint) throw new UserError(devIsNotRunning(dataFolder));
    if (last?.endpoint !== endpoint) {
      const local = new DynamoDBClient({ endpoint, region: LOCAL_REGION, credentials: { ...LOCAL_CREDENTIALS } });
      last = { endpoint, reader: readerOver(local, location) };
    }
    return last.reader;
  };
}

function readerOver(dynamodb: DynamoDBClient, { tables }: ClientLocation): AccessReader {
  const stores = openStores((name, layout) => new DynamoTable(withTimeLimit(dynamodb), tables[name], layout));
  let kept: { policy: StandingPolicy; until: number } | undefined;
  return {
    ...stores,
    now: Date.now,
    lastFound: new Map(),
    async policy() {
      if (kept && performance.now() < kept.until) return kept.policy;
      const policy = await stores.control.readOne('policy');
      if (!policy) {
        throw new UserError(
          'The receiver has not yet stored which statuses are active. Its sweeper does that within a minute of the first deploy of 0.3.0 or later. If this lasts, run "gvhook doctor".',
        );
      }
      kept = { policy, until: performance.now() + KEEP_POLICY };
      return policy;
    },
  };
}

/** The signal frees the socket. The SDK does not watch it while it finds credentials or waits to retry. */
function withTimeLimit(dynamodb: DynamoDBClient): DynamoDBClient {
  const send = (command: Parameters<DynamoDBClient['send']>[0]): Promise<unknown> =>
    new Promise((resolve, reject) => {
      const abort = new AbortController();
      const timer = setTimeout(() => {
        reject(new DOMException('', 'TimeoutError'));
        abort.abort();
      }, READ_TIMEOUT);
      dynamodb
        .send(command, { abortSignal: abort.signal })
        .then(resolve, reject)
        .finally(() => clearTimeout(timer));
    });
  return { send } as DynamoDBClient;
}
