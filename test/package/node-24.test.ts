import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Dev } from '../support/dev';
import { node24 } from '../support/lambda';
import { CALLBACK, challenge, event, signed } from '../support/platform';
import { fixture, until } from '../support/processes';

test.each([
  ['the ready-made bundles', {}],
  [
    "the bundles built from a user's files",
    {
      handlers: fixture('handlers.ts'),
      schemas: fixture('schemas'),
      callbacks: fixture('callbacks.ts'),
      eventBus: true,
    },
  ],
])('%s serve on Node 24, from a folder with no node_modules above it', async (_, props) => {
  const dev = await Dev.start(props, { node: node24() });
  for (let folder = dev.data; folder !== dirname(folder); folder = dirname(folder)) {
    expect(existsSync(join(folder, 'node_modules'))).toBe(false);
  }
  const sample = event();
  expect((await dev.post(challenge('c'))).status).toBe(200);
  await dev.deliver(sample);
  await dev.reached('processed', sample);
  await until(() => dev.logs.some(({ Sweeps }) => Sweeps));
  const callback = await dev.post(signed({ event_id: 'evt', event_type: CALLBACK, action: 'greet' }));
  expect(callback.status).toBe(props.callbacks ? 200 : 422);
  expect(dev.handled().map(({ node }) => node)).toEqual(
    Array(props.handlers ? 2 : 0).fill(expect.stringMatching(/^v24\./)),
  );
  expect(dev.logs.filter(({ error, text }) => error || (text && !text.startsWith('took')))).toEqual([]);
});
