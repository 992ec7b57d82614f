// The local engines check neither a signature nor a host, so each tuned client is compared with the SDK's own.
import { DynamoDBClient, GetItemCommand } from '@aws-sdk/client-dynamodb';
import { EventBridgeClient, PutEventsCommand } from '@aws-sdk/client-eventbridge';
import { InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
import { GetSecretValueCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { SendMessageCommand, SQSClient } from '@aws-sdk/client-sqs';
import { RegionInfo } from 'aws-cdk-lib/region-info';
import { build } from 'esbuild';
import { createClient, WHILE_SENDER_WAITS } from '../../lambda/aws/create-client';
import { leaveOut } from '../../lambda/aws/shortcuts/leave-out';
import { removeNeedlessMiddleware } from '../../lambda/aws/shortcuts/middleware';
import { ROOT } from '../support/processes';

const TEXT = '基础版';
const FUNCTION = 'arn:aws:lambda:eu-west-1:111111111111:function:callbacks';
const CALLS = [
  ['DYNAMODB', DynamoDBClient, () => new GetItemCommand({ TableName: 'inbox', Key: { eventId: { S: TEXT } } })],
  ['SQS', SQSClient, () => new SendMessageCommand({ QueueUrl: 'queue', MessageBody: TEXT })],
  ['SECRETS_MANAGER', SecretsManagerClient, () => new GetSecretValueCommand({ SecretId: TEXT })],
  ['EVENTBRIDGE', EventBridgeClient, () => new PutEventsCommand({ Entries: [{ Detail: TEXT }] })],
  ['LAMBDA', LambdaClient, () => new InvokeCommand({ FunctionName: FUNCTION, Qualifier: '$LATEST', Payload: TEXT })],
];
const credentials = { accessKeyId: 'id', secretAccessKey: 'key', sessionToken: 'session' };

/** The last request, after the first has had this status. Nothing is sent: the handler is replaced. */
async function requestOf(client, command, firstStatus = 200) {
  let sent;
  client.config.requestHandler.handle = async (request) => {
    const statusCode = sent ? 200 : firstStatus;
    sent = request;
    return { response: { statusCode, headers: {}, body: Buffer.from('{}') } };
  };
  await client.send(command);
  return sent;
}

async function bothRequests([service, Client, command], region, variables = {}, firstStatus = 200) {
  jest.replaceProperty(process, 'env', {
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_CONFIG_FILE: '/dev/null',
    AWS_SHARED_CREDENTIALS_FILE: '/dev/null',
    AWS_REGION: region,
    AWS_ACCESS_KEY_ID: credentials.accessKeyId,
    AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
    AWS_SESSION_TOKEN: credentials.sessionToken,
    ...variables,
  });
  const stock = new Client({ region, credentials, md5: false, useQueueUrlAsEndpoint: false });
  return {
    theirs: await requestOf(stock, command()),
    ours: await requestOf(createClient(Client, service, WHILE_SENDER_WAITS), command(), firstStatus),
  };
}

const scopeOf = ({ headers }) => /Credential=id\/\d+\/(\S+),/.exec(headers.authorization)[1];
const essenceOf = (request) => {
  const { protocol, hostname, port, method, path, query, body, headers } = request;
  const named = ['host', 'content-type', 'x-amz-target', 'x-amz-security-token'].map((name) => headers[name]);
  return {
    protocol,
    hostname,
    port,
    method,
    path,
    query,
    body: typeof body === 'string' ? body : new TextDecoder().decode(body),
    named,
    scope: scopeOf(request),
  };
};

describe.each(CALLS.map((call) => [call[0], call]))('a tuned client of %s', (_, call) => {
  test("sends what the SDK's own sends, to the same host, in every region", async () => {
    expect(RegionInfo.regions.length).toBeGreaterThan(30);
    for (const { name } of RegionInfo.regions) {
      const { ours, theirs } = await bothRequests(call, name);
      expect(essenceOf(ours)).toEqual(essenceOf(theirs));
    }
  });

  test.each([
    { AWS_USE_FIPS_ENDPOINT: 'true' },
    { AWS_USE_DUALSTACK_ENDPOINT: 'true' },
    { AWS_ENDPOINT_URL: 'http://127.0.0.1:9/base' },
    { AWS_ENDPOINT_URL: 'http://127.0.0.1:9', [`AWS_ENDPOINT_URL_${call[0]}`]: 'https://127.0.0.1:10' },
  ])('does so with %j', async (variables) => {
    const { ours, theirs } = await bothRequests(call, 'us-east-1', variables);
    expect(essenceOf(ours)).toEqual(essenceOf(theirs));
  });

  test("lacks only the headers that describe the SDK or repeat the body's hash", async () => {
    const { ours, theirs } = await bothRequests(call, 'eu-west-1');
    const lacking = Object.keys(theirs.headers).filter((name) => !(name in ours.headers));
    expect(lacking.sort()).toEqual(['user-agent', 'x-amz-content-sha256', 'x-amz-user-agent']);
  });

  test("passes on Lambda's trace header", async () => {
    const trace = { AWS_LAMBDA_FUNCTION_NAME: 'receiver', _X_AMZN_TRACE_ID: 'Root=1-abc' };
    const { ours } = await bothRequests(call, 'eu-west-1', trace);
    expect(ours.headers['X-Amzn-Trace-Id']).toBe('Root=1-abc');
  });

  test.each([
    [1, 200],
    [2, 500],
  ])("has a signature on attempt %i that the SDK's own signer agrees with", async (attempt, firstStatus) => {
    const { ours, theirs } = await bothRequests(call, 'eu-west-1', {}, firstStatus);
    expect(ours.headers['amz-sdk-request']).toContain(`attempt=${attempt}`);
    const [signingRegion, signingService] = scopeOf(theirs).split('/');
    const { config } = new DynamoDBClient({ region: signingRegion, credentials });
    const signer = Object.assign(await config.signer(), { applyChecksum: false });
    const signingDate = new Date(ours.headers['x-amz-date'].replace(/(....)(..)(..)T(..)(..)/, '$1-$2-$3T$4:$5:'));
    const again = await signer.sign(ours, { signingDate, signingRegion, signingService });
    expect(ours.headers.authorization).toBe(again.headers.authorization);
  });
});

test('a middleware that the SDK no longer has is an error', () => {
  const client = new DynamoDBClient({ region: 'eu-west-1', credentials });
  client.middlewareStack.remove('loggerMiddleware');
  expect(() => removeNeedlessMiddleware(client, 'DYNAMODB')).toThrow('has no loggerMiddleware');
});

describe('the modules that the build leaves out', () => {
  const bundle = (contents) =>
    build({
      stdin: { contents, resolveDir: ROOT },
      bundle: true,
      write: false,
      platform: 'node',
      mainFields: ['module', 'main'],
      logLevel: 'silent',
      plugins: [leaveOut],
    });
  const SDK = `export { DynamoDBClient } from '@aws-sdk/client-dynamodb';`;

  test('are left out for the SDK alone', async () => {
    const text = async (contents) => (await bundle(contents)).outputFiles[0].text;
    expect(await text(SDK)).not.toContain('require("node:fs/promises")');
    expect(await text(`${SDK} export { readFile } from 'node:fs/promises';`)).toContain('require("node:fs/promises")');
  });

  test('fail the build once the SDK does not import them', async () => {
    await expect(bundle('export {}')).rejects.toThrow('The SDK no longer imports node:os');
  });
});
