import { type Examined, examine } from '../../../core/health/examine';
import { type Connection, connect, type TargetOptions } from '../../connection/connect';
import { challenge } from '../../sender/sender';
import { withProgress } from '../../terminal/progress';
import { output } from '../../terminal/terminal';
import { readStatus } from '../secrets/secrets';

/** What `examine` needs of a receiver. */
export function examined(connection: Connection): Examined {
  return {
    ...connection,
    challenge: () => challenge(connection.deployment.url),
    secretsStatus: () => readStatus(connection),
  };
}

export async function doctor(options: TargetOptions & { readonly showErrors?: boolean }): Promise<void> {
  const connection = await connect(options);
  const { url } = connection.deployment;
  const sources = { ...examined(connection), hidesErrors: !options.showErrors && !process.stdout.isTTY };
  const { ready, checks } = await withProgress('Checking', undefined, (tick) => examine(sources, tick));
  output(options, { url, ready, checks }, () => [
    `Callback URL for the Console: ${url}`,
    ...checks.flatMap(({ level, detail, fix }) => [
      `${level.padEnd(5)} ${detail}`,
      ...(fix ? [`      Fix: ${fix}`] : []),
    ]),
  ]);
  if (!ready) process.exitCode = 1;
}
