import '../test/support/offline';
import { execFileSync } from 'node:child_process';
import { cpus } from 'node:os';
import { columns } from '../cli/terminal/terminal';
import { node24 } from '../test/support/lambda';

// Once Node 24 is fetched: with this variable, every process reads more certificates than it would on Lambda.
node24();
delete process.env.NODE_EXTRA_CA_CERTS;

export const median = (values) => percentile(values, 0.5);
export const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)];
export const table = (rows) => console.log(`\n${columns(rows).join('\n')}\n`);
export const machine = (node = process.execPath) =>
  `Node ${execFileSync(node, ['--version']).toString().trim()}, ${cpus().length} x ${cpus()[0].model} (${process.arch})`;

/** The median of each measure, taking them in turn so that a slow moment falls on all alike. */
export async function interleaved(rounds, measures) {
  const samples = Object.fromEntries(Object.keys(measures).map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [name, measure] of Object.entries(measures)) samples[name].push(await measure());
  }
  return Object.fromEntries(Object.entries(samples).map(([name, values]) => [name, median(values)]));
}
