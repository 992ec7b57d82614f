import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { ROOT, run, scratch } from '../support/processes';

const SEEDS = 500;

/** Runs the simulation on the source, with one piece of one file replaced if a `mutation` is given. */
async function simulate(mutation) {
  const outfile = join(scratch(), 'simulation.js');
  const mutate = (bundler) =>
    bundler.onLoad({ filter: new RegExp(`${mutation.file}$`) }, ({ path }) => {
      const source = readFileSync(path, 'utf8');
      if (!source.includes(mutation.remove)) throw new Error(`${mutation.file} no longer has: ${mutation.remove}`);
      return { contents: source.replace(mutation.remove, mutation.leave ?? ''), loader: 'ts' };
    });
  const plugins = mutation ? [{ name: 'mutate', setup: mutate }] : [];
  await build({
    entryPoints: [join(ROOT, 'test/simulation/run.ts')],
    bundle: true,
    platform: 'node',
    outfile,
    plugins,
  });
  return JSON.parse((await run(process.execPath, [outfile, String(SEEDS)])).stdout);
}

test(`promises 1 and 4 hold, and nothing is stranded, over ${SEEDS} seeds`, async () => {
  const { broken, seed, states } = await simulate();
  expect({ broken, seed }).toEqual({});
  expect(states.pending).toBe(0);
  for (const state of ['processed', 'superseded', 'held', 'failed']) expect(states[state]).toBeGreaterThan(50);
});

test.each([
  {
    safeguard: "finishing the last commit's row first",
    file: 'stream/drain.ts',
    remove: 'committed && !isFinished(committed)',
    leave: 'false',
    broken: /after its commit|committed twice|old version/,
  },
  {
    safeguard: "the commit's revision check",
    file: 'stream/processor.ts',
    remove: 'saveHead(row.stream, head, fields)',
    leave: 'changeHead(row.stream, () => fields)',
    broken: /backwards|committed twice|erased content/,
  },
  {
    safeguard: "the inbox's put-if-new",
    file: 'store/inbox.ts',
    remove: 'this.save(undefined, row)',
    leave: 'this.save(await this.get(row.eventId), row)',
    broken: /came back by itself|after its commit/,
  },
  {
    safeguard: "the sweeper's rings",
    file: 'stream/sweep.ts',
    remove: 'doorbell.ringAll(rings,',
    leave: 'doorbell.ringAll([],',
    broken: /still pending|held for no reason/,
  },
  {
    safeguard: "a held event's waiting item",
    file: 'stream/hold.ts',
    remove: 'await processor.subscriptions.startWaiting(row);',
    broken: /not due|no place|no reason|never comes to rest/,
  },
  {
    safeguard: 'waking the next event before finishing this one',
    file: 'stream/hold.ts',
    remove: 'if (!waiting) return;',
    leave: 'return;',
    broken: /can move is not due/,
  },
  {
    safeguard: "timing a gap by the sweeper's ring",
    file: 'stream/drain.ts',
    remove: '<= job.sweptTo',
    leave: '<= processor.now()',
    broken: /came in time/,
  },
])('the simulation fails without $safeguard', async ({ broken, ...mutation }) => {
  expect((await simulate(mutation)).broken).toMatch(broken);
});
