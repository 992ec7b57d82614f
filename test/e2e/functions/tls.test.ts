// The deployed bundles against an endpoint that speaks TLS, as AWS does.
import { once } from 'node:events';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { certificate } from '../../support/certificate';
import { ROOT, run } from '../../support/processes';

const PROCESSOR = join(ROOT, 'dist/functions/processor/index.mjs');
const INVOKE = `
  const { handler } = await import(process.argv[1]);
  await handler({ Records: [{ body: 'evt_unknown' }] }, { getRemainingTimeInMillis: () => 30000 });`;

async function invokeThrough(shown, trusted, reply = '{}') {
  const actions = [];
  const server = createServer(shown, (request, response) => {
    actions.push(request.headers['x-amz-target'].split('.')[1]);
    request.resume().on('end', () => response.end(reply));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const env = {
    AWS_ENDPOINT_URL: `https://127.0.0.1:${server.address().port}`,
    NODE_EXTRA_CA_CERTS: trusted?.path ?? '',
    GVHOOK_SETTINGS: '{}',
    GVHOOK_INBOX_TABLE: 'inbox',
    GVHOOK_SUBSCRIPTIONS_TABLE: 'subscriptions',
  };
  const { code, stdout } = await run(process.execPath, ['--input-type=module', '-e', INVOKE, PROCESSOR], { env });
  server.close();
  return { code, stdout, actions };
}

test("a function calls a server that Node's trust store vouches for", async () => {
  const own = await certificate();
  expect(await invokeThrough(own, own)).toMatchObject({ code: 0, actions: expect.arrayContaining(['GetItem']) });
});

test('replies of many TLS records, on two connections at once, are each read whole', async () => {
  const own = await certificate();
  const reply = JSON.stringify({ Unknown: Array.from({ length: 50_000 }, (_, at) => ({ [at]: '基础版' })) });
  expect(await invokeThrough(own, own, reply)).toMatchObject({ code: 0, stdout: '' });
});

test('it sends nothing to one that the store does not know', async () => {
  const stdout = expect.stringContaining('processor failed');
  expect(await invokeThrough(await certificate())).toEqual({ code: 1, stdout, actions: [] });
});

test('it sends nothing to one whose trusted certificate is for another host', async () => {
  const other = await certificate('127.0.0.2');
  const stdout = expect.stringContaining('processor failed');
  expect(await invokeThrough(other, other)).toEqual({ code: 1, stdout, actions: [] });
});
