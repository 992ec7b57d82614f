import { isReady } from '../../../core/health/check';
import { checkSecrets } from '../../../core/health/secrets';
import { checkStores } from '../../../core/health/stores';
import { connect, type TargetOptions } from '../../connection/connect';
import { withProgress } from '../../terminal/progress';
import { output } from '../../terminal/terminal';
import { readStatus } from '../secrets/secrets';
import { checkChallenge } from './challenge';

export async function doctor(options: TargetOptions): Promise<void> {
  const connection = await connect(options);
  const { url } = connection.deployment;
  const checks = [
    await checkChallenge(url),
    ...checkSecrets(await readStatus(connection), connection.target),
    ...(await withProgress('Reading the tables', undefined, (tick) => checkStores(connection, tick))),
  ];
  const ready = isReady(checks);
  output(options, { url, ready, checks }, () => [
    `Callback URL for the Console: ${url}`,
    ...checks.flatMap(({ level, detail, fix }) => [
      `${level.padEnd(5)} ${detail}`,
      ...(fix ? [`      Fix: ${fix}`] : []),
    ]),
  ]);
  if (!ready) process.exitCode = 1;
}
