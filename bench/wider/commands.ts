import { setTimeout as sleep } from 'node:timers/promises';
import { Dev } from '../../test/support/dev';
import { CALLBACK, event, signed, unique } from '../../test/support/platform';
import { fixture, range, saved, until } from '../../test/support/processes';

import { measure, sizesFrom, timed } from './measure';

const EVENTS = sizesFrom(100);
const LINES = sizesFrom(500);

export async function commands() {
  const props = { organizationIds: 'any', schemas: fixture('schemas'), callbacks: fixture('callbacks.ts') };
  const dev = await Dev.start(props, { direct: true });
  const command = (args, options) => timed(() => dev.cli(args, options));
  const idle = () => until(async () => (await dev.json('events', 'list', '--state', 'pending')).length === 0, 600_000);

  await measure('Draining held versions', EVENTS, 1, async (count) => {
    const id = unique('sub');
    const held = range(4, count).map((version) => event({ id, version }));
    await dev.deliver(event({ id }), ...held);
    await dev.reached('held', held.at(-1));
    return timed(async () => dev.deliver(event({ id, version: 3 })).then(() => dev.reached('processed', held.at(-1))));
  });
  await measure('A callback, through HTTP', [''], 51, () =>
    timed(() => dev.post(signed({ event_id: 'evt', event_type: CALLBACK, action: 'a' }))),
  );
  await measure('gvhook send --sequence (events)', EVENTS, 1, (count) =>
    command(['send', '--sequence', `1-${count}`, '--subscription', `sent${count}`, '--set', `tenant_id=org${count}`]),
  );
  const sentAt = Date.now();
  await idle();
  await measure('gvhook events replay (events)', EVENTS, 1, (count) =>
    command(['events', 'replay', '--subscription', `sent${count}`, '--yes']),
  );
  await idle();
  await measure('gvhook subscriptions import (lines)', LINES, 1, (count) => {
    const file = saved(
      'in.jsonl',
      range(0, count)
        .map(() => JSON.stringify(event().data))
        .join('\n'),
    );
    return command(['subscriptions', 'import', file, '--yes']);
  });
  await measure(`gvhook subscriptions list (${LINES[0] + LINES[1]})`, [''], 3, () =>
    command(['subscriptions', 'list']),
  );
  const [{ eventId, resourceId }] = await dev.json('events', 'list');
  for (const args of [
    ['events', 'show', eventId],
    ['subscriptions', 'show', resourceId],
    ['secrets', 'status'],
    ['doctor'],
    ['send'],
  ]) {
    await measure(`gvhook ${args.slice(0, 2).join(' ')}`, [''], 5, () => command(args));
  }
  // Within a minute of a customer's last event, erase also waits for deliveries.
  await sleep(Math.max(sentAt + 61_000 - Date.now(), 0));
  await measure('gvhook erase (events)', EVENTS, 1, (count) =>
    command(['erase', '--organization', `org${count}`, '--yes']),
  );
  await dev.close();
}
