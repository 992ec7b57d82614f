import { setTimeout as sleep } from 'node:timers/promises';
import { signedRequest } from '../../../core/protocol/signer';
import type { Deployment } from '../../../core/settings';
import { isFinished } from '../../../core/store/inbox-row';
import type { DataFolder } from '../../../local/data-folder';
import { demoEvent } from './demo-event';

export async function demo(
  { id, url, settings }: Deployment,
  folder: DataFolder,
  say: (message: string) => void,
): Promise<void> {
  const [{ connect }, { deliver, MAX_ATTEMPTS }, { senderCredentials }] = await Promise.all([
    import('../../connection/connect'),
    import('../../sender/sender'),
    import('../../sender/credentials'),
  ]);
  const connection = await connect({ local: folder.path, receiver: id });
  const credentials = await senderCredentials(settings.encrypted, true, connection);
  const event = await demoEvent(settings, connection.inbox, Date.now());
  const eventId = event.event_id;

  say(`Delivering the example activation, ${eventId}.`);
  const { status } = await deliver(url, () => signedRequest(event, credentials), MAX_ATTEMPTS);
  let row = await connection.inbox.get(eventId);
  for (let tries = 0; tries < 100 && row && !isFinished(row); tries++) {
    await sleep(50);
    row = await connection.inbox.get(eventId);
  }
  say(
    `${eventId} was ${status === 204 ? 'acknowledged' : 'refused'} (${status}) and is ${row?.state ?? 'not in the inbox'}.`,
  );
  say('Still serving. In another terminal, try "npx gvhook send" and "npx gvhook events list". Ctrl-C stops this.');
}
