// Answers every AWS call at once with a fixed reply, so that only the caller is measured. A caller whose access key is
// "slow" waits 20 ms for each, which shows how many calls it makes in a row. GET takes and resets that count.
const { createHash } = require('node:crypto');
const { createServer } = require('node:http');
const { text } = require('node:stream/consumers');

const SECRETS = {
  signing: 'demo-signing-secret-only',
  token: 'demo-verification-token-only',
  key: 'demo-encrypt-key-only',
};
const row = process.argv[2] && JSON.parse(process.argv[2]);
const REPLIES = {
  GetSecretValue: ({ SecretId }) => ({ VersionId: 'v1', SecretString: SECRETS[SecretId], CreatedDate: 1 }),
  SendMessage: ({ MessageBody }) => ({
    MessageId: '1',
    MD5OfMessageBody: createHash('md5').update(MessageBody).digest('hex'),
  }),
  // For the processor: every event is version 3, and its subscription is at 2.
  GetItem: ({ Key }) => {
    if (!Key.eventId) return {};
    if (Key.eventId.S === 'last') return { Item: { ...row.inbox, ...Key, state: { S: 'processed' } } };
    rung = Key.eventId.S;
    return { Item: { ...row.inbox, ...Key } };
  },
  Query: ({ ExpressionAttributeValues }) => ({
    Items: ExpressionAttributeValues[':partition'].S.startsWith('entries#')
      ? [entry('last', 2), entry(rung, 3)]
      : [row.head],
  }),
};
const entry = (id, version) => ({
  position: { S: `subscription#${String(version).padStart(16, '0')}` },
  eventId: { S: id },
  version: { N: String(version) },
});
let rung;
let inFlight = 0;
let inARow = 0;

const server = createServer(async (request, response) => {
  if (request.method === 'GET') {
    response.end(String(inARow));
    inARow = 0;
    return;
  }
  const input = JSON.parse(await text(request));
  if (request.headers.authorization.includes('Credential=slow')) {
    if (inFlight++ === 0) inARow++;
    await new Promise((resolve) => setTimeout(resolve, 20));
    inFlight--;
  }
  const reply = REPLIES[request.headers['x-amz-target'].split('.')[1]]?.(input) ?? {};
  response.writeHead(200, { 'content-type': 'application/x-amz-json-1.0' }).end(JSON.stringify(reply));
});
server.listen(0, '127.0.0.1', () => process.send(server.address().port));
process.on('disconnect', () => process.exit());
