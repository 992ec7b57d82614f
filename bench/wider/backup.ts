import { join } from 'node:path';
import { Dev } from '../../test/support/dev';
import { event, unique } from '../../test/support/platform';
import { inParallel, range, saved, scratch } from '../../test/support/processes';
import { measure, rows, timed } from './measure';

const SIZES = [200, 2000];

/** A receiver with `count` subscriptions of one finished event each, copied from one that was really delivered. */
async function filled(count) {
  const dev = await Dev.start({}, { direct: true });
  const sample = event();
  await dev.deliver(sample);
  await dev.reached('processed', sample);
  const head = (await dev.rows('subscriptions')).find(({ position }) => position.S === '#');
  const originals = { inbox: (await dev.rows('inbox'))[0], subscriptions: head };
  await inParallel(range(1, count - 1), 4, (at) => {
    const copy = (row) =>
      JSON.parse(
        JSON.stringify(row).replaceAll(sample.resource_id, `sub_${at}`).replaceAll(sample.event_id, `evt_${at}`),
      );
    const puts = Object.entries(originals).map(([part, row]) => [
      dev.tableName(part),
      [{ PutRequest: { Item: copy(row) } }],
    ]);
    return dev.engine('DynamoDB_20120810.BatchWriteItem', { RequestItems: Object.fromEntries(puts) });
  });
  return dev;
}

export async function backup() {
  const peak = saved('peak.cjs', "process.on('exit', () => console.error('peak', process.resourceUsage().maxRSS));");
  const env = { NODE_OPTIONS: `--max-old-space-size=128 --require ${peak}` };
  const taken = { export: {}, restore: {}, 'subscriptions resync': {} };
  for (const size of SIZES) {
    const file = join(scratch(), `${unique('export')}.jsonl`);
    const take = async (dev, name, ...args) => {
      let result;
      const time = await timed(async () => {
        result = await dev.cli([...name.split(' '), ...args], { env });
        return result;
      });
      taken[name][size] = { time, megabytes: Math.round(/peak (\d+)/.exec(result.stderr)[1] / 1024) };
    };
    const source = await filled(size);
    await source.json('pause', '--yes');
    await take(source, 'export', '--out', file);
    await source.close();
    const target = await Dev.start({ handlers: join(__dirname, '../handlers.ts') }, { direct: true });
    await take(target, 'restore', file, '--yes');
    await take(target, 'subscriptions resync', '--all', '--yes');
    await target.close();
  }
  for (const [name, bySize] of Object.entries(taken)) {
    await measure(`gvhook ${name} (subscriptions of one event)`, SIZES, 1, async (size) => bySize[size].time);
    rows.push(['Its peak memory', SIZES.join(', '), ...SIZES.map((size) => `${bySize[size].megabytes} MB`), '']);
  }
}
