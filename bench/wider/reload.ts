import { writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Dev } from '../../test/support/dev';
import { event } from '../../test/support/platform';
import { saved } from '../../test/support/processes';
import { measure, timed } from './measure';

const source = (word) => `import { createProcessor } from 'goodvision-webhooks/runtime';
export const handler = createProcessor({ onChange: () => console.log('${word}') });`;

export async function reload() {
  const handlers = saved('handlers.ts', source('first'));
  const dev = await Dev.start({ handlers }, { direct: true });
  await dev.deliver(event());
  let saves = 0;
  await measure('A saved handler, until it has run an event', [''], 7, () =>
    timed(async () => {
      const word = `save ${++saves}`;
      writeFileSync(handlers, source(word));
      await dev.deliver(event());
      for (let waits = 0; !dev.logs.some(({ text }) => text === word); waits++) {
        if (waits === 6000) throw new Error('The saved handler never ran.');
        await sleep(5);
      }
    }),
  );
  await dev.close();
}
