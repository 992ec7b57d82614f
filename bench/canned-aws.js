// Answers every AWS call over TLS with a fixed reply, so that only the caller is measured. The parent sets how long each
// call takes, and gets back the calls since it last asked, each with its round: a round ends when none is in flight.
const { createHash } = require('node:crypto');
const { once } = require('node:events');
const { existsSync } = require('node:fs');
const { createServer } = require('node:https');
const { text } = require('node:stream/consumers');
const { setTimeout: sleep } = require('node:timers/promises');

const SECRETS = {
  signing: 'demo-signing-secret-only',
  token: 'demo-verification-token-only',
  key: 'demo-encrypt-key-only',
};

const now = () => Number(process.hrtime.bigint()) / 1e6;

/** Each event is version 3 of a subscription at 2, and has that subscription's id. A customer has one subscription. */
function replies({ inbox, head, proofs, policy, upserted }) {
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
    GetItem: ({ Key }) => ({ Item: Key.eventId ? inboxRow(Key) : { proofs, upserted }[Key.id?.S] }),
    BatchGetItem: ({ RequestItems: { inbox, subscriptions } }) => ({
      Responses: inbox
        ? { inbox: inbox.Keys.map(inboxRow) }
        : { subscriptions: subscriptions.Keys.flatMap(({ position }) => ({ '#': head, policy })[position.S] ?? []) },
    }),
    Query: ({ IndexName, ScanIndexForward, ExpressionAttributeValues: values }) => {
      const { stream, position, organizationId } = head;
      if (IndexName) return { Items: [{ stream, position, organizationId }] };
      if (values[':from']?.S === '#') return { Items: [head] };
      const [kind, id] = values[':partition'].S.split('#');
      if (kind !== 'entries' || !values[':from'].S.startsWith('subscription#')) return { Items: [] };
      const entries = [entry('last', 2), entry(id, 3)];
      return { Items: ScanIndexForward ? entries : entries.toReversed() };
    },
  };
}

async function main() {
  const [{ key, cert, rows }] = await once(process, 'message');
  const reply = replies(rows);
  let callTakes = 0;
  // Calls answer at once until this file exists, so that a warm-up is quick.
  let warmFile;
  let inFlight = 0;
  let round = 0;
  let calls = [];

  const answer = async (request, response) => {
    const input = JSON.parse(await text(request));
    const action = request.headers['x-amz-target'].split('.')[1];
    if (warmFile && existsSync(warmFile)) warmFile = undefined;
    if (callTakes > 0 && !warmFile) {
      if (inFlight++ === 0) round++;
      const call = { action, round, at: now() };
      calls.push(call);
      await sleep(callTakes);
      call.answeredAt = now();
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
    process.send(calls);
    calls = [];
    ({ callTakes, warmFile } = message);
  });
  process.on('disconnect', () => process.exit());
}

main();
