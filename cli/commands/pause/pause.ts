import { count } from '../../../core/count';
import { carryOutPause, carryOutResume, DEFAULT_PAUSE, planPause, planResume } from '../../../core/operations/pause';
import { connect, operatorName, requireThisRelease, type TargetOptions } from '../../connection/connect';
import { agree, type ConfirmOptions, isoTime, output } from '../../terminal/terminal';

type Options = TargetOptions & ConfirmOptions;

export async function pause(options: Options & { readonly for?: number }): Promise<void> {
  const connection = requireThisRelease(await connect(options));
  const alarmAfter = options.for ?? DEFAULT_PAUSE;
  if (!(await agree(options, await planPause(connection, alarmAfter))))
    return output(options, { dryRun: true }, () => []);
  const { from, alarmAt } = await carryOutPause(connection, alarmAfter, await operatorName(connection));
  output(options, { dryRun: false, paused: true, since: isoTime(from), alarmAt: isoTime(alarmAt) }, () => [
    `Paused, and no handler is running. It lasts until you run: gvhook resume ${connection.target}`,
  ]);
}

export async function resume(options: Options): Promise<void> {
  const connection = requireThisRelease(await connect(options));
  if (!(await agree(options, await planResume(connection)))) return output(options, { dryRun: true }, () => []);
  const waiting = await carryOutResume(connection);
  output(options, { dryRun: false, paused: false, waiting }, () => [
    `Running, with ${count(waiting, 'event')} to catch up on.`,
  ]);
}
