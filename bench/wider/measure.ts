import { saved } from '../../test/support/processes';
import { interleaved } from '../harness';

export const rows = [['Measure', 'Sizes', 'Small', 'Large', 'Ratio']];
/** A size and one ten times larger. SCALE=0.2 makes both a fifth. */
export const sizesFrom = (small) => [1, 10].map((times) => times * Math.ceil(small * Number(process.env.SCALE ?? 1)));
const shown = (ms) => (ms >= 1000 ? `${(ms / 1000).toFixed(1)} s` : `${ms.toFixed(ms < 10 ? 2 : 0)} ms`);

export async function timed(work) {
  const start = performance.now();
  const result = await work();
  if (result?.code) throw new Error(result.stderr || result.stdout);
  return performance.now() - start;
}

export async function measure(name, sizes, rounds, take) {
  const times = Object.values(
    await interleaved(rounds, Object.fromEntries(sizes.map((size) => [`at ${size}`, () => take(size)]))),
  );
  const [small, large] = times;
  rows.push([
    name,
    sizes.filter(Boolean).join(', '),
    shown(small),
    large ? shown(large) : '',
    large ? `${(large / small).toFixed(1)}x` : '',
  ]);
  console.error(rows.at(-1).join('  '));
}

/** Runs a command in a 128 MB heap. */
export async function withPeakMemory(dev, args) {
  const peak = saved('peak.cjs', "process.on('exit', () => console.error('peak', process.resourceUsage().maxRSS));");
  const env = { NODE_OPTIONS: `--max-old-space-size=128 --require ${peak}` };
  const time = await timed(() => dev.cli(args, { env }));
  return { time, megabytes: Math.round(/peak (\d+)/.exec(dev.printed.pop().stderr)[1] / 1024) };
}
