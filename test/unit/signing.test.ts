// The local engines check no signature, so ours is compared with that of a client as the SDK makes it.
import { DynamoDBClient, GetItemCommand } from '@aws-sdk/client-dynamodb';
import { createClient, WHILE_SENDER_WAITS } from '../../lambda/aws/create-client';

async function requestOf(client) {
  let sent;
  client.config.requestHandler.handle = async (request) => {
    sent = request;
    return { response: { statusCode: 200, headers: {}, body: Buffer.from('{}') } };
  };
  await client.send(new GetItemCommand({ TableName: 'inbox', Key: { eventId: { S: '基础版' } } }));
  return sent;
}

test("a tuned client reaches the region's endpoint, with a signature that the SDK's own signer agrees with", async () => {
  jest.replaceProperty(process, 'env', {
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
    AWS_REGION: 'eu-west-1',
    AWS_ACCESS_KEY_ID: 'id',
    AWS_SECRET_ACCESS_KEY: 'key',
    AWS_SESSION_TOKEN: 'session',
  });
  const request = await requestOf(createClient(DynamoDBClient, 'DYNAMODB', WHILE_SENDER_WAITS));
  const host = 'dynamodb.eu-west-1.amazonaws.com';
  expect(request).toMatchObject({
    protocol: 'https:',
    hostname: host,
    headers: { host, 'x-amz-security-token': 'session' },
  });

  const credentials = { accessKeyId: 'id', secretAccessKey: 'key', sessionToken: 'session' };
  const signer = await new DynamoDBClient({ region: 'eu-west-1', credentials }).config.signer();
  const { 'x-amz-content-sha256': _, 'x-amz-date': date, ...headers } = request.headers;
  const signingDate = new Date(date.replace(/(....)(..)(..)T(..)(..)/, '$1-$2-$3T$4:$5:'));
  const again = await signer.sign({ ...request, headers }, { signingDate });
  expect(request.headers.authorization).toBe(again.headers.authorization);
});
