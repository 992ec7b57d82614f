import { Dev } from '../../test/support/dev';
import { CALLBACK, event, signed } from '../../test/support/platform';
import { fixture, inParallel, range, until } from '../../test/support/processes';

import { measure, timed } from './measure';

export async function limits() {
  const props = { handlers: fixture('handlers.ts'), schemas: fixture('schemas'), callbacks: fixture('callbacks.ts') };
  const dev = await Dev.start(props, { direct: true });
  dev.misbehave({ slow: 'hang' });
  await measure('A callback that hangs, to its 504', [''], 1, () =>
    timed(() => dev.post(signed({ event_id: 'evt', event_type: CALLBACK, action: 'slow' }))),
  );
  await measure('Restart after kill -9 under load, until all is processed', [''], 1, async () => {
    const sending = inParallel(range(0, 2000), 8, () => dev.send(event()).catch(() => {}));
    await until(() => dev.logs.filter(({ outcome }) => outcome === 'accepted').length >= 500);
    await dev.stop('SIGKILL');
    await sending;
    return timed(async () => {
      await dev.boot(props, { direct: true });
      await until(async () => (await dev.json('events', 'list', '--state', 'pending')).length === 0);
    });
  });
  await dev.close();
}
