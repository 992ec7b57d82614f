import { setTimeout as sleep } from 'node:timers/promises';
import { contentDigest } from '../../../core/protocol/exact-json';
import { EXAMPLE_EVENT, exampleFor } from '../../../core/protocol/example';
import { signedRequest } from '../../../core/protocol/signer';
import type { Deployment } from '../../../core/settings';
import { isFinished } from '../../../core/store/inbox-row';
import type { DataFolder } from '../../../local/data-folder';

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
  // Another scope changes the example's content, so it needs another id, or it would conflict with an earlier run's.
  const example = exampleFor(settings);
  const digest = (data: unknown): string => contentDigest(JSON.stringify(data));
  const isGuides = digest(example.data) === digest(EXAMPLE_EVENT.data);
  const eventId = isGuides ? EXAMPLE_EVENT.event_id : `evt_demo_${digest(example.data).slice(0, 8)}`;

  say(`Delivering the example activation, ${eventId}.`);
  const { status } = await deliver(
    url,
    () => signedRequest({ ...example, event_id: eventId }, credentials),
    MAX_ATTEMPTS,
  );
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
