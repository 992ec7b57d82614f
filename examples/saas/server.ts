import { createServer } from 'node:http';
import { createClient } from 'goodvision-webhooks/client';
import { type Reply, reports } from './routes';

const goodvision = createClient();

createServer(async (request, response) => {
  // A real app takes the customer from its session.
  const organizationId = new URL(request.url ?? '', 'http://app').searchParams.get('customer') ?? '';
  const { status, text } = await reports(goodvision, organizationId).catch((error: unknown): Reply => {
    // No answer is not "has not paid".
    console.error(error);
    return { status: 503, text: 'Try again in a moment.' };
  });
  response.writeHead(status, { 'content-type': 'text/plain' }).end(`${text}\n`);
}).listen(Number(process.env.PORT ?? 3000), '127.0.0.1');
