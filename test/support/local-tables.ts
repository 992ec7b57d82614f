import { DynamoDB, waitUntilTableExists } from '@aws-sdk/client-dynamodb';
import dynalite from 'dynalite';
import { tolerateMistypedKeys } from '../../local/aws/table-indexes';
import { DataFolder, LOCAL_CREDENTIALS, LOCAL_REGION } from '../../local/data-folder';
import { listenOnLoopback } from '../../local/listen';

/** Serves the tables of a data folder that no `dev` is using, while `work` runs. */
export async function withTables(data, work) {
  tolerateMistypedKeys();
  const server = dynalite({ path: new DataFolder(data).tables, createTableMs: 0 });
  const endpoint = await listenOnLoopback(server, 0);
  const client = new DynamoDB({ endpoint, region: LOCAL_REGION, credentials: { ...LOCAL_CREDENTIALS } });
  const create = async (table) => {
    await client.createTable({ ...table, BillingMode: 'PAY_PER_REQUEST' });
    await waitUntilTableExists(
      { client, minDelay: 0.01, maxDelay: 0.05, maxWaitTime: 60 },
      { TableName: table.TableName },
    );
  };
  try {
    return await work(Object.assign(client, { create }));
  } finally {
    client.destroy();
    await new Promise((resolve) => server.close(resolve));
  }
}
