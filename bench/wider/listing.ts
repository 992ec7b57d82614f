// The rows that each indexed question reads at two sizes, and the time and memory of a whole list.
import { saved } from '../../test/support/processes';
import { filledStack, rowsAndTime } from './filled-stack';
import { rows, timed } from './measure';

const SIZES = [10_000, 100_000];
const START = Date.UTC(2026, 0, 1);
const iso = (time) => new Date(time).toISOString();

const QUESTIONS = [
  'events list --limit 50',
  `events list --since ${iso(START - 199_000)} --until ${iso(START - 100_000)}`,
  'events list --state pending,held,failed',
  'events list --subscription sub7',
  'events list --organization org7',
  'events list --delivery-id delivery_7_3',
  'subscriptions list --organization org7',
  'subscriptions list --waiting',
  'customers show org7',
];

const ask = (dev, question) => rowsAndTime(dev, () => dev.cliAs('bench', question.split(' ')));

async function listAll(dev, command) {
  const peak = saved('peak.cjs', "process.on('exit', () => console.error(process.resourceUsage().maxRSS));");
  const env = { NODE_OPTIONS: `--max-old-space-size=128 --require ${peak}` };
  const time = await timed(() => dev.cli(command.split(' '), { env }));
  const megabytes = Math.round(Number(dev.printed.pop().stderr) / 1024);
  return { value: time, shown: `${(time / 1000).toFixed(1)} s, ${megabytes} MB` };
}

export async function listing() {
  const { dev, fillTo } = await filledStack(START);
  const results = new Map([...QUESTIONS, 'events list', 'subscriptions list'].map((name) => [name, []]));
  for (const size of SIZES) {
    await fillTo(size);
    for (const [name, taken] of results) {
      taken.push(await (QUESTIONS.includes(name) ? ask : listAll)(dev, name));
      console.error(`${name}  ${size}  ${taken.at(-1).shown}`);
    }
  }
  for (const [name, [small, large]] of results) {
    rows.push([
      `gvhook ${name}`,
      SIZES.join(', '),
      small.shown,
      large.shown,
      `${(large.value / small.value).toFixed(1)}x`,
    ]);
  }
  await dev.close();
}
