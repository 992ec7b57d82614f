// With one character outside Latin-1 an event takes two bytes a character, so these would fill the heap.
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { exportLines } from '../../support/backup';
import { Dev } from '../../support/dev';
import { MemoryStack } from '../../support/memory-stack';
import { event } from '../../support/platform';
import { range, scratch } from '../../support/processes';

const EVENTS = 260;
const PADDING = `€${'x'.repeat(250_000)}`;
const SMALL_HEAP = { env: { NODE_OPTIONS: '--max-old-space-size=128' } };

test('large events are restored, exported and rung for in a heap of 128 MB', async () => {
  const source = new MemoryStack();
  for (const at of range(0, EVENTS)) {
    // Half are one subscription's backlog, and half are one version of many subscriptions.
    await source.store(event({ padding: PADDING, ...(at % 2 ? { id: 'backlog', version: 2 + at } : {}) }));
  }
  const [given, written] = [join(scratch(), 'given.jsonl'), join(scratch(), 'written.jsonl')];
  writeFileSync(given, (await exportLines(source.operator)).join('\n'));
  const dev = await Dev.start({}, { direct: true });
  await dev.json('pause', '--yes');

  const restored = await dev.cli(['restore', given, '--yes', '--json'], SMALL_HEAP);
  expect(restored).toMatchObject({ code: 0 });
  expect(JSON.parse(restored.stdout).restored).toBe(EVENTS);
  expect(await dev.cli(['export', '--out', written], SMALL_HEAP)).toMatchObject({ code: 0 });
  expect(statSync(written).size).toBeGreaterThan(EVENTS * PADDING.length);
  expect(await dev.cli(['resume', '--yes'], SMALL_HEAP)).toMatchObject({ code: 0 });
}, 300_000);
