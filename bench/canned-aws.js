// Answers every AWS call over TLS with a fixed reply, so that only the caller is measured. The parent sets how long each
// call takes, and gets back the calls since it last asked, in rounds: a round ends when no call is left in flight.
const { createHash } = require('node:crypto');
const { once } = require('node:events');
const { createServer } = require('node:https');
const { text } = require('node:stream/consumers');
const { setTimeout: sleep } = require('node:timers/promises');

const SECRETS = {
  signing: 'demo-signing-secret-only',
  token: 'demo-verification-token-only',
  key: 'demo-encrypt-key-only',
};

/** For the processor: each event is version 3 of a subscription at 2, and has that subscription's id. */
function replies({ inbox, head, proofs }) {
  const entry = (id, version) => ({
    position: { S: `subscription#${String(version).padStart(16, '0')}` },
    eventId: { S: id },
    version: { N: String(version) },
  });
  const row = (id, state) => ({
    ...inbox,
    eventId: { S: id },
    resourceId: { S: id },
    stream: { S: inbox.stream.S.replace(inbox.resourceId.S, id) },
    state: { S: state },
  });
  const inboxRow = ({ eventId }) => row(eventId.S, eventId.S === 'last' ? 'processed' : 'pending');
  return {
    GetSecretValue: ({ SecretId }) => ({ VersionId: 'v1', SecretString: SECRETS[SecretId], CreatedDate: 1 }),
    SendMessage: ({ MessageBody }) => ({
      MessageId: '1',
      MD5OfMessageBody: createHash('md5').update(MessageBody).digest('hex'),
    }),
    GetItem: ({ Key }) => ({ Item: Key.eventId ? inboxRow(Key) : Key.id?.S === 'proofs' ? proofs : undefined }),
    BatchGetItem: ({ RequestItems: { inbox } }) => ({
      Responses: inbox ? { inbox: inbox.Keys.map(inboxRow) } : { subscriptions: [head] },
    }),
    Query: ({ ExpressionAttributeValues }) => {
      const [kind, id] = ExpressionAttributeValues[':partition'].S.split('#');
      return { Items: kind === 'entries' ? [entry('last', 2), entry(id, 3)] : [] };
    },
  };
}

async function main() {
  const [{ key, cert, rows }] = await once(process, 'message');
  const reply = replies(rows);
  let callTakes = 0;
  let inFlight = 0;
  let rounds = [];

  const answer = async (request, response) => {
    const input = JSON.parse(await text(request));
    const action = request.headers['x-amz-target'].split('.')[1];
    if (callTakes > 0) {
      if (inFlight++ === 0) rounds.push({ at: Date.now(), actions: [] });
      rounds.at(-1).actions.push(action);
      await sleep(callTakes);
      inFlight--;
    }
    const body = JSON.stringify(reply[action]?.(input) ?? {});
    response.writeHead(200, { 'content-type': 'application/x-amz-json-1.0' }).end(body);
  };
  const endpoints = {};
  for (const service of ['DYNAMODB', 'SQS', 'SECRETS_MANAGER']) {
    const server = createServer({ key, cert }, answer).listen(0, '127.0.0.1');
    await once(server, 'listening');
    endpoints[`AWS_ENDPOINT_URL_${service}`] = `https://127.0.0.1:${server.address().port}`;
  }
  process.send(endpoints);
  process.on('message', (message) => {
    process.send(rounds);
    rounds = [];
    callTakes = message.callTakes;
  });
  process.on('disconnect', () => process.exit());
}

main();
