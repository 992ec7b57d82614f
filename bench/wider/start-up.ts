import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { event } from '../../test/support/platform';
import { GVHOOK, gvhook, ROOT, run, saved, scratch } from '../../test/support/processes';

import { measure, timed } from './measure';

export async function startUp() {
  await measure("Node's own start", [''], 21, () => timed(() => run(process.execPath, ['-e', ''])));
  await measure('gvhook --help', [''], 21, () => timed(() => gvhook(['--help'])));
  await measure('cdk synth, both demo stacks', [''], 3, () =>
    timed(() => run(join(ROOT, 'node_modules/.bin/cdk'), ['synth', '--no-notices', '-q', '-o', scratch()])),
  );
  await measure('gvhook audit', [''], 3, () => timed(() => gvhook(['audit'])));
  await measure('gvhook dev, to ready', [''], 3, async () => {
    const child = spawn(process.execPath, [GVHOOK, 'dev', '--port', '0', '--data', scratch()], { cwd: ROOT });
    const time = await timed(() => once(child.stdout, 'data'));
    child.kill();
    await once(child, 'exit');
    return time;
  });
  const request = async (kb) =>
    saved(
      'request.http',
      (await gvhook(['send', '--print', saved('event.json', JSON.stringify(event({ pad: 'x'.repeat(kb * 1000) })))]))
        .stdout,
    );
  const requests = { 20: await request(20), 200: await request(200) };
  await measure('gvhook verify (KB)', [20, 200], 5, (kb) => timed(() => gvhook(['verify', requests[kb]])));
}
