import { once } from 'node:events';
import { createServer } from 'node:http';
import { challenge, deliver } from '../../cli/sender/sender';
import { DEMO_CREDENTIALS } from '../../core/protocol/example';
import { signedRequest } from '../../core/protocol/signer';
import { event } from '../support/platform';

test("doctor's challenge and send's deliveries carry a User-Agent", async () => {
  const agents = [];
  const server = createServer((request, response) => {
    agents.push(request.headers['user-agent']);
    response.setHeader('connection', 'close').end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  await challenge(url);
  await deliver(url, () => signedRequest(event(), DEMO_CREDENTIALS), 1);
  server.close();
  expect(agents).toEqual(['gvhook', 'gvhook']);
});
