import { Dev } from '../../test/support/dev';
import { event, unique } from '../../test/support/platform';
import { inParallel, range, saved } from '../../test/support/processes';

import { measure, rows, timed } from './measure';

export async function listing() {
  const dev = await Dev.start({}, { direct: true });
  const sample = event();
  await dev.deliver(sample);
  await dev.reached('processed', sample);
  const [row] = await dev.rows('inbox');
  const table = dev.tableName('inbox');
  const peak = saved('peak.cjs', "process.on('exit', () => console.error(process.resourceUsage().maxRSS));");
  let stored = 1;
  let kilobytes;
  await measure('gvhook events list (events)', [5000, 50_000], 1, async (count) => {
    const put = () => ({ PutRequest: { Item: { ...row, eventId: { S: unique('evt') } } } });
    await inParallel(range(0, Math.ceil((count - stored) / 25)), 2, () =>
      dev.engine('DynamoDB_20120810.BatchWriteItem', { RequestItems: { [table]: range(0, 25).map(put) } }),
    );
    stored = count;
    return timed(async () => {
      kilobytes = Number((await dev.cli(['events', 'list'], { env: { NODE_OPTIONS: `--require ${peak}` } })).stderr);
    });
  });
  rows.push(['Its peak memory', '50000', '', `${Math.round(kilobytes / 1024)} MB`, '']);
  await dev.close();
}
