import { readFileSync } from 'node:fs';
import { GetSecretValueCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { Client } from 'pg';

const secrets = new SecretsManagerClient({ requestHandler: { requestTimeout: 3000, throwOnRequestTimeout: true } });

/**
 * Each call reads the secret and connects anew. So a rotated password works at once, and no connection goes stale while
 * Lambda has frozen the function. The receiver's `maxConcurrency` bounds the connections.
 */
export async function query(text: string, values: unknown[]): Promise<void> {
  const { SecretString } = await secrets.send(new GetSecretValueCommand({ SecretId: process.env.DATABASE_SECRET }));
  const { host, port, dbname, username, password } = JSON.parse(String(SecretString));
  const client = new Client({
    host,
    port,
    database: dbname,
    user: username,
    password,
    // RDS's certificates are not signed by an authority that Node knows.
    ssl: { ca: readFileSync(String(process.env.DATABASE_CA)) },
    connectionTimeoutMillis: 5000,
    statement_timeout: 5000,
  });
  // A lost connection also fails the query. Without a listener it would end the process.
  client.on('error', () => {});
  try {
    await client.connect();
    await client.query(text, values);
  } finally {
    await client.end();
  }
}
